// Results that depend on the values alone. docs/exact.md gives the guarantee.
#pragma once

#include <truefold/detail/exact/wide_reducer.hpp>

namespace truefold {

/// The true sum, rounded once to nearest-even. Products are not rounded first.
struct ExactSum {};
/// The true sum over the count, rounded once.
struct ExactMean {};

namespace detail {

template <class Op>
concept ExactOperator = std::is_same_v<Op, ExactSum> || std::is_same_v<Op, ExactMean>;
template <class Op>
inline constexpr Outcome outcome_of = std::is_same_v<Op, ExactSum> ? Outcome::sum : Outcome::mean;

template <ExactOperator Op> inline constexpr int exact_count<Op> = 1;

template <class Op> using ByWideSum = Exactly<outcome_of<Op>, By<WideReducer>>;

template <ExactOperator Op, class T>
  requires requires { make_reducer(ByWideSum<Op>{}, Element<T>{}); }
auto make_reducer(Op /*op*/, Element<T> type) {
  return make_reducer(ByWideSum<Op>{}, type);
}

} // namespace detail
} // namespace truefold
