#pragma once

#include <truefold/detail/adapters.hpp>
#include <truefold/detail/compound.hpp>

namespace truefold {

/// The sum. Integers wrap at 64 bits.
struct Sum {};

namespace detail {

template <class Term> struct Addition {
  TRUEFOLD_FUNCTION Term neutral() const { return {}; }
  template <class T> TRUEFOLD_FUNCTION Term term(const T& value) const {
    return convert<Term>(value);
  }
  TRUEFOLD_FUNCTION Term join(Term a, Term b) const { return a + b; }
};

/// The sum of a batch of integers of up to 16 bits.
template <class Batch> TRUEFOLD_FUNCTION int small_total(const Batch& batch) {
  if constexpr (requires { batch.total(); }) {
    return batch.total();
  } else {
    int total = fold_batch(Addition<int>{}, batch);
#ifdef __CUDA_ARCH__
    // Otherwise nvcc widens every addition to the 64 bits of the state that the total goes to.
    asm("" : "+r"(total));
#endif
    return total;
  }
}

/// A batch of floats is added in float, and the batches in double. So a float sum's error is that
/// of one batch, at most 9 roundings, however long the array is.
template <Numeric T> struct SumReducer {
  using State = std::conditional_t<Integer<T>, std::uint64_t, Precise<T>>;
  using Result = Total<T>;
  using BatchTotal = std::conditional_t<Integer<T>, State, Native<T>>;
  static constexpr bool small_batches = Real<T> && sizeof(T) == 8;

  TRUEFOLD_FUNCTION State identity() const { return {}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (Integer<T> && sizeof(T) <= 2) {
      state = state + convert<State>(small_total(batch));
    } else {
      state = state + convert<State>(fold_batch(Addition<BatchTotal>{}, batch));
    }
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return a + b; }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return convert<Result>(state);
  }
};

template <Numeric T> SumReducer<T> make_reducer(Sum /*op*/, Element<T> /*type*/) { return {}; }

struct TimesWeight {
  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& element) const {
    return multiply(element.value, element.weight);
  }
};

template <class T, class W>
Mapped<TimesWeight, SumReducer<Product<T, W>>> make_reducer(Sum /*op*/,
                                                            Element<Weighted<T, W>> /*type*/) {
  return {};
}

} // namespace detail
} // namespace truefold
