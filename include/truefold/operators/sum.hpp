#pragma once

#include <truefold/detail/numeric/compound.hpp>
#include <truefold/detail/reducer/adapters.hpp>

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
    return kept_narrow(fold_batch(Addition<int>{}, batch));
  }
}

/// Whether a batch's total in float can overflow. That of binary16 numbers cannot.
template <class T> inline constexpr bool overflows_float = std::is_same_v<Scalar<T>, float>;
template <Floating T>
inline constexpr bool overflows_float<T> = FloatFormat<T>::bias == FloatFormat<float>::bias;

/// On a GPU, a second try behind a branch would keep the whole batch in registers until then.
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
template <class Batch> inline constexpr bool avoids_branches = true;
#else
template <class Batch> inline constexpr bool avoids_branches = InVectorLoop<Batch>;
#endif

/// A batch of floats is added in float, and the batches in double. So a float sum's error is that
/// of one batch, at most 9 roundings, however long the array is. A batch that overflows is added
/// again, in a way that cannot.
template <Numeric T> struct SumReducer {
  using State = std::conditional_t<Integer<T>, std::uint64_t, Precise<T>>;
  using Result = Total<T>;
  using BatchTotal = std::conditional_t<Integer<T>, State, Native<T>>;
  static constexpr bool small_batches = Real<T> && sizeof(T) == 8;

  TRUEFOLD_FUNCTION State identity() const { return {}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (Integer<T> && sizeof(T) <= 2) {
      state = state + convert<State>(small_total(batch));
    } else if constexpr (!overflows_float<T> || Batch::size == 1) {
      state = state + convert<State>(fold_batch(Addition<BatchTotal>{}, batch));
    } else if constexpr (avoids_branches<Batch> && Complex<T>) {
      state = state + fold_batch(Addition<State>{}, batch);
    } else if constexpr (avoids_branches<Batch>) {
      state = state + total_without_branch(batch);
    } else if (const BatchTotal total = fold_batch(Addition<BatchTotal>{}, batch);
               __builtin_expect(is_finite(total), true)) {
      state = state + convert<State>(total);
    } else if (!is_surely_nan(state)) {
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Batch::size; ++i) {
        state = state + (batch.present(i) ? convert<State>(batch[i]) : State{});
      }
    }
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return a + b; }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return convert<Result>(state);
  }

private:
  /// Adds the batch twice, once scaled down, which takes fewer instructions than doubles would.
  template <class Batch> TRUEFOLD_FUNCTION static State total_without_branch(const Batch& batch) {
    constexpr int size = Batch::size;
    using Add = Addition<BatchTotal>;
    LoadedBatch<BatchTotal, size> terms{{}, 0, 1, size, 0};
    LoadedBatch<BatchTotal, size> scaled = terms;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) {
      terms.packs[i] = {fold_pairwise<Add, 1, 1>(Add{}, batch, i)};
      scaled.packs[i] = {terms[i] * (1.0F / size)};
    }
    const BatchTotal total = fold_batch(Add{}, terms);
    const bool fits = is_finite(total);
    return convert<State>(choose(fits, total, fold_batch(Add{}, scaled))) *
           double{choose(fits, 1.0F, float{size})};
  }

  /// Then no element can change it, and data with many NaNs lose little time.
  TRUEFOLD_FUNCTION static bool is_surely_nan(const State& state) {
    if constexpr (Complex<T>) {
      return is_nan(state.re) && is_nan(state.im);
    } else {
      return is_nan(state);
    }
  }
};
template <> inline constexpr bool only_adds<SumReducer<double>> = true;

/// R is a SumReducer<T>, or derives from one.
template <class R, class T> struct SumInFloat : R {
  static constexpr bool fails_on_underflow = false;
  static SumInFloat from(const R& reducer) { return {reducer}; }

  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(Precise<T>& sum, const Batch& batch) const {
    sum = sum + convert<Precise<T>>(fold_batch(Addition<Native<T>>{}, batch));
  }
};

template <class T>
  requires overflows_float<T>
struct Optimistic<SumReducer<T>> : SumInFloat<SumReducer<T>, T> {};

template <Numeric T>
TRUEFOLD_DETAIL_BINDS SumReducer<T> make_reducer(Sum /*op*/, Element<T> /*type*/) {
  return {};
}

struct TimesWeight {
  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& element) const {
    return multiply(element.value, element.weight);
  }
};

template <class T, class W>
TRUEFOLD_DETAIL_BINDS Mapped<TimesWeight, SumReducer<Product<T, W>>>
make_reducer(Sum /*op*/, Element<Weighted<T, W>> /*type*/) {
  return {};
}

} // namespace detail
} // namespace truefold
