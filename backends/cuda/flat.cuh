// One result from adjacent elements, in one launch.
#pragma once

#include <truefold/backends/cuda/finish.cuh>
#include <truefold/backends/cuda/mailbox.cuh>
#include <truefold/backends/cuda/packs.cuh>

namespace truefold::detail::cuda {

/// Leaves in thread 0 the combination of all the block's states.
template <class R, class State>
__device__ __forceinline__ State combine_block(const R& reducer, State state, State* of_warps) {
  const int warp = threadIdx.x / warp_size;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    state = reducer.combine(state, shuffle_down(state, distance));
  }
  if (threadIdx.x % warp_size == 0) {
    of_warps[warp] = state;
  }
  __syncthreads();
  if (warp == 0) {
    state = threadIdx.x < blockDim.x / warp_size ? of_warps[threadIdx.x] : reducer.identity();
#pragma unroll
    for (int distance = 1; distance < max_block_warps; distance *= 2) {
      state = reducer.combine(state, shuffle_down(state, distance));
    }
  }
  return state;
}

/// Each block reduces a share, and the last one collects the shares, always in the same order.
/// It alone waits, and only for blocks that are dispatched before it.
template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, work_for<R, T>.min_blocks)
    flat_kernel(const T* data, std::int64_t length, Target<Out> result, std::uint64_t* mail,
                const __grid_constant__ R reducer) {
  using State = typename R::State;
  const int blocks = gridDim.x;
  // For an exact operator's second pass.
  release_next_kernel();
  State state =
      fold_run(reducer, Run<T>{data, length}, threadIdx.x, blockDim.x, blockIdx.x, blocks);

  if (blockIdx.x + 1 == blocks) {
    collect_mail(reducer, state, mail, blocks - 1);
  }
  state = combine_block(reducer, state, shared_memory<State>());
  if (threadIdx.x == 0 && blockIdx.x + 1 < blocks) {
    Letter<State>(state).post(mail, blockIdx.x);
  } else if (threadIdx.x == 0) {
    put(result, reducer.finalize(state, length));
  }
}

} // namespace truefold::detail::cuda
