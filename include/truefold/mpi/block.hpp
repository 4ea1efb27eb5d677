#pragma once

#include <truefold/detail/shape/layout.hpp>

namespace truefold::mpi {

/// Where a rank's input lies in the whole array. Each has one entry for each axis.
struct Block {
  /// The index in the whole array of the input's first element.
  detail::AxisValues offsets;
  detail::AxisValues global_extents;
};

} // namespace truefold::mpi
