// The text by which saved bytes name their operator and their elements. It is a part of the stored
// format, and the same with every compiler.
#pragma once

#include <truefold/detail/store/format.hpp>
#include <truefold/operators.hpp>

#include <typeinfo>

namespace truefold::detail {

/// Without its scopes and its template arguments.
std::string plain_name(const std::type_info& type);
/// Such as "name(a, b)".
std::string call_text(const char* name, std::initializer_list<std::string> arguments);

template <class T> struct ElementName {
  static std::string text() {
    const std::string bits = std::to_string(8 * sizeof(T));
    if constexpr (std::is_same_v<T, bool>) {
      return "bool";
    } else if constexpr (Integer<T>) {
      return (std::is_signed_v<T> ? "int" : "uint") + bits;
    } else if constexpr (Floating<T>) {
      return (FloatFormat<T>::fraction_bits == BrainFloat16::fraction_bits ? "bfloat" : "float") +
             bits;
    } else {
      return Complex<T> ? "complex" + bits : plain_name(typeid(T));
    }
  }
};
template <class... Ts> std::string elements_text(const char* name) {
  return call_text(name, {ElementName<Ts>::text()...});
}
template <class X, class Y> struct ElementName<Factors<X, Y>> {
  static std::string text() { return elements_text<X, Y>("products"); }
};
template <class T, class W> struct ElementName<Weighted<T, W>> {
  static std::string text() { return elements_text<T, W>("weighted"); }
};
template <class... Ts> struct ElementName<Values<Ts...>> {
  static std::string text() { return elements_text<Ts...>("values"); }
};

template <class Op> inline constexpr const char* built_in_name = nullptr;
#define TRUEFOLD_DETAIL_NAME(Op, ...)                                                              \
  template <> inline constexpr const char* built_in_name<Op> = #Op;
TRUEFOLD_DETAIL_OPERATORS(TRUEFOLD_DETAIL_NAME)
TRUEFOLD_DETAIL_NAME(Covariance, )
TRUEFOLD_DETAIL_NAME(Correlation, )
#undef TRUEFOLD_DETAIL_NAME

struct OperatorName {
  template <class Op> static std::string of([[maybe_unused]] const Op& op) {
    if constexpr (built_in_name<Op> == nullptr) {
      return call_text("custom", {plain_name(typeid(Op))});
    } else if constexpr (requires { op.ddof; }) {
      return call_text(built_in_name<Op>, {std::to_string(op.ddof)});
    } else {
      return built_in_name<Op>;
    }
  }
  /// A lambda has no name that lasts, but its identity tells most folds apart.
  template <class State, class Join, bool Commutative>
  static std::string of([[maybe_unused]] const Fold<State, Join, Commutative>& fold) {
    if constexpr (Real<State>) {
      return call_text("fold", {ElementName<State>::text(),
                                std::to_string(from_bits<UnsignedFor<State>>(fold.initial))});
    } else {
      return elements_text<State>("fold");
    }
  }
  template <class Op> static std::string of(const SkipNan<Op>& skipping) {
    return call_text("skip_nan", {of(skipping.op)});
  }
  template <class Wide, class Op> static std::string of(const Widened<Wide, Op>& widened) {
    return call_text("widened", {ElementName<Wide>::text(), of(widened.op)});
  }
  template <class... Ops> static std::string of(const Fused<Ops...>& fused) {
    return list("fuse", fused.ops);
  }
  template <class... Ops> static std::string of(const Each<Ops...>& each) {
    return list("each", each.ops);
  }

  template <std::size_t... I, class... Ops>
  static std::string list(const char* name, const Items<std::index_sequence<I...>, Ops...>& ops) {
    return call_text(name, {of(at<I>(ops))...});
  }
};

template <class Element, class Op> std::string description_of(const Op& op) {
  return OperatorName::of(op) + " of " + ElementName<Element>::text();
}

} // namespace truefold::detail
