// Launches the kernels of a reduction by label, which gpu/labels/reduce.hpp chooses.
#pragma once

#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/runtime/launch.cuh>
#include <truefold/backends/gpu/labels/reduce.hpp>

namespace truefold::detail::cuda {

/// Only a kernel calls these. But the code that does is compiled for the host too.
struct BlockAsTeam {
  std::int64_t number;
  int thread;
  void* shared;

  template <class Step> TRUEFOLD_FUNCTION void together(int count, const Step& step) const {
    lastly(count, step);
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
  template <class Step> TRUEFOLD_FUNCTION void lastly(int /*count*/, const Step& step) const {
    step(thread);
  }
  template <class T> TRUEFOLD_FUNCTION T* scratch(int /*count*/) const {
    return static_cast<T*>(shared);
  }
};

template <class Kernel>
__global__ void __launch_bounds__(gpu::TallyPlan::threads, 2)
    tally_kernel(const __grid_constant__ Kernel kernel) {
  kernel(BlockAsTeam{blockIdx.x, static_cast<int>(threadIdx.x), shared_memory<char>()});
}

struct LabelLauncher {
  struct Atomics {
    template <class Word> TRUEFOLD_FUNCTION static Word add([[maybe_unused]] Word* to, Word value) {
#ifdef __CUDA_ARCH__
      value = atomicAdd(to, value);
#endif
      return value;
    }
    template <class Word>
    TRUEFOLD_FUNCTION static void raise([[maybe_unused]] Word* to, [[maybe_unused]] Word value) {
#ifdef __CUDA_ARCH__
      atomicMax(to, value);
#endif
    }
    template <class Word>
    TRUEFOLD_FUNCTION static void set_bits([[maybe_unused]] Word* to, [[maybe_unused]] Word value) {
#ifdef __CUDA_ARCH__
      atomicOr(to, value);
#endif
    }
  };

  Workspace& workspace;
  std::shared_ptr<void> more = nullptr;

  const DeviceLimits& limits() const { return workspace.limits(); }
  int most_team_bytes() const {
    return limits().shared_bytes_per_multiprocessor / 2 - gpu::reserved_shared_bytes;
  }

  void* memory(std::size_t bytes) {
    if (bytes <= max_partials_bytes) {
      return workspace.partials(bytes);
    }
    more = workspace.allocate(bytes);
    return more.get();
  }

  template <class Work> void each(std::int64_t count, const Work& work) const {
    if (count > 0) {
      for_each_index(workspace, count, work);
    }
  }

  template <class Kernel>
  void teams(std::int64_t count, std::size_t bytes, const Kernel& kernel) const {
    if (bytes > gpu::max_block_shared_bytes) {
      // The same for every launch, so that no thread lowers it under another.
      workspace.check(cudaFuncSetAttribute(tally_kernel<Kernel>,
                                           cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           most_team_bytes()),
                      "cudaFuncSetAttribute");
    }
    launch(workspace, "tally", {dim3(checked_blocks(count)), dim3(gpu::TallyPlan::threads), bytes},
           tally_kernel<Kernel>, kernel);
  }
};

template <class LabelJob>
void reduce_by_label(Workspace& workspace, const LabelJob& job, StateOf<LabelJob>* states) {
  gpu::reduce_by_label(LabelLauncher{workspace}, job, states);
}

} // namespace truefold::detail::cuda
