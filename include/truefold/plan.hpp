// Which kernel a call would run, and how: one line of text for people, in no fixed format.
#pragma once

#include <truefold/detail/call/dispatch.hpp>

namespace truefold {

template <concepts::Executor Exec, concepts::Input Source, concepts::Operator Op = Sum>
std::string plan_1d(const Exec& exec, const Source& input, const Op& op = {}) {
  using namespace detail;
  constexpr const char* call = "truefold::plan_1d";
  const auto operands = checked_input(call, exec, input);
  return plan_of(call, exec, input, operands, AxisSet::all(operands[0].layout.rank()), op);
}

template <concepts::Executor Exec, concepts::Input Source, concepts::Operator Op = Sum>
std::string plan_axis(const Exec& exec, const Source& input, const detail::AxisValues& axes,
                      const Op& op = {}) {
  using namespace detail;
  constexpr const char* call = "truefold::plan_axis";
  const auto operands = checked_input(call, exec, input);
  return plan_of(call, exec, input, operands, check_axes(call, operands[0], axes), op);
}

} // namespace truefold
