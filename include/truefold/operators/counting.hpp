#pragma once

#include <truefold/operators/min_max.hpp>
#include <truefold/operators/sum.hpp>

namespace truefold {

/// The number of elements that take part: those that are neither masked out nor skipped.
struct Count {};

// To these three, NaN is not zero.
struct CountNonzero {};
struct Any {};
struct All {};

namespace detail {

struct CountReducer {
  using State = std::int64_t;
  using Result = std::int64_t;

  TRUEFOLD_FUNCTION State identity() const { return 0; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state += wide_count(batch);
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return a + b; }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const { return state; }
};

struct IsNonzero {
  template <class T> TRUEFOLD_FUNCTION bool operator()(const T& value) const {
    return !is_zero(value);
  }
};

template <class T>
TRUEFOLD_DETAIL_BINDS CountReducer make_reducer(Count /*op*/, Element<T> /*type*/) {
  return {};
}
template <Numeric T>
TRUEFOLD_DETAIL_BINDS Mapped<IsNonzero, SumReducer<bool>> make_reducer(CountNonzero /*op*/,
                                                                       Element<T> /*type*/) {
  return {};
}
template <Numeric T>
TRUEFOLD_DETAIL_BINDS Mapped<IsNonzero, ReducerFor<Max, bool>> make_reducer(Any /*op*/,
                                                                            Element<T> /*type*/) {
  return {};
}
template <Numeric T>
TRUEFOLD_DETAIL_BINDS Mapped<IsNonzero, ReducerFor<Min, bool>> make_reducer(All /*op*/,
                                                                            Element<T> /*type*/) {
  return {};
}

template <> inline constexpr bool ignores_weights<CountNonzero> = true;
template <> inline constexpr bool ignores_weights<Any> = true;
template <> inline constexpr bool ignores_weights<All> = true;

} // namespace detail
} // namespace truefold
