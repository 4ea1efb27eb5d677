// Launches a kernel on a call's stream.
#pragma once

#include <truefold/backends/cuda/runtime/workspace.hpp>

namespace truefold::detail::cuda {

/// `name` is what a profiler shows.
template <class... Parameters>
void launch(const Workspace& workspace, const char* name, const Grid& grid,
            void (*kernel)(Parameters...), const std::type_identity_t<Parameters>&... arguments) {
  void* pointers[] = {const_cast<void*>(static_cast<const void*>(&arguments))...};
  workspace.launch(name, grid, reinterpret_cast<const void*>(kernel), pointers);
}

/// For a kernel that waits by itself for the one in front, and so may start before that ends. Only
/// code compiled for Hopper or later does wait, whatever card runs it.
template <auto Kernel, class... Arguments>
void launch_early(const Workspace& workspace, const char* name, Grid grid,
                  const Arguments&... arguments) {
  static const bool waits = [&] {
    cudaFuncAttributes attributes{};
    workspace.check(cudaFuncGetAttributes(&attributes, Kernel), "cudaFuncGetAttributes");
    return attributes.ptxVersion >= 90;
  }();
  grid.overlaps = waits;
  if (grid.shared_bytes > max_block_shared_bytes) {
    // The same for every launch, so that no thread lowers it under another.
    workspace.check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         max_opted_shared_bytes),
                    "cudaFuncSetAttribute");
  }
  launch(workspace, name, grid, Kernel, arguments...);
}

template <class Work>
__global__ void each_index_kernel(std::int64_t count, const __grid_constant__ Work work) {
  if (const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
      index < count) {
    work(index);
  }
}

template <class Work>
void for_each_index(const Workspace& workspace, std::int64_t count, const Work& work) {
  launch(workspace, "each index",
         {dim3(checked_blocks(divide_up(count, block_threads))), dim3(block_threads)},
         each_index_kernel<Work>, count, work);
}

inline Grid grid_of(const Plan& plan) {
  return {dim3(checked_blocks(plan.blocks), plan.splits),
          dim3(plan.width, plan.lanes * plan.groups), static_cast<std::size_t>(plan.shared_bytes)};
}

} // namespace truefold::detail::cuda
