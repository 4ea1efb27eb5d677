// Outputs of two to four elements, at any strides. A thread loads all the elements of a few
// outputs, and finishes each from a single batch whose length the compiler knows.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/runtime/launch.cuh>
#include <truefold/backends/gpu/load/packs.hpp>
#endif

namespace truefold::detail::cuda {

struct TinyKernel {
  static constexpr const char* name = "tiny";
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& /*traits*/) { return true; }

  struct Work {
    /// Of a thread.
    int outputs;
    int min_blocks;
  };
  static constexpr Work work(const KernelTraits& traits) {
    const int bytes = traits.element_bytes;
    const int state_bytes = traits.state_bytes;
    return {state_bytes > 32 ? 2 : fitting(32, bytes, 4),
            state_bytes > 64 ? 1 : (bytes <= 4 && state_bytes <= 32 ? 5 : 4)};
  }

  static std::optional<Plan> plan(const Planning& p) {
    if (p.shape.length() < 2 || p.shape.length() > max_tiny_length || p.traits.emits_states) {
      return {};
    }
    return p.completed({.width = block_threads}, p.share(work(p.traits).outputs, max_tiny_length));
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

template <class R, class T>
inline constexpr TinyKernel::Work tiny_work = TinyKernel::work(kernel_traits<R, T>());

/// Where each of an output's elements lies, from its first.
struct TinySteps {
  int length;
  std::int64_t offsets[max_tiny_length];
};

template <int Length, class R, class T, class Out>
__device__ __forceinline__ void reduce_tiny(std::int64_t outputs, const TinySteps& steps,
                                            const Input<T>& input, const R& reducer,
                                            const Results<Out>& results) {
  constexpr int count = tiny_work<R, T>.outputs;
  const std::int64_t first = std::int64_t{blockIdx.x} * (count * block_threads) + threadIdx.x;
  const auto left = static_cast<int>(min(outputs - first, std::int64_t{count * block_threads}));
  std::int64_t starts[count];
  input.kept.offsets(first, block_threads, starts);

  TinyBatch<T, Length> batches[count];
#pragma unroll
  for (int i = 0; i < count; ++i) {
    batches[i] = {.first = 0, .step = 1, .count = Length, .output = first + i * block_threads};
    // Past the last output it rereads the first of all, so that no load waits for a branch.
    const T* const top = input.data + (i * block_threads < left ? starts[i] : 0);
#pragma unroll
    for (int step = 0; step < Length; ++step) {
      batches[i].packs[step] = load_pack<1>(step == 0 ? top : top + steps.offsets[step]);
    }
  }
  Target<Out> targets[count];
  results.targets(first, block_threads, targets);
#pragma unroll
  for (int i = 0; i < count; ++i) {
    if (i * block_threads < left) {
      auto state = reducer.identity();
      reducer.accumulate(state, batches[i]);
      put(targets[i], reducer.finalize(state, Length));
    }
  }
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(block_threads,
                                  bounded_blocks(block_threads, tiny_work<R, T>.min_blocks))
    tiny_kernel(std::int64_t outputs, const __grid_constant__ TinySteps steps,
                const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                const __grid_constant__ Results<Out> results) {
  static_assert(max_tiny_length == 4);
  if (steps.length == 2) {
    reduce_tiny<2>(outputs, steps, input, reducer, results);
  } else if (steps.length == 3) {
    reduce_tiny<3>(outputs, steps, input, reducer, results);
  } else {
    reduce_tiny<4>(outputs, steps, input, reducer, results);
  }
}

template <class R, class T, class Out>
void TinyKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  TinySteps steps{static_cast<int>(job.shape.length())};
  job.input.reduced.offsets(0, 1, steps.offsets);
  launch(workspace, name, grid_of(plan), tiny_kernel<R, T, Out>, job.shape.outputs(), steps,
         job.input, job.reducer, job.output);
}

#endif

} // namespace truefold::detail::cuda
