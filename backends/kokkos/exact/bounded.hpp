// The first pass of an exact sum, without directed rounding. A sum is kept as a double or two, and
// a bound on what those have lost. The bound stays 0 while nothing is lost, which settles the ties
// that short sums often are. A result is proven if both ends of its interval round to it, and if
// nothing has underflowed. No function here branches, so that a CPU's vector unit takes them all.
//
// `Math` has `add`, `multiply` and `fma`, each rounded once to nearest, and `divide`, which is off
// by less than a unit in the last place. The bounds have room for any order of their own
// operations.
#pragma once

#include <truefold/detail/exact/methods.hpp>
#include <truefold/detail/utility/tuple.hpp>

#include <cmath>

namespace truefold::detail::kokkos {

/// Eight times what one rounding can lose, which covers a few and those of the bounds themselves.
inline constexpr double roundings = 0x1p-50;

/// Knuth's sum without an error: returns what the addition has lost.
template <class Math> TRUEFOLD_FUNCTION double add_to(const Math& math, double& sum, double term) {
  const double next = math.add(sum, term);
  const double taken = math.add(next, -sum);
  const double lost = math.add(math.add(sum, -math.add(next, -taken)), math.add(term, -taken));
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

  template <class Math> TRUEFOLD_FUNCTION void add(const Math& math, double term) {
    add_small(math, add_to(math, high, term));
  }
  template <class Math> TRUEFOLD_FUNCTION void add_small(const Math& math, double term) {
    slack += std::abs(has_low ? add_to(math, low, term) : term);
  }
  template <class Math> TRUEFOLD_FUNCTION void merge(const Math& math, const Bounded& other) {
    add(math, other.high);
    if constexpr (has_low) {
      add_small(math, other.low);
    }
    slack += other.slack;
  }

  TRUEFOLD_FUNCTION bool is_zero() const { return both(high == -low, slack == 0); }
};

/// The number that all within `margin` of `near + rest` round to.
template <class Number, class Math>
TRUEFOLD_FUNCTION Number settled(const Math& math, double near, double rest, double margin) {
  const auto lower = static_cast<Number>(math.add(near, math.add(rest, -margin)));
  const auto upper = static_cast<Number>(math.add(near, math.add(rest, margin)));
  // Not if they are NaN, or zeros of two signs. An infinite double may be a mere overflow.
  using Bits = typename FloatFormat<Number>::Bits;
  const auto most = from_bits<Number>(Bits{FloatFormat<Number>::infinity - 1});
  const bool is_proven =
      both(from_bits<Bits>(lower) == from_bits<Bits>(upper), std::abs(upper) <= most);
  return choose(is_proven, upper, doubtful<Number>());
}

template <class Math, class Number>
TRUEFOLD_FUNCTION Number rounded(const Math& math, const Bounded<Number>& sum) {
  const double rounds = std::abs(sum.has_low ? sum.low : sum.high);
  return settled<Number>(math, sum.high, sum.low,
                         choose(sum.slack == 0, 0.0, 4 * sum.slack + roundings * rounds));
}

template <class Math, class Number>
TRUEFOLD_FUNCTION Number quotient(const Math& math, const Bounded<Number>& sum,
                                  const Bounded<Number>& divisor) {
  const double whole = math.add(divisor.high, divisor.low);
  const double near = math.divide(sum.high, divisor.high);
  double rest = math.fma(-near, divisor.high, sum.high);
  // What is left of the sum is `rest`, give or take twice `lost`.
  double lost = sum.slack + std::abs(near) * divisor.slack;
  Number result = 0;
  if constexpr (Bounded<Number>::has_low) {
    const double product = math.multiply(near, divisor.low);
    lost += std::abs(add_to(math, rest, sum.low)) + roundings * std::abs(product);
    rest = math.add(rest, -product);
    const double step = math.divide(rest, whole);
    const bool is_exact = both(both(lost == 0, math.fma(-step, whole, rest) == 0),
                               both(divisor.low == 0, divisor.slack == 0));
    const double margin =
        8 * (lost + std::abs(step) * divisor.slack) / std::abs(whole) + roundings * std::abs(step);
    result = settled<Number>(math, near, step, choose(is_exact, 0.0, margin));
  } else {
    const double margin = 8 * lost / std::abs(whole) + roundings * std::abs(near);
    result = settled<Number>(math, near, 0, choose(both(lost == 0, rest == 0), 0.0, margin));
  }
  return choose(8 * divisor.slack < std::abs(whole), result, doubtful<Number>());
}

/// The sum, or if it `Divides`, the mean; or else `doubtful`. The divisor is the sum of the weights
/// if it `Weighs`, and otherwise the count.
template <bool Divides, bool Weighs, class Math, class Number>
TRUEFOLD_FUNCTION Number proven(const Math& math, const Bounded<Number>& sum,
                                const Bounded<Number>& divisor) {
  const double zero = Weighs ? 0 : choose(sum.high == 0, sum.high, 0.0);
  const Number result = Divides ? quotient(math, sum, divisor) : rounded(math, sum);
  return choose(divisor.is_zero(), Divides ? quiet_nan<Number>() : Number{0},
                choose(both(sum.is_zero(),
                            !Weighs || 8 * divisor.slack < std::abs(divisor.high + divisor.low)),
                       static_cast<Number>(zero), result));
}

} // namespace truefold::detail::kokkos
