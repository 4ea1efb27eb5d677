// `axes` is one number, a braced list or a container. Negative axes count from the end.
#pragma once

#include <truefold/detail/allocate.hpp>

namespace truefold {
namespace detail {

inline constexpr const char* reduce_axis_name = "truefold::reduce_axis";

template <class Axes>
concept AxesArgument =
    std::is_convertible_v<const Axes&, AxisValues> || std::is_same_v<Axes, KeptAxes>;

template <class Strategy> struct AxisStrategy {
  static_assert(!WholeArrayStrategy<Strategy>,
                "truefold: this strategy reduces a whole array: use it with reduce_1d");
  using type = Strategy;
};

} // namespace detail

/// Queues the reduction on `exec`, into `out`, which either lacks the reduced axes or has them with
/// extent 1.
template <detail::Executor Exec, detail::AnySource Source, detail::AnyOutput Out,
          detail::MaybeOperator Op = Sum, detail::AnyStrategy Strategy = strategy::Automatic>
void reduce_axis(const Exec& exec, const Source& input, const Out& out,
                 const detail::AxisValues& axes, const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  const auto operands = checked_input(reduce_axis_name, exec, input);
  reduce_into<typename AxisStrategy<Strategy>::type>(
      reduce_axis_name, exec, input, operands, check_axes(reduce_axis_name, operands[0], axes), out,
      op);
}

/// Allocates the output and returns it. Waits for `exec` alone.
template <detail::Executor Exec, detail::AnySource Source, detail::AxesArgument Axes,
          detail::MaybeOperator Op = Sum, detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Exec& exec, const Source& input, const Axes& axes, const Op& op = {},
                 Strategy /*strategy*/ = {}) {
  using namespace detail;
  return reduce_to_new<typename AxisStrategy<Strategy>::type>(reduce_axis_name, exec, input, axes,
                                                              op);
}

/// The same, on the input's default execution space.
template <detail::AnySource Source, detail::AxesArgument Axes, detail::MaybeOperator Op = Sum,
          detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Source& input, const Axes& axes, const Op& op = {}, Strategy strategy = {}) {
  return reduce_axis(detail::default_exec<Source>(detail::reduce_axis_name), input, axes, op,
                     strategy);
}

// The same two for a braced list, whose length gives the rank of the result.

template <detail::Executor Exec, detail::AnySource Source, std::size_t Count,
          detail::MaybeOperator Op = Sum, detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Exec& exec, const Source& input, const int (&axes)[Count], const Op& op = {},
                 Strategy strategy = {}) {
  return reduce_axis(exec, input, std::to_array(axes), op, strategy);
}

template <detail::AnySource Source, std::size_t Count, detail::MaybeOperator Op = Sum,
          detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Source& input, const int (&axes)[Count], const Op& op = {},
                 Strategy strategy = {}) {
  return reduce_axis(input, std::to_array(axes), op, strategy);
}

} // namespace truefold
