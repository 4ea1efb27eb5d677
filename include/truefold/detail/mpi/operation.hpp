// The fingerprint of an operator on an element type.
#pragma once

#include <truefold/detail/job/exact_operators.hpp>
#include <truefold/detail/mpi/fingerprint.hpp>
#include <truefold/operators/custom.hpp>

#include <typeinfo>

namespace truefold::detail::ranks {

/// A user's operator adds only the size of its state. Its type's name would tell equal ones apart,
/// such as two lambdas, or one that two compilers have named.
template <class Op> void add_operator(Fingerprint& print, [[maybe_unused]] const Op& op) {
  if constexpr (CustomOperator<Op>) {
    print.add(sizeof(CustomState<Op>));
  } else {
    print.add(typeid(Op).name());
    if constexpr (requires { op.ddof; }) {
      print.add(op.ddof);
    }
  }
}
template <class State, class Join, bool Commutative>
void add_operator(Fingerprint& print, const Fold<State, Join, Commutative>& /*op*/) {
  print.add(sizeof(State));
}
template <class Op> void add_operator(Fingerprint& print, const SkipNan<Op>& skipping) {
  add_operator(print.add("skip_nan"), skipping.op);
}
template <class Wide, class Op>
void add_operator(Fingerprint& print, const Widened<Wide, Op>& widened) {
  add_operator(print.add("widened").add(sizeof(Wide)), widened.op);
}
template <class... Ops> void add_operator(Fingerprint& print, const Each<Ops...>& each) {
  add_operator(print.add("each"), Fused<Ops...>{each.ops});
}
template <class... Ops> void add_operator(Fingerprint& print, const Fused<Ops...>& fused) {
  [&]<std::size_t... I>(std::index_sequence<I...> /*parts*/) {
    (add_operator(print.add(sizeof...(Ops)), at<I>(fused.ops)), ...);
  }(std::index_sequence_for<Ops...>{});
}

/// Ranks may differ in how their elements are stored or masked.
template <class Element, class Op> std::int64_t operation_fingerprint(const Op& op) {
  using T = Plain<Element>;
  Fingerprint print;
  print.add(sizeof(T)).add(Integer<T>).add(Complex<T>).add(std::is_unsigned_v<T>);
  print.add(is_weighted<Element> && !ignores_weights<Op>);
  if constexpr (Floating<T>) {
    print.add(FloatFormat<T>::fraction_bits);
  }
  add_operator(print, op);
  return print.value();
}

} // namespace truefold::detail::ranks
