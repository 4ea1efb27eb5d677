// What the CUDA kernels add to the planning that all GPUs share. Plain host code.
#pragma once

#include <truefold/backends/gpu/plan/plan.hpp>

namespace truefold::detail::cuda {

using namespace gpu;

class Workspace;

/// The block partials that a thread polls together.
TRUEFOLD_FUNCTION constexpr int partials_at_once(int state_bytes) {
  return state_bytes <= 16 ? 4 : 1;
}

/// A state travels between blocks in pairs of 8-byte words that carry 4 bytes each.
TRUEFOLD_FUNCTION constexpr std::size_t block_partial_bytes(std::size_t state_bytes) {
  return (state_bytes + 7) / 8 * 16;
}

constexpr int finish_threads(int state_bytes) {
  return fitting(max_block_shared_bytes, state_bytes, max_finish_threads);
}

inline std::string to_string(const Plan& plan, const Shape& shape) {
  return describe("CUDA", plan, shape);
}

} // namespace truefold::detail::cuda
