#pragma once

#include <truefold/detail/numbers.hpp>
#include <truefold/detail/reducer.hpp>

namespace truefold {

/// The product. Integers wrap at 64 bits; floats are multiplied in double.
struct Prod {};

namespace detail {

template <Numeric T> struct ProdReducer {
  using State = std::conditional_t<Integer<T>, std::uint64_t, Precise<T>>;
  using Result = Total<T>;

  struct Multiplication {
    TRUEFOLD_FUNCTION State neutral() const { return convert<State>(1); }
    TRUEFOLD_FUNCTION State term(const T& value) const { return convert<State>(value); }
    TRUEFOLD_FUNCTION State join(State a, State b) const { return a * b; }
  };

  TRUEFOLD_FUNCTION State identity() const { return convert<State>(1); }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state = state * fold_batch(Multiplication{}, batch);
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return a * b; }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return convert<Result>(state);
  }
};

template <Numeric T> ProdReducer<T> make_reducer(Prod /*op*/, Element<T> /*type*/) { return {}; }

} // namespace detail
} // namespace truefold
