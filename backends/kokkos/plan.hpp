// How the portable kernels divide a reduction. Plain host code.
#pragma once

#include <truefold/detail/reduction.hpp>

#include <algorithm>
#include <string>

namespace truefold::detail::portable {

enum class Kernel : std::uint8_t { rows, columns };

/// On a CPU, a task takes one piece of the reduction for one tile of outputs.
struct HostPlan {
  Kernel kernel;
  std::int64_t tile_outputs;
  std::int64_t tiles;
  std::int64_t piece_length;
  std::int64_t pieces;

  std::int64_t tasks() const { return tiles * pieces; }
};

/// The states that the host's columns kernel updates in one sweep. They stay in the L1 cache,
/// unless they are so large that a sweep would then take only a part of a cache line.
constexpr int max_sweep_states(int state_bytes) {
  constexpr int sweep_bytes = 8192;
  return sweep_bytes / std::clamp(state_bytes, 8, 512);
}

HostPlan make_host_plan(const Shape& shape, const Footprint& footprint, int threads);

struct DeviceLimits {
  int concurrency;
  int vector_length;
};

/// On a device, `lanes` vector lanes share each of an output's `splits`.
struct DevicePlan {
  Kernel kernel;
  int lanes;
  std::int64_t splits;
};

/// The elements that a device thread loads before it uses the first.
inline constexpr int device_loads = 8;
/// The partial states of one pass.
inline constexpr std::size_t max_pass_bytes = std::size_t{4} << 20;

DevicePlan make_device_plan(const Shape& shape, const Footprint& footprint,
                            const DeviceLimits& device);

/// How many tasks share this much ragged work.
std::int64_t ragged_tasks_on_host(std::int64_t work);
std::int64_t ragged_tasks_on_device(std::int64_t work, int piece_bytes);

std::string to_string(const HostPlan& plan, const Shape& shape);
std::string to_string(const DevicePlan& plan, const Shape& shape);

} // namespace truefold::detail::portable
