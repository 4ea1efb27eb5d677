// The first pass of an exact operator on a Kokkos device. The device has no flags for an overflow
// or an underflow, and may flush subnormal numbers. So this keeps away from both ends of the range,
// by tests on bits.
#pragma once

#include <truefold/backends/kokkos/device/exact/strict.hpp>
#include <truefold/backends/kokkos/exact/bounded.hpp>

namespace truefold::detail::kokkos {

/// Whether the magnitude is less than `2^Exponent`. That of a NaN is not.
template <int Exponent> TRUEFOLD_FUNCTION bool is_below(double value) {
  return magnitude_bits(value) < std::uint64_t{Exponent + 1023} << 52U;
}

/// It calls `doubts.raise()` when it leaves a result in doubt.
template <class Task, class Doubts> struct EstimateReducer : Task {
  using Number = typename Task::Format::Number;
  using Sum = Bounded<Number>;
  static constexpr bool weighs = is_quotient<typename Task::Format>;
  static constexpr bool uses_count = true;
  /// One for each part, and then as many of the weights.
  static constexpr int sums = (weighs ? 2 : 1) * Task::parts;
  using State = Pack<typename Sum::State, sums>;

  Doubts doubts;
  Strict math;

  TRUEFOLD_FUNCTION State identity() const {
    State state;
    TRUEFOLD_DETAIL_UNROLL
    for (auto& sum : state.values) {
      sum = Sum{term(Number{}, false), math.hidden(0), math.hidden(0)}.state();
    }
    return state;
  }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      TRUEFOLD_DETAIL_UNROLL
      for (int part = 0; part < Task::parts; ++part) {
        AddIf add{*this, state, part, batch.present(i)};
        Task::visit(batch[i], part, add);
      }
    }
  }

  TRUEFOLD_FUNCTION State combine(State a, const State& b) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < sums; ++i) {
      Sum sum = Sum::of(a.values[i]);
      sum.merge(math, Sum::of(b.values[i]));
      a.values[i] = sum.state();
    }
    return a;
  }

  TRUEFOLD_FUNCTION typename Task::Result finalize(const State& state,
                                                   std::int64_t elements) const {
    Number results[Task::parts];
    TRUEFOLD_DETAIL_UNROLL
    for (int part = 0; part < Task::parts; ++part) {
      results[part] = result_of(Sum::of(state.values[part]),
                                weighs ? Sum::of(state.values[sums - Task::parts + part])
                                       : Sum{math.hidden(static_cast<double>(elements))});
      if (is_doubtful(results[part])) {
        doubts.raise();
      }
    }
    return from_bits<typename Task::Result>(results);
  }

private:
  /// An absent element adds -0, which changes nothing and costs no branch.
  TRUEFOLD_FUNCTION double term(Number value, bool is_present) const {
    std::uint64_t bits = FloatFormat<double>::sign;
    if constexpr (Sum::has_low) {
      bits = is_present ? from_bits<std::uint64_t>(value) : bits;
    } else {
      bits = is_present ? from_bits<std::uint64_t>(float_to_double(value)) : bits;
    }
    return math.hidden(from_bits<double>(bits));
  }

  /// Terms from 2^-800 on, and what their products lose, are multiples of 2^-906. Nothing that is
  /// made of them underflows. Any other adds more slack than all underflows can lose.
  TRUEFOLD_FUNCTION void add(typename Sum::State& state, double x, double y,
                             bool is_product) const {
    Sum sum = Sum::of(state);
    const double product = is_product ? math.multiply(x, y) : x;
    sum.add(math, product);
    if constexpr (Sum::has_low) {
      if (is_product) {
        sum.add_small(math, math.fma(x, y, -product));
      }
      if (is_below<-800>(product) && !is_zero(x) && !is_zero(y)) {
        sum.slack += math.multiply(0x1p-850, math.hidden(1 + std::abs(x) + std::abs(y)));
      }
    }
    state = sum.state();
  }

  struct AddIf {
    const EstimateReducer& owner;
    State& state;
    int part;
    bool is_present;

    template <class Format>
    TRUEFOLD_FUNCTION void operator()(const Summand<Format>& summand) const {
      const double x = owner.term(summand.factors[0], is_present);
      if constexpr (weighs) {
        if (summand.is_weight) {
          return owner.add(state.values[Task::parts + part], x, 1, false);
        }
      }
      if constexpr (Format::factors == 2) {
        const double y = owner.term(choose(is_present, summand.factors[1], Number{1}), true);
        owner.add(state.values[part], x, y, true);
      } else {
        owner.add(state.values[part], x, 1, false);
      }
    }
  };

  TRUEFOLD_FUNCTION bool is_moderate(const Sum& sum) const {
    return is_below<900>(sum.high) && is_below<900>(sum.low) &&
           is_below<900>(math.hidden(sum.slack));
  }
  /// Then no step of a quotient overflows, or underflows by enough to matter.
  TRUEFOLD_FUNCTION bool can_divide(const Sum& sum) const {
    const double whole = math.add(sum.high, sum.low);
    return is_below<300>(sum.high) && is_below<300>(sum.low) &&
           is_below<300>(math.hidden(sum.slack)) && !is_below<-300>(sum.high) &&
           !is_below<-300>(whole);
  }

  TRUEFOLD_FUNCTION Number result_of(const Sum& sum, const Sum& divisor) const {
    if (!is_moderate(sum) || !is_moderate(divisor)) {
      return doubtful<Number>();
    }
    const Number result = proven<Task::is_mean, weighs>(math, sum, divisor);
    if (divisor.is_zero() || sum.is_zero()) {
      return weighs && !divisor.is_zero() && !can_divide(divisor) ? doubtful<Number>() : result;
    }
    const bool is_normal = magnitude_bits(result) > FloatFormat<Number>::fraction_mask &&
                           magnitude_bits(result) < FloatFormat<Number>::infinity;
    return choose(is_normal && (!Task::is_mean || (can_divide(sum) && can_divide(divisor))), result,
                  doubtful<Number>());
  }
};

template <class Doubts> struct ByEstimate {
  Doubts doubts;
  template <class Task> TRUEFOLD_FUNCTION EstimateReducer<Task, Doubts> reducer() const {
    return {{}, doubts, {}};
  }
};

} // namespace truefold::detail::kokkos
