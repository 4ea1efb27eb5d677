// A sum is kept as a double or two, and a bound on what those have lost. The bound stays 0 while
// nothing is lost, which settles the ties that short sums often are. A result is proven if both
// ends of its interval round to it. No function here branches, so that the vector unit takes them
// all.
#define TRUEFOLD_DETAIL_CALLS_FMA
#include <truefold/backends/kokkos/host/loops/estimate.hpp>
#include <truefold/backends/kokkos/host/loops/evaluate.hpp>
#include <truefold/backends/kokkos/host/loops/loops_of.hpp>

#include <cmath>

#ifdef __FAST_MATH__
#error "truefold: this file must not be compiled with -ffast-math"
#endif

namespace truefold::detail::kokkos {
namespace {

/// Eight times what one rounding can lose, which covers a few and those of the bounds themselves.
constexpr double roundings = 0x1p-50;

/// Knuth's sum without an error: returns what the addition has lost.
TRUEFOLD_FUNCTION double add_to(double& sum, double term) {
  const double next = sum + term;
  const double taken = next - sum;
  const double lost = (sum - (next - taken)) + (term - taken);
  sum = next;
  return lost;
}

/// The true sum is within twice `slack` of `high + low`. A sum of floats needs no `low`.
template <class Number> struct Bounded {
  static constexpr bool has_low = std::is_same_v<Number, double>;
  using State = std::conditional_t<has_low, Tuple<double, double, double>, Tuple<double, double>>;

  double high = -0.0;
  double slack = 0;
  double low = 0;

  TRUEFOLD_FUNCTION static Bounded of(const State& state) {
    return {at<0>(state), at<1>(state), has_low ? at<has_low ? 2 : 0>(state) : 0};
  }
  TRUEFOLD_FUNCTION State state() const {
    if constexpr (has_low) {
      return tuple_of(high, slack, low);
    } else {
      return tuple_of(high, slack);
    }
  }

  TRUEFOLD_FUNCTION void add(double term) { add_small(add_to(high, term)); }
  TRUEFOLD_FUNCTION void add_small(double term) {
    slack += std::abs(has_low ? add_to(low, term) : term);
  }
  TRUEFOLD_FUNCTION void merge(const Bounded& other) {
    add(other.high);
    if constexpr (has_low) {
      add_small(other.low);
    }
    slack += other.slack;
  }
};

/// The number that all within `margin` of `near + rest` round to.
template <class Number> TRUEFOLD_FUNCTION Number settled(double near, double rest, double margin) {
  const auto lower = static_cast<Number>(near + (rest - margin));
  const auto upper = static_cast<Number>(near + (rest + margin));
  // Not if they are NaN, or zeros of two signs. An infinite double may be a mere overflow.
  using Bits = typename FloatFormat<Number>::Bits;
  const bool is_proven = both(from_bits<Bits>(lower) == from_bits<Bits>(upper),
                              std::abs(upper) <= std::numeric_limits<Number>::max());
  return choose(is_proven, upper, doubtful<Number>());
}

template <class Number> TRUEFOLD_FUNCTION Number rounded(const Bounded<Number>& sum) {
  const double rounds = std::abs(sum.has_low ? sum.low : sum.high);
  return settled<Number>(sum.high, sum.low,
                         choose(sum.slack == 0, 0.0, 4 * sum.slack + roundings * rounds));
}

template <class Number>
TRUEFOLD_FUNCTION Number quotient(const Bounded<Number>& sum, const Bounded<Number>& divisor) {
  const double whole = divisor.high + divisor.low;
  const double near = sum.high / divisor.high;
  double rest = std::fma(-near, divisor.high, sum.high);
  // What is left of the sum is `rest`, give or take twice `lost`.
  double lost = sum.slack + std::abs(near) * divisor.slack;
  Number result = 0;
  if constexpr (Bounded<Number>::has_low) {
    lost += std::abs(add_to(rest, sum.low)) + roundings * std::abs(near * divisor.low);
    rest -= near * divisor.low;
    const double step = rest / whole;
    const bool is_exact = both(both(lost == 0, std::fma(-step, whole, rest) == 0),
                               both(divisor.low == 0, divisor.slack == 0));
    const double margin =
        8 * (lost + std::abs(step) * divisor.slack) / std::abs(whole) + roundings * std::abs(step);
    result = settled<Number>(near, step, choose(is_exact, 0.0, margin));
  } else {
    const double margin = 8 * lost / std::abs(whole) + roundings * std::abs(near);
    result = settled<Number>(near, 0, choose(both(lost == 0, rest == 0), 0.0, margin));
  }
  return choose(8 * divisor.slack < std::abs(whole), result, doubtful<Number>());
}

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
        sum.add(choose(is_present, batch[i], -Number{0}));
      } else {
        const double x = choose(is_present, batch[i].x, -Number{0});
        const double y = choose(is_present, batch[i].y, Number{0});
        sum.add(x * y);
        if constexpr (Sum::has_low) {
          const double tail = std::fma(x, y, -(x * y));
          tails += tail;
          tails_size += std::abs(tail);
        }
        if constexpr (weighs) {
          weights.add(y);
        }
      }
    }
    if constexpr (Own != Terms::values && Sum::has_low) {
      sum.add_small(tails);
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
    sum.merge(Sum::of(at<0>(b)));
    if constexpr (weighs) {
      Sum weights = divisor_of(a);
      weights.merge(divisor_of(b));
      return tuple_of(sum.state(), weights.state());
    } else {
      return tuple_of(sum.state(), at<1>(a) + at<1>(b));
    }
  }

  TRUEFOLD_FUNCTION Number finalize(const State& state, std::int64_t /*length*/) const {
    const Sum sum = Sum::of(at<0>(state));
    const Sum divisor = divisor_of(state);
    const auto is_zero = [](const Sum& own) __attribute__((always_inline)) {
      return both(own.high == -own.low, own.slack == 0);
    };
    const double zero = weighs ? 0 : choose(sum.high == 0, sum.high, 0.0);
    const Number result = Divides ? quotient(sum, divisor) : rounded(sum);
    return choose(is_zero(divisor), Divides ? quiet_nan<Number>() : Number{0},
                  choose(both(is_zero(sum),
                              !weighs || 8 * divisor.slack < std::abs(divisor.high + divisor.low)),
                         static_cast<Number>(zero), result));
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

/// A sum and a mean share all loops but those that end in results.
template <class Number, Terms Own, bool Masks> Loops loops_for(bool divides) {
  using Value = std::conditional_t<Own == Terms::values, Number, Factors<Number, Number>>;
  using Others = std::make_index_sequence<(Own == Terms::values ? 0 : 1) + (Masks ? 1 : 0)>;
  using Mean = typename Supplied<Estimate<Number, Own, true>, Value, Masks>::type;
  using Sum = typename Supplied<Estimate<Number, Own, Own == Terms::quotient>, Value, Masks>::type;
  using Means = ColumnLoops<Mean, Others>;
  using Sums = ColumnLoops<Sum, Others>;
  static constexpr Mean reducer{};
  Loops loops = loops_of<LoopSet::strided>(reducer);
  loops.columns = {Means::template add<max_depth>, Means::template add<2>, Means::template add<1>};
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

template <class Number, bool Masks> Loops loops_for(const Estimable& task) {
  constexpr std::array by_terms{loops_for<Number, Terms::values, Masks>,
                                loops_for<Number, Terms::products, Masks>,
                                loops_for<Number, Terms::quotient, Masks>};
  return by_terms.at(static_cast<std::size_t>(task.terms))(task.divides);
}

} // namespace

std::optional<Loops> estimating_loops(const Estimable& task) {
#ifdef __x86_64__
  if (!has_vector_unit() || !__builtin_cpu_supports("fma")) {
    return {};
  }
#endif
  if (task.is_double) {
    return task.masks ? loops_for<double, true>(task) : loops_for<double, false>(task);
  }
  return task.masks ? loops_for<float, true>(task) : loops_for<float, false>(task);
}

} // namespace truefold::detail::kokkos
