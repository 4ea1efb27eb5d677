#pragma once

#include <truefold/detail/shape/layout.hpp>

namespace truefold {
namespace detail {

struct KeptAxes {
  AxisValues axes;
};

} // namespace detail

/// Asks the allocating `reduce_axis` to keep the reduced axes, with extent 1. `axes` is one number,
/// a braced list or a container.
inline detail::KeptAxes keepdims(const detail::AxisValues& axes) { return {axes}; }

} // namespace truefold
