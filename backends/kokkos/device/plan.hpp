// How the Kokkos backend divides a reduction on a device. Plain host code.
#pragma once

#include <truefold/detail/job/reduction.hpp>

#include <algorithm>
#include <bit>

namespace truefold::detail::kokkos {

/// The elements that a thread loads before it uses the first.
inline constexpr int device_loads = 8;
/// The partial states of one pass.
inline constexpr std::size_t max_pass_bytes = std::size_t{4} << 20;

struct DeviceLimits {
  int concurrency;
  int vector_length;
};

/// `lanes` vector lanes share each of an output's `splits`.
struct DevicePlan {
  /// The rows kernel, or else the columns kernel.
  bool takes_rows;
  int lanes = 1;
  std::int64_t splits = 1;

  DevicePlan(const Shape& shape, const KernelTraits& traits, const DeviceLimits& device)
      // Kokkos promises no order for the joins of vector lanes.
      : takes_rows(!shape.across_outputs() && shape.length() > device_loads && !traits.ordered) {
    const std::int64_t outputs = std::max<std::int64_t>(shape.outputs(), 1);
    const std::int64_t batches = divide_up(shape.length(), device_loads);
    if (takes_rows) {
      lanes = static_cast<int>(std::bit_floor(
          static_cast<std::uint64_t>(std::min<std::int64_t>(batches, device.vector_length))));
    }
    const std::int64_t lane_batches = divide_up(batches, lanes);
    const std::int64_t filling =
        std::min(2 * std::int64_t{device.concurrency} / (outputs * lanes), lane_batches / 8);
    const std::int64_t accurate = divide_up(lane_batches, max_chain);
    const std::int64_t room =
        static_cast<std::int64_t>(max_pass_bytes) / traits.state_bytes / outputs;
    splits = std::max<std::int64_t>(std::min(std::max(filling, accurate), room), 1);
  }
};

} // namespace truefold::detail::kokkos
