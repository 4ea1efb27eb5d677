// Which kernel takes a dense job on a Kokkos device, and in what teams. Plain host code.
#pragma once

#include <truefold/backends/gpu/kernels/tiles.hpp>
#include <truefold/backends/gpu/plan/expression_plan.hpp>

namespace truefold::detail::kokkos {

/// The last three are walks of the team kernel.
enum class DenseKernel : std::uint8_t { tiny, tiles, rows, wide_columns, expression };

constexpr bool has_tiny(const KernelTraits& traits) {
  return !traits.is_expression() && !traits.lean;
}
/// Its lanes' states need room beside the tile.
constexpr bool has_tiles(const KernelTraits& traits) {
  return has_tiny(traits) && gpu::Tiles::exists_for(traits) && traits.state_bytes <= 32;
}
constexpr bool has_rows(const KernelTraits& traits) {
  return traits.stored && !traits.has_counters && !traits.lean && !traits.ordered;
}
constexpr bool has_wide_columns(const KernelTraits& traits) {
  return !traits.is_expression() && !traits.lean && gpu::thread_work(traits).wide_columns > 1;
}

struct DevicePlan : gpu::Plan {
  DenseKernel kernel;
};

DevicePlan make_plan(const Shape& shape, const KernelTraits& traits,
                     const gpu::DeviceLimits& device);

/// For the kernel that combines another's splits.
gpu::Plan finishing_plan(std::int64_t outputs, int splits, int state_bytes,
                         const gpu::DeviceLimits& device);

} // namespace truefold::detail::kokkos
