// Which kernel a call would run, and how: one line of text for people, in no fixed format.
#pragma once

#include <truefold/detail/dispatch.hpp>

namespace truefold {

template <detail::Executor Exec, detail::AnyArray Array, detail::MaybeOperator Op = Sum>
std::string plan_1d(const Exec& exec, const Array& input, const Op& op = {}) {
  using namespace detail;
  constexpr const char* call = "truefold::plan_1d";
  const Argument argument = checked_input<Exec>(call, input);
  return plan_of<ValueOf<Array>>(call, exec, argument, AxisSet::all(argument.layout.rank()), op);
}

template <detail::Executor Exec, detail::AnyArray Array, detail::MaybeOperator Op = Sum>
std::string plan_axis(const Exec& exec, const Array& input, const detail::AxisValues& axes,
                      const Op& op = {}) {
  using namespace detail;
  constexpr const char* call = "truefold::plan_axis";
  const Argument argument = checked_input<Exec>(call, input);
  return plan_of<ValueOf<Array>>(call, exec, argument, check_axes(call, argument, axes), op);
}

} // namespace truefold
