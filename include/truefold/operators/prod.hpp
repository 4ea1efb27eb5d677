#pragma once

#include <truefold/detail/element.hpp>
#include <truefold/detail/reducer.hpp>

namespace truefold {

/// The product. Integers wrap at 64 bits; floats are multiplied in double.
struct Prod {};

namespace detail {

template <Real T> struct ProdReducer {
  using State = std::conditional_t<Floating<T>, double, std::uint64_t>;
  using Result = Total<T>;

  struct Multiplication {
    TRUEFOLD_FUNCTION State neutral() const { return 1; }
    TRUEFOLD_FUNCTION State term(const T& value) const {
      return static_cast<State>(to_native(value));
    }
    TRUEFOLD_FUNCTION State join(State a, State b) const { return a * b; }
  };

  TRUEFOLD_FUNCTION State identity() const { return 1; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state *= fold_batch(Multiplication{}, batch);
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return a * b; }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return static_cast<Result>(state);
  }
};

template <Real T> ProdReducer<T> make_reducer(Prod /*op*/, Element<T> /*type*/) { return {}; }

} // namespace detail
} // namespace truefold
