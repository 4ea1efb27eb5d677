// The common mistakes in a call's arguments. No ordinary overload takes them, so one more does, and
// says what to write.
#pragma once

#include <truefold/concepts.hpp>

namespace truefold::detail {

/// A wrong call's result, which sets off no more errors.
struct Mistaken {
  template <class T> operator T() const;
};

template <class T>
concept Container =
    !AnyArray<T> && requires(const T& values) { std::data(values) == &*std::begin(values); };

enum class Mistake : std::uint8_t { none, container, no_executor, scalar_result, operator_first };

/// Of the arguments from the input on. `has_axes` is false for reduce_1d.
template <class Input, class Second = void, class Third = void, class... Rest>
constexpr Mistake mistake_from_input(bool has_executor, bool has_axes) {
  constexpr bool third_is_axes =
      concepts::Axes<std::conditional_t<std::is_void_v<Third>, void*, Third>>;
  if (Container<Input>) {
    return Mistake::container;
  }
  if (!concepts::Input<Input>) {
    return Mistake::none;
  }
  if (concepts::Output<Second> && !has_executor) {
    return Mistake::no_executor;
  }
  if (Container<Second> && (!has_axes || third_is_axes)) {
    return Mistake::container;
  }
  if (std::is_arithmetic_v<Second> && !has_axes) {
    return Mistake::scalar_result;
  }
  if constexpr (concepts::Output<Second> && concepts::Operator<Third> && !third_is_axes) {
    return has_axes ? Mistake::operator_first : Mistake::none;
  } else if constexpr (concepts::Operator<Second>) {
    if (has_axes && !concepts::Axes<Second>) {
      return Mistake::operator_first;
    }
    return !has_axes && std::is_arithmetic_v<Third> ? Mistake::scalar_result : Mistake::none;
  }
  return Mistake::none;
}

template <bool HasAxes, class First, class... Rest> constexpr Mistake mistake_in() {
  if constexpr (!Executor<First>) {
    return mistake_from_input<First, Rest...>(false, HasAxes);
  } else if constexpr (sizeof...(Rest) > 0) {
    return mistake_from_input<Rest...>(true, HasAxes);
  } else {
    return Mistake::none;
  }
}

template <bool HasAxes, class... Arguments>
concept HasMistake = sizeof...(Arguments) > 0 &&
                     mistake_in<HasAxes, Arguments...>() != Mistake::none;

template <bool HasAxes, class... Arguments> Mistaken explain() {
  constexpr Mistake mistake = mistake_in<HasAxes, Arguments...>();
  static_assert(mistake != Mistake::container,
                "truefold: a container such as std::vector is not an array: write "
                "truefold::HostArray(v.data(), v.size())");
  static_assert(mistake != Mistake::no_executor,
                "truefold: a call with an output takes an execution space first: write "
                "reduce_axis(exec, input, out, axes), or reduce_1d(exec, input, result)");
  static_assert(mistake != Mistake::scalar_result,
                "truefold: reduce_1d returns its result: write x = reduce_1d(input, op)");
  static_assert(mistake != Mistake::operator_first,
                "truefold: the axes come before the operator: write reduce_axis(input, axes, op)");
  return {};
}

} // namespace truefold::detail
