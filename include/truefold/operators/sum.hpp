#pragma once

#include <truefold/detail/element.hpp>
#include <truefold/detail/reducer.hpp>

namespace truefold {

/// The sum. Integers wrap at 64 bits.
struct Sum {};

namespace detail {

template <class Term> struct Addition {
  TRUEFOLD_FUNCTION Term neutral() const { return 0; }
  template <class T> TRUEFOLD_FUNCTION Term term(const T& value) const {
    return static_cast<Term>(to_native(value)); // NOLINT(bugprone-signed-char-misuse)
  }
  TRUEFOLD_FUNCTION Term join(Term a, Term b) const { return a + b; }
};

/// A batch of floats is added in float, and the batches in double. So a float sum's error is that
/// of one batch's tree, at most 8 roundings, however long the array is.
template <Real T> struct SumReducer {
  using State = std::conditional_t<Floating<T>, double, std::uint64_t>;
  using Result = Total<T>;
  using BatchTotal =
      std::conditional_t<Floating<T>, Native<T>, std::conditional_t<sizeof(T) <= 2, int, State>>;

  TRUEFOLD_FUNCTION State identity() const { return 0; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state += static_cast<State>(fold_batch(Addition<BatchTotal>{}, batch));
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return a + b; }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return static_cast<Result>(state);
  }
};

template <Real T> SumReducer<T> make_reducer(Sum /*op*/, Element<T> /*type*/) { return {}; }

} // namespace detail
} // namespace truefold
