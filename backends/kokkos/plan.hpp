// How the portable kernels divide a reduction. Plain host code.
#pragma once

#include <truefold/detail/reduction.hpp>

#include <algorithm>
#include <string>

namespace truefold::detail::portable {

enum class Kernel : std::uint8_t { rows, short_rows, columns, tiles };

/// On a CPU, a task takes one piece of the reduction for one tile of outputs.
struct HostPlan {
  Kernel kernel;
  /// The outputs that are taken side by side. A tile has a whole number of such sweeps.
  std::int64_t sweep_outputs;
  std::int64_t tile_outputs;
  std::int64_t tiles;
  std::int64_t piece_length;
  std::int64_t pieces;

  std::int64_t tasks() const { return tiles * pieces; }
};

/// The states that the host's columns kernel updates in one sweep: enough to read whole pages, or
/// if they or their results are large, few enough for the first-level cache.
constexpr int max_sweep_states(const Footprint& footprint) {
  constexpr int sweep_bytes = 32768;
  return sweep_bytes /
         std::clamp(std::max(footprint.state_bytes, footprint.result_bytes), 32, 4096);
}

/// What the tiles kernel transposes at a time, at most.
inline constexpr int max_tile_bytes = 32768;

/// Dense rows of up to this length need no transposing.
inline constexpr int max_tiny_length = 4;

/// Only the leader would be transposed, and a large state gains nothing from the vector unit.
constexpr bool has_host_tiles(const Footprint& footprint) {
  return !footprint.lean && footprint.packs && footprint.element_bytes <= 8 &&
         footprint.companion_bytes == 0 && footprint.state_bytes <= 128;
}

/// The fastest axis along which whole (length, inner) slabs follow one another.
Dim slabs_of(const Shape& shape);

/// How many narrow rows that follow one another are swept as one.
int rows_abreast(std::int64_t rows, int width, int max_slots);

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
