#pragma once

#include <truefold/detail/numeric/element.hpp>
#include <truefold/detail/reducer/reducer.hpp>

namespace truefold {

// For integers and bool.
struct BitAnd {};
struct BitOr {};
struct BitXor {};

namespace detail {

template <class Op>
concept Bitwise =
    std::is_same_v<Op, BitAnd> || std::is_same_v<Op, BitOr> || std::is_same_v<Op, BitXor>;

template <Bitwise Op, Integer T> struct BitwiseReducer {
  using State = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  using Result = T;

  struct Bits {
    TRUEFOLD_FUNCTION State neutral() const {
      return static_cast<T>(std::is_same_v<Op, BitAnd> ? -1 : 0);
    }
    TRUEFOLD_FUNCTION State term(T value) const { return value; }
    TRUEFOLD_FUNCTION State join(State a, State b) const {
      return static_cast<State>(std::is_same_v<Op, BitAnd>  ? a & b
                                : std::is_same_v<Op, BitOr> ? a | b
                                                            : a ^ b);
    }
  };

  TRUEFOLD_FUNCTION State identity() const { return Bits{}.neutral(); }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state = combine(state, fold_batch(Bits{}, batch));
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return Bits{}.join(a, b); }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return static_cast<Result>(state);
  }
};

template <Bitwise Op, Integer T>
TRUEFOLD_DETAIL_BINDS BitwiseReducer<Op, T> make_reducer(Op /*op*/, Element<T> /*type*/) {
  return {};
}

} // namespace detail
} // namespace truefold
