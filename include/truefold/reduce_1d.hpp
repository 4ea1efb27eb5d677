#pragma once

#include <truefold/detail/call/dispatch.hpp>
#include <truefold/detail/call/mistakes.hpp>

namespace truefold {
namespace detail {
inline constexpr const char* reduce_1d_name = "truefold::reduce_1d";
}

/// Reduces all the elements of `input`, of any rank, and returns the result. Waits for `exec`
/// alone.
template <concepts::Executor Exec, concepts::Input Source, concepts::Operator Op = Sum,
          concepts::Strategy Strategy = strategy::Automatic>
auto reduce_1d(const Exec& exec, const Source& input, const Op& op = {},
               Strategy /*strategy*/ = {}) {
  return detail::reduce_to_host<Strategy>(detail::reduce_1d_name, exec, input, op);
}

/// The same, on the input's default execution space.
template <concepts::Input Source, concepts::Operator Op = Sum,
          concepts::Strategy Strategy = strategy::Automatic>
auto reduce_1d(const Source& input, const Op& op = {}, Strategy strategy = {}) {
  return reduce_1d(detail::default_exec<Source>(detail::reduce_1d_name), input, op, strategy);
}

/// Queues the reduction on `exec`, into the rank-0 `result`.
template <concepts::Executor Exec, concepts::Input Source, concepts::Output Result,
          concepts::Operator Op = Sum, concepts::Strategy Strategy = strategy::Automatic>
void reduce_1d(const Exec& exec, const Source& input, const Result& result, const Op& op = {},
               Strategy /*strategy*/ = {}) {
  using namespace detail;
  const auto operands = checked_input(reduce_1d_name, exec, input);
  reduce_into<Strategy, true>(reduce_1d_name, exec, input, operands,
                              AxisSet::all(operands[0].layout.rank()), result, op);
}

template <class... Arguments>
  requires detail::HasMistake<false, Arguments...>
detail::Mistaken reduce_1d(const Arguments&... /*wrong*/) {
  return detail::explain<false, Arguments...>();
}

} // namespace truefold
