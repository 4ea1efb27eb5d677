// How the ragged kernels divide their work.
#pragma once

#include <truefold/backends/cuda/thread_work.hpp>

namespace truefold::detail::cuda {

struct ChunkWork {
  int items;
  /// Of a block.
  int warps;

  TRUEFOLD_FUNCTION constexpr int chunk() const { return items * warp_size; }
  TRUEFOLD_FUNCTION constexpr int threads() const { return warps * warp_size; }
};

/// Any element of a chunk may end a segment, so a warp keeps a state for each in shared memory. It
/// also needs two bytes for each, a word for each lane, and a piece.
constexpr ChunkWork chunk_work(const Footprint& footprint, int key_bytes) {
  const int others = footprint.companion_bytes + key_bytes;
  const int state_bytes = footprint.state_bytes;
  const int items =
      std::min(fitting(others > 0 ? 128 : 64, footprint.element_bytes + others, max_lane_items),
               fitting(std::clamp(4 * state_bytes, 128, 256), state_bytes, max_lane_items));
  const int warp_bytes = warp_size * (items * (state_bytes + 2) + 4) + 2 * state_bytes + 64;
  return {items, fitting(max_block_shared_bytes, warp_bytes, block_threads / warp_size)};
}

} // namespace truefold::detail::cuda
