// Results that depend on the values alone. docs/exact.md gives the guarantee.
#pragma once

#include <truefold/detail/exact/superaccumulator_reducer.hpp>
#include <truefold/operators/sum.hpp>

namespace truefold {

/// The true sum, rounded once to nearest-even. Products are not rounded first.
struct ExactSum {};
/// The true sum over the count, or over the true sum of the weights, rounded once.
struct ExactMean {};

namespace detail {

template <class Op>
concept ExactOperator = std::is_same_v<Op, ExactSum> || std::is_same_v<Op, ExactMean>;
template <class Op>
inline constexpr Outcome outcome_of = std::is_same_v<Op, ExactSum> ? Outcome::sum : Outcome::mean;

template <ExactOperator Op> inline constexpr int exact_count<Op> = 1;

/// An integer sum wraps, and is exact as it is.
template <Outcome Wanted, class T>
concept Wraps = Wanted == Outcome::sum && (Integer<T> || (is_weighted<T> && !HasSummands<T>));

TRUEFOLD_DETAIL_HOST_ONLY
template <Outcome Wanted, class Method, class T>
  requires(Wraps<Wanted, T> || HasSummands<T> || is_weighted<T>)
TRUEFOLD_DETAIL_BINDS auto make_reducer([[maybe_unused]] const Exactly<Wanted, Method>& op,
                                        [[maybe_unused]] Element<T> type) {
  constexpr bool divides = Wanted == Outcome::mean || Wanted == Outcome::unrounded_mean;
  if constexpr (Wraps<Wanted, T>) {
    return make_reducer(Sum{}, type);
  } else {
    using Summed = std::conditional_t<is_weighted<T> && divides, WithDivisor<T>, T>;
    return op.method.template reducer<
        ExactTask<Wanted == Outcome::unrounded_mean ? Outcome::unrounded : Wanted, Summed>>();
  }
}

template <class Op> using ByDefault = Exactly<outcome_of<Op>, BySuperaccumulator>;

TRUEFOLD_DETAIL_HOST_ONLY
template <ExactOperator Op, class T>
  requires requires { make_reducer(ByDefault<Op>{}, Element<T>{}); }
TRUEFOLD_DETAIL_BINDS auto make_reducer(Op /*op*/, Element<T> type) {
  return make_reducer(ByDefault<Op>{}, type);
}

} // namespace detail
} // namespace truefold
