#pragma once

#include <truefold/detail/exact/summands.hpp>
#include <truefold/detail/numeric/as_written.hpp>
#include <truefold/detail/utility/tuple.hpp>
#include <truefold/operators/sum.hpp>

namespace truefold {

/// The arithmetic mean: a double for integers, and NaN when there is nothing to reduce.
struct Mean {};

namespace detail {

template <class Result, class Total> TRUEFOLD_FUNCTION Result average(Total sum, double count) {
  return is_zero(count) ? quiet_nan<Result>() : convert<Result>(as_written::quotient(sum, count));
}

template <Numeric T> struct MeanReducer : SumReducer<T> {
  static constexpr bool uses_count = true;
  TRUEFOLD_FUNCTION Total<T> finalize(Precise<T> sum, std::int64_t count) const {
    return average<Total<T>>(sum, static_cast<double>(count));
  }
};
template <> inline constexpr bool only_adds<MeanReducer<double>> = true;

template <class T>
  requires overflows_float<T>
struct Optimistic<MeanReducer<T>> : SumInFloat<MeanReducer<T>, T> {};

/// Integers are added in 128 bits, which no 64-bit count of them can overflow.
template <Integer T> struct IntegerMeanReducer {
  struct State {
    std::uint64_t low;
    std::int64_t high;
  };
  using Result = double;
  static constexpr bool uses_count = true;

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
    } else if constexpr (sizeof(T) == sizeof(std::int32_t)) {
      state = combine(state, WideAddition{}.term(fold_batch(Addition<std::int64_t>{}, batch)));
    } else {
      state = combine(state, WideAddition{}.term(small_total(batch)));
    }
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return WideAddition{}.join(a, b); }
  TRUEFOLD_FUNCTION Result finalize(State sum, std::int64_t count) const {
    // Read as signed, the low word holds a small negative sum whole, and nothing cancels.
    const auto low = static_cast<std::int64_t>(sum.low);
    const std::int64_t high = sum.high + (low < 0 ? 1 : 0);
    return average<double>(static_cast<double>(high) * 0x1p64 + static_cast<double>(low),
                           static_cast<double>(count));
  }
};

/// Like Addition<Term>, on `Map{}(element)`.
template <class Map, class Term, class Batch> TRUEFOLD_FUNCTION Term sum_of(const Batch& batch) {
  return fold_batch(Addition<Term>{}, MappedBatch<Map, Batch>{{batch}});
}

struct WeightOf {
  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& element) const {
    return element.weight;
  }
};

template <class T, class W> struct WeightedMeanReducer {
  /// The sums of the products, and of the weights.
  using State = Tuple<Precise<T>, double>;
  using Result = WeightedAverage<T, W>;

  struct Products : Addition<Precise<T>> {
    TRUEFOLD_FUNCTION Precise<T> term(const Weighted<T, W>& element) const {
      return convert<Precise<T>>(element.value) * convert<double>(element.weight);
    }
  };
  struct Weights : Addition<double> {
    TRUEFOLD_FUNCTION double term(const Weighted<T, W>& element) const {
      return convert<double>(element.weight);
    }
  };
  /// Zeros stand for the absent elements, which costs less before they are widened.
  template <class Batch> struct WithZeros : BatchView<Batch> {
    TRUEFOLD_FUNCTION Weighted<T, W> operator[](int i) const {
      const bool is_present = this->batch.present(i);
      return {choose(is_present, this->batch[i].value, T{}),
              choose(is_present, this->batch[i].weight, W{})};
    }
    TRUEFOLD_FUNCTION bool present(int /*i*/) const { return true; }
  };

  TRUEFOLD_FUNCTION State identity() const { return {}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (word_bytes_of<Batch> > 0 && Floating<T> && Floating<W>) {
      const auto [sum, weight] = fold_both(Products{}, Weights{}, WithZeros<Batch>{{batch}});
      state = combine(state, tuple_of(sum, weight));
    } else {
      state = combine(state, tuple_of(fold_batch(Products{}, batch), fold_batch(Weights{}, batch)));
    }
  }
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
  /// From the terms above, nvcc would widen a float twice, and choose between doubles.
  template <class Batch>
    requires(Floating<T> && Floating<W>)
  TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    State own{};
#pragma unroll
    for (int i = 0; i < Batch::size; ++i) {
      const Weighted<T, W> element = WithZeros<Batch>{{batch}}[i];
      const auto weight = exact_part<double>(element.weight);
      own = tuple_of(at<0>(own) + exact_part<double>(element.value) * weight, at<1>(own) + weight);
    }
    state = combine(state, own);
  }
#endif
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return tuple_of(at<0>(a) + at<0>(b), at<1>(a) + at<1>(b));
  }
  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    return average<Result>(at<0>(state), at<1>(state));
  }
};

template <Numeric T> TRUEFOLD_DETAIL_BINDS auto make_reducer(Mean /*op*/, Element<T> /*type*/) {
  if constexpr (Integer<T>) {
    return IntegerMeanReducer<T>{};
  } else {
    return MeanReducer<T>{};
  }
}
template <class T, class W>
TRUEFOLD_DETAIL_BINDS WeightedMeanReducer<T, W> make_reducer(Mean /*op*/,
                                                             Element<Weighted<T, W>> /*type*/) {
  return {};
}

} // namespace detail
} // namespace truefold
