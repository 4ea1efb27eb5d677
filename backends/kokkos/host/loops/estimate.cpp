#define TRUEFOLD_DETAIL_CALLS_FMA
#include <truefold/backends/kokkos/exact/bounded.hpp>
#include <truefold/backends/kokkos/host/loops/estimate.hpp>
#include <truefold/backends/kokkos/host/loops/evaluate.hpp>
#include <truefold/backends/kokkos/host/loops/labels.hpp>

#include <cmath>

#ifdef __FAST_MATH__
#error "truefold: this file must not be compiled with -ffast-math"
#endif

namespace truefold::detail::kokkos {
namespace {

/// This file's flags keep the operations as they are written.
constexpr struct AsWritten {
  TRUEFOLD_FUNCTION static double add(double a, double b) { return a + b; }
  TRUEFOLD_FUNCTION static double multiply(double a, double b) { return a * b; }
  TRUEFOLD_FUNCTION static double divide(double a, double b) { return a / b; }
  TRUEFOLD_FUNCTION static double fma(double a, double b, double c) { return std::fma(a, b, c); }
} math;

template <class Number, Terms Own, bool Divides> struct Estimate {
  using Sum = Bounded<Number>;
  static constexpr bool weighs = Own == Terms::quotient;
  static constexpr bool lies_apart = true;
  /// The second is the sum of the weights, or else the count.
  using State = Tuple<typename Sum::State, std::conditional_t<weighs, typename Sum::State, double>>;
  using Result = Number;

  TRUEFOLD_FUNCTION State identity() const { return {{Sum{}.state()}, {}}; }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    static_assert(Batch::size <= 8, "truefold: `roundings` must cover the sum of a batch's tails");
    Sum sum = Sum::of(at<0>(state));
    Sum weights = divisor_of(state);
    // What the products of doubles have lost, and the magnitudes of that.
    double tails = 0;
    double tails_size = 0;
    _Pragma("GCC unroll 8") for (int i = 0; i < Batch::size; ++i) {
      const bool is_present = batch.present(i);
      if constexpr (Own == Terms::values) {
        sum.add(math, choose(is_present, batch[i], -Number{0}));
      } else {
        const double x = choose(is_present, batch[i].x, -Number{0});
        const double y = choose(is_present, batch[i].y, Number{0});
        sum.add(math, x * y);
        if constexpr (Sum::has_low) {
          const double tail = std::fma(x, y, -(x * y));
          tails += tail;
          tails_size += std::abs(tail);
        }
        if constexpr (weighs) {
          weights.add(math, y);
        }
      }
    }
    if constexpr (Own != Terms::values && Sum::has_low) {
      sum.add_small(math, tails);
      sum.slack += roundings * tails_size;
    }
    if constexpr (weighs) {
      state = tuple_of(sum.state(), weights.state());
    } else {
      state = tuple_of(sum.state(), weights.high + static_cast<int>(count_present(batch)));
    }
  }

  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    Sum sum = Sum::of(at<0>(a));
    sum.merge(math, Sum::of(at<0>(b)));
    if constexpr (weighs) {
      Sum weights = divisor_of(a);
      weights.merge(math, divisor_of(b));
      return tuple_of(sum.state(), weights.state());
    } else {
      return tuple_of(sum.state(), at<1>(a) + at<1>(b));
    }
  }

  TRUEFOLD_FUNCTION Number finalize(const State& state, std::int64_t /*length*/) const {
    return proven<Divides, weighs>(math, Sum::of(at<0>(state)), divisor_of(state));
  }

private:
  TRUEFOLD_FUNCTION static Sum divisor_of(const State& state) {
    if constexpr (weighs) {
      return Sum::of(at<1>(state));
    } else {
      return {at<1>(state)};
    }
  }
};

template <class Number, Terms Own, bool Masks, bool Divides>
using EstimateOf =
    typename Supplied<Estimate<Number, Own, Divides || Own == Terms::quotient>,
                      std::conditional_t<Own == Terms::values, Number, Factors<Number, Number>>,
                      Masks>::type;

/// A sum and a mean share all loops but those that end in results.
template <class Number, Terms Own, bool Masks> struct AlongAxes {
  static Loops loops(bool divides) {
    using Others = std::make_index_sequence<(Own == Terms::values ? 0 : 1) + (Masks ? 1 : 0)>;
    using Mean = EstimateOf<Number, Own, Masks, true>;
    using Sum = EstimateOf<Number, Own, Masks, false>;
    using Means = ColumnLoops<Mean, Others>;
    using Sums = ColumnLoops<Sum, Others>;
    static constexpr Mean reducer{};
    Loops loops = loops_of<LoopSet::strided>(reducer);
    loops.columns = {Means::template add<max_depth>, Means::template add<2>,
                     Means::template add<1>};
    loops.simd_state_bytes = sizeof(typename Means::SlotStates);
    loops.fill_simd_states = Means::fill;
    loops.from_simd_states = Means::to_states;
    loops.finalize = divides ? StateLoops<Mean>::finalize : StateLoops<Sum>::finalize;
    loops.finish_columns = divides ? Means::finish : Sums::finish;
    if constexpr (Own == Terms::values && !Masks) {
      loops.tiny_rows = divides ? Means::tiny : Sums::tiny;
    }
    return loops;
  }
};

template <class Number, Terms Own, bool Masks> struct ByLabels {
  static LabelLoops loops(bool divides) {
    static constexpr EstimateOf<Number, Own, Masks, true> reducer{};
    LabelLoops loops = label_loops_of<LoopSet::strided>(reducer);
    if (!divides) {
      loops.finalize = StateLoops<EstimateOf<Number, Own, Masks, false>>::finalize;
    }
    return loops;
  }
};

template <template <class, Terms, bool> class Maker, class Number, bool Masks>
auto loops_for(const Estimable& task) {
  constexpr std::array by_terms{Maker<Number, Terms::values, Masks>::loops,
                                Maker<Number, Terms::products, Masks>::loops,
                                Maker<Number, Terms::quotient, Masks>::loops};
  return by_terms.at(static_cast<std::size_t>(task.terms))(task.divides);
}

template <template <class, Terms, bool> class Maker>
auto loops_for(const Estimable& task)
    -> std::optional<decltype(loops_for<Maker, float, true>(task))> {
#ifdef __x86_64__
  if (!has_vector_unit() || !__builtin_cpu_supports("fma")) {
    return {};
  }
#endif
  if (task.is_double) {
    return task.masks ? loops_for<Maker, double, true>(task)
                      : loops_for<Maker, double, false>(task);
  }
  return task.masks ? loops_for<Maker, float, true>(task) : loops_for<Maker, float, false>(task);
}

} // namespace

std::optional<Loops> estimating_loops(const Estimable& task) { return loops_for<AlongAxes>(task); }

std::optional<LabelLoops> estimating_label_loops(const Estimable& task) {
  return loops_for<ByLabels>(task);
}

} // namespace truefold::detail::kokkos
