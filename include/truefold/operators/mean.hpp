#pragma once

#include <truefold/operators/sum.hpp>

namespace truefold {

/// The arithmetic mean: a double for integers, and NaN when there is nothing to reduce.
struct Mean {};

namespace detail {

template <class Result> TRUEFOLD_FUNCTION Result average(double sum, std::int64_t count) {
  return count == 0 ? quiet_nan<Result>() : static_cast<Result>(sum / static_cast<double>(count));
}

template <class T> struct MeanReducer;

template <Floating T> struct MeanReducer<T> : SumReducer<T> {
  TRUEFOLD_FUNCTION Total<T> finalize(double sum, std::int64_t count) const {
    return average<Total<T>>(sum, count);
  }
};

/// Integers are added in 128 bits, which no 64-bit count of them can overflow.
template <Integer T> struct MeanReducer<T> {
  struct State {
    std::uint64_t low;
    std::int64_t high;
  };
  using Result = double;

  struct WideAddition {
    TRUEFOLD_FUNCTION State neutral() const { return {0, 0}; }
    template <class Value> TRUEFOLD_FUNCTION State term(Value value) const {
      const bool negative = std::is_signed_v<Value> && static_cast<std::int64_t>(value) < 0;
      return {static_cast<std::uint64_t>(value), negative ? -1 : 0};
    }
    TRUEFOLD_FUNCTION State join(State a, State b) const {
      const std::uint64_t low = a.low + b.low;
      return {low, a.high + b.high + (low < a.low ? 1 : 0)};
    }
  };

  TRUEFOLD_FUNCTION State identity() const { return {0, 0}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (sizeof(T) == sizeof(std::int64_t)) {
      state = combine(state, fold_batch(WideAddition{}, batch));
    } else {
      using BatchTotal = std::conditional_t<sizeof(T) <= 2, int, std::int64_t>;
      state = combine(state, WideAddition{}.term(fold_batch(Addition<BatchTotal>{}, batch)));
    }
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return WideAddition{}.join(a, b); }
  TRUEFOLD_FUNCTION Result finalize(State sum, std::int64_t count) const {
    // Read as signed, the low word holds a small negative sum whole, and nothing cancels.
    const auto low = static_cast<std::int64_t>(sum.low);
    const std::int64_t high = sum.high + (low < 0 ? 1 : 0);
    return average<double>(static_cast<double>(high) * 0x1p64 + static_cast<double>(low), count);
  }
};

template <Real T> MeanReducer<T> make_reducer(Mean /*op*/, Element<T> /*type*/) { return {}; }

} // namespace detail
} // namespace truefold
