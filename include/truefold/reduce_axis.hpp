// `axes` is one number, a braced list or a container. Negative axes count from the end.
#pragma once

#include <truefold/detail/call/allocate.hpp>
#include <truefold/detail/call/mistakes.hpp>

namespace truefold {
namespace detail {

inline constexpr const char* reduce_axis_name = "truefold::reduce_axis";

template <class Strategy> struct AxisStrategy {
  static_assert(!WholeArrayStrategy<Strategy>,
                "truefold: this strategy reduces a whole array: use it with reduce_1d");
  using type = Strategy;
};

} // namespace detail

/// Queues the reduction on `exec`, into `out`, which either lacks the reduced axes or has them with
/// extent 1.
template <concepts::Executor Exec, concepts::Input Source, concepts::Output Out,
          concepts::Operator Op = Sum, concepts::Strategy Strategy = strategy::Automatic>
void reduce_axis(const Exec& exec, const Source& input, const Out& out,
                 const detail::AxisValues& axes, const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  const auto operands = checked_input(reduce_axis_name, exec, input);
  reduce_into<typename AxisStrategy<Strategy>::type, false>(
      reduce_axis_name, exec, input, operands, check_axes(reduce_axis_name, operands[0], axes), out,
      op);
}

/// Allocates the output and returns it. Waits for `exec` alone.
template <concepts::Executor Exec, concepts::Input Source, concepts::Axes Axes,
          concepts::Operator Op = Sum, concepts::Strategy Strategy = strategy::Automatic>
auto reduce_axis(const Exec& exec, const Source& input, const Axes& axes, const Op& op = {},
                 Strategy /*strategy*/ = {}) {
  using namespace detail;
  return reduce_to_new<typename AxisStrategy<Strategy>::type>(reduce_axis_name, exec, input, axes,
                                                              op);
}

/// The same, on the input's default execution space.
template <concepts::Input Source, concepts::Axes Axes, concepts::Operator Op = Sum,
          concepts::Strategy Strategy = strategy::Automatic>
auto reduce_axis(const Source& input, const Axes& axes, const Op& op = {}, Strategy strategy = {}) {
  return reduce_axis(detail::default_exec<Source>(detail::reduce_axis_name), input, axes, op,
                     strategy);
}

// The same two for a braced list, whose length gives the rank of the result.

template <concepts::Executor Exec, concepts::Input Source, std::size_t Count,
          concepts::Operator Op = Sum, concepts::Strategy Strategy = strategy::Automatic>
auto reduce_axis(const Exec& exec, const Source& input, const int (&axes)[Count], const Op& op = {},
                 Strategy strategy = {}) {
  return reduce_axis(exec, input, std::to_array(axes), op, strategy);
}

template <concepts::Input Source, std::size_t Count, concepts::Operator Op = Sum,
          concepts::Strategy Strategy = strategy::Automatic>
auto reduce_axis(const Source& input, const int (&axes)[Count], const Op& op = {},
                 Strategy strategy = {}) {
  return reduce_axis(input, std::to_array(axes), op, strategy);
}

template <class... Arguments>
  requires detail::HasMistake<true, Arguments...>
detail::Mistaken reduce_axis(const Arguments&... /*wrong*/) {
  return detail::explain<true, Arguments...>();
}

// A braced list has no type, so the mistakes with one need an overload of their own.
template <class Source, class Second, std::size_t Count, class... Rest>
  requires detail::HasMistake<true, Source, Second, int, Rest...>
detail::Mistaken reduce_axis(const Source& /*input*/, const Second& /*wrong*/,
                             const int (& /*axes*/)[Count], const Rest&... /*rest*/) {
  return detail::explain<true, Source, Second, int, Rest...>();
}

} // namespace truefold
