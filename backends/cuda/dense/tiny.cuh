// The launch of the tiny kernel, which all GPUs share.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>
#include <truefold/backends/gpu/kernels/tiny.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/runtime/launch.cuh>
#endif

namespace truefold::detail::cuda {

struct TinyKernel : Tiny {
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& /*traits*/) { return true; }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

template <class R, class T, class Out>
__global__ void __launch_bounds__(block_threads,
                                  bounded_blocks(block_threads, tiny_work<R, T>.min_blocks))
    tiny_kernel(std::int64_t outputs, const __grid_constant__ TinySteps steps,
                const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                const __grid_constant__ Results<Out> results) {
  reduce_tiny(blockIdx.x, threadIdx.x, outputs, steps, input, reducer, results);
}

template <class R, class T, class Out>
void TinyKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  launch(workspace, name, grid_of(plan), tiny_kernel<R, T, Out>, job.shape.outputs(),
         TinySteps(job.shape, job.input.reduced), job.input, job.reducer, job.output);
}

#endif

} // namespace truefold::detail::cuda
