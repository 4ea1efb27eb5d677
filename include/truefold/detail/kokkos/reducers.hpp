// Kokkos's reducers, such as Kokkos::MinLoc, as operators.
#pragma once

#include <truefold/operators/custom.hpp>

#include <Kokkos_Core.hpp>

namespace truefold::detail {

template <class Op>
concept ReducerOfKokkos = requires(const Op& op, typename Op::value_type value) {
  typename Op::reducer;
  op.init(value);
  op.view();
};

template <class Value>
concept HasLocation =
    requires(Value value) { value.loc; } || requires(Value value) { value.min_loc; };

template <ReducerOfKokkos Reducer> struct KokkosOperator {
  using Value = typename Reducer::value_type;
  /// Which of equal values these keep depends on the order.
  static constexpr bool commutative = !HasLocation<Value>;
  Reducer reducer;

  KOKKOS_INLINE_FUNCTION Value identity() const {
    Value value;
    reducer.init(value);
    return value;
  }
  KOKKOS_INLINE_FUNCTION Value combine(Value a, const Value& b) const {
    reducer.join(a, b);
    return a;
  }

  template <class T>
    requires(!HasLocation<Value>)
  KOKKOS_INLINE_FUNCTION void accumulate(Value& state, const T& element) const {
    reducer.join(state, single(element, 0));
  }
  template <class T>
    requires HasLocation<Value>
  KOKKOS_INLINE_FUNCTION void accumulate(Value& state, const T& element,
                                         std::int64_t position) const {
    reducer.join(state, single(element, position));
  }

  template <class T>
  KOKKOS_INLINE_FUNCTION static Value single(const T& element,
                                             [[maybe_unused]] std::int64_t position) {
    Value value;
    if constexpr (std::is_same_v<T, Value>) {
      value = element;
    } else if constexpr (requires { value.min_val; }) {
      value.min_val = value.max_val = static_cast<decltype(value.min_val)>(element);
      if constexpr (HasLocation<Value>) {
        value.min_loc = value.max_loc = static_cast<decltype(value.min_loc)>(position);
      }
    } else if constexpr (HasLocation<Value>) {
      value.val = static_cast<decltype(value.val)>(element);
      value.loc = static_cast<decltype(value.loc)>(position);
    } else {
      value = static_cast<Value>(element);
    }
    return value;
  }
};

/// The type in which a reducer compares its elements, or void.
template <class Op> struct Compared : std::type_identity<void> {};
template <class T, class Space> struct Compared<Kokkos::Min<T, Space>> : std::remove_cv<T> {};
template <class T, class Space> struct Compared<Kokkos::Max<T, Space>> : std::remove_cv<T> {};
template <class Op>
  requires requires { Op::value_type::val; }
struct Compared<Op> : std::type_identity<decltype(Op::value_type::val)> {};
template <class Op>
  requires requires { Op::value_type::min_val; }
struct Compared<Op> : std::type_identity<decltype(Op::value_type::min_val)> {};

template <class Key, class T> constexpr void check_key() {
  if constexpr (Integer<Key> && Integer<T>) {
    static_assert(std::is_signed_v<Key> == std::is_signed_v<T> || holds_integers<Key, T>,
                  "truefold: the reducer's type would change the sign of some elements: give it "
                  "the elements' own type");
  }
}

TRUEFOLD_DETAIL_HOST_ONLY
template <ReducerOfKokkos Op, class T, Side Where, class Out>
  requires std::is_same_v<T, Plain<T>>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const Op& op, Context<T, Where, Out> context) {
  check_key<typename Compared<Op>::type, T>();
  return make_reducer(KokkosOperator<Op>{op}, context);
}

/// A Kokkos reducer refers to a place for its result, which a call that returns one fills too.
template <ReducerOfKokkos Op, class Result> void deliver(const Op& op, const Result& result) {
  using Memory = typename Op::result_view_type::memory_space;
  if constexpr (Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible) {
    op.reference() = result;
  } else {
    Kokkos::deep_copy(op.view(), result);
  }
}

} // namespace truefold::detail
