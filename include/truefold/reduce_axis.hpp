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
template <detail::Executor Exec, detail::AnyArray Array, detail::AnyArray Out,
          detail::MaybeOperator Op = Sum, detail::AnyStrategy Strategy = strategy::Automatic>
void reduce_axis(const Exec& exec, const Array& input, const Out& out,
                 const detail::AxisValues& axes, const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  const Argument argument = checked_input<Exec>(reduce_axis_name, input);
  reduce_into<ValueOf<Array>, typename AxisStrategy<Strategy>::type>(
      reduce_axis_name, exec, argument, check_axes(reduce_axis_name, argument, axes), out, op);
}

/// Allocates the output and returns it. Waits for `exec` alone.
template <detail::Executor Exec, detail::AnyArray Array, detail::AxesArgument Axes,
          detail::MaybeOperator Op = Sum, detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Exec& exec, const Array& input, const Axes& axes, const Op& op = {},
                 Strategy /*strategy*/ = {}) {
  using namespace detail;
  return reduce_to_new<typename AxisStrategy<Strategy>::type>(reduce_axis_name, exec, input, axes,
                                                              op);
}

/// The same, on the input's default execution space.
template <detail::AnyArray Array, detail::AxesArgument Axes, detail::MaybeOperator Op = Sum,
          detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Array& input, const Axes& axes, const Op& op = {}, Strategy strategy = {}) {
  return reduce_axis(detail::default_exec<Array>(), input, axes, op, strategy);
}

// The same two for a braced list, whose length gives the rank of the result.

template <detail::Executor Exec, detail::AnyArray Array, std::size_t Count,
          detail::MaybeOperator Op = Sum, detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Exec& exec, const Array& input, const int (&axes)[Count], const Op& op = {},
                 Strategy strategy = {}) {
  return reduce_axis(exec, input, std::to_array(axes), op, strategy);
}

template <detail::AnyArray Array, std::size_t Count, detail::MaybeOperator Op = Sum,
          detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_axis(const Array& input, const int (&axes)[Count], const Op& op = {},
                 Strategy strategy = {}) {
  return reduce_axis(input, std::to_array(axes), op, strategy);
}

} // namespace truefold
