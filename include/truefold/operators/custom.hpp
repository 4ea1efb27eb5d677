// Operators that the user defines. docs/operators.md shows one.
#pragma once

#include <truefold/detail/reducer/binding.hpp>

namespace truefold {
namespace detail {

template <class Op>
concept CustomOperator = requires(const Op& op) {
  op.identity();
  op.combine(op.identity(), op.identity());
};

template <class Op>
using CustomState = std::decay_t<decltype(std::declval<const Op&>().identity())>;

template <class Op, class... Args>
concept Accumulates = requires(const Op& op, CustomState<Op>& state, const Args&... args) {
  op.accumulate(state, args...);
};

template <class Op>
concept Finalizes = requires(const Op& op, const CustomState<Op>& state) { op.finalize(state); };

template <class Op> struct CustomResult : std::type_identity<CustomState<Op>> {};
template <Finalizes Op>
struct CustomResult<Op>
    : std::decay<decltype(std::declval<const Op&>().finalize(std::declval<CustomState<Op>>()))> {};

template <class Op> constexpr bool is_commutative() {
  if constexpr (requires(const Op& op) { op.commutative; }) {
    return Op::commutative;
  } else {
    return true;
  }
}

template <class Op, class T, Side Where> struct CustomReducer {
  using State = CustomState<Op>;
  using Result = typename CustomResult<Op>::type;
  static constexpr bool uses_positions = Accumulates<Op, T, std::int64_t>;
  static constexpr bool ordered = !is_commutative<Op>();
  Sited<Where, Op> op;

  TRUEFOLD_FUNCTION State identity() const { return op.identity(); }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      if (!batch.present(i)) {
        continue;
      }
      const T element = batch[i];
      if constexpr (uses_positions) {
        op.accumulate(state, element, batch.index(i));
      } else {
        op.accumulate(state, element);
      }
    }
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const { return op.combine(a, b); }
  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    if constexpr (Finalizes<Op>) {
      return op.finalize(state);
    } else {
      return state;
    }
  }
};

template <class Op, class... Args> constexpr bool returns_nothing() {
  if constexpr (Accumulates<Op, Args...>) {
    return std::is_void_v<decltype(std::declval<const Op&>().accumulate(
        std::declval<CustomState<Op>&>(), std::declval<const Args&>()...))>;
  } else {
    return false;
  }
}

TRUEFOLD_DETAIL_HOST_ONLY
template <CustomOperator Op, class T, Side Where, class Out>
  requires std::is_same_v<T, Plain<T>>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const Op& op, Context<T, Where, Out> /*context*/) {
  static_assert(CopyableAsBytes<CustomState<Op>>,
                "truefold: an operator's state is copied as bytes, so it must have no destructor");
  static_assert(returns_nothing<Op, T>() || returns_nothing<Op, T, std::int64_t>(),
                "truefold: an operator needs 'void accumulate(State&, Element) const' for the "
                "input's element type");
  return CustomReducer<Op, T, Where>{{op}};
}

template <class State, class Join, bool Commutative> struct Fold {
  State initial;
  Join join;
};

template <class State, class Join, bool Commutative>
struct FoldOperator : Fold<State, Join, Commutative> {
  static constexpr bool commutative = Commutative;

  TRUEFOLD_FUNCTION State identity() const { return this->initial; }
  template <class T> TRUEFOLD_FUNCTION void accumulate(State& state, const T& element) const {
    if constexpr (Numeric<T> && Numeric<State>) {
      state = combine(state, convert<State>(element));
    } else {
      state = combine(state, static_cast<State>(element));
    }
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return static_cast<State>(this->join(a, b));
  }
};

/// Whether the conversion keeps every value. It may round an integer, and bool takes a byte's
/// truth.
template <Numeric To, Numeric From> constexpr bool keeps_values() {
  if constexpr (Complex<To> || Complex<From>) {
    return Complex<To> && (Integer<From> || sizeof(Scalar<To>) >= sizeof(Scalar<From>));
  } else if constexpr (Floating<To> && Floating<From>) {
    return FloatFormat<To>::fraction_bits >= FloatFormat<From>::fraction_bits &&
           FloatFormat<To>::bias >= FloatFormat<From>::bias;
  } else if constexpr (Integer<To> && Integer<From>) {
    return std::is_same_v<To, bool> ? sizeof(From) == 1 : holds_integers<To, From>;
  } else {
    return Floating<To>;
  }
}

template <class State, class T> constexpr void check_identity() {
  if constexpr (Numeric<State> && Numeric<T>) {
    static_assert(keeps_values<State, T>(),
                  "truefold: the identity's type would narrow the elements, or change their sign: "
                  "write one such as 0.0, std::int64_t{0} or std::uint64_t{0}");
  }
}

TRUEFOLD_DETAIL_HOST_ONLY
template <class State, class Join, bool Commutative, class T, Side Where, class Out>
  requires std::is_same_v<T, Plain<T>>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const Fold<State, Join, Commutative>& fold,
                                        Context<T, Where, Out> context) {
  check_identity<State, T>();
  return make_reducer(
      FoldOperator<State, Sited<Where, Join>, Commutative>{{fold.initial, {fold.join}}}, context);
}

} // namespace detail

/// Converts each element to the identity's type, and joins them in any order with `join(a, b)`.
TRUEFOLD_DETAIL_HOST_ONLY
template <class State, class Join>
TRUEFOLD_DETAIL_BINDS detail::Fold<State, Join, true> fold(const State& identity,
                                                           const Join& join) {
  return {identity, join};
}

/// The same for a `join` that is not commutative: it keeps the elements in row-major order.
TRUEFOLD_DETAIL_HOST_ONLY
template <class State, class Join>
TRUEFOLD_DETAIL_BINDS detail::Fold<State, Join, false> ordered_fold(const State& identity,
                                                                    const Join& join) {
  return {identity, join};
}

} // namespace truefold
