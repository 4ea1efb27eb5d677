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

template <ExactOperator Op, class T>
auto make_reducer(Op /*op*/, Element<T> type)
    -> decltype(make_reducer(Exactly<outcome_of<Op>, By<WideReducer>>{}, type)) {
  return {};
}

} // namespace detail
} // namespace truefold
