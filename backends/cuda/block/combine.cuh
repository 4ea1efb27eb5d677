// How a block's threads combine their states: shuffles inside a warp, and shared memory between
// warps. Both join neighbours first, with the lower lane on the left.
#pragma once

#include <truefold/backends/cuda/warp/shuffle.cuh>

namespace truefold::detail::cuda {

/// For a launch bound: `wanted`, or as many blocks as a multiprocessor of the target holds. ptxas
/// would ignore a greater number, and with it the cap on the registers.
constexpr int bounded_blocks(int threads, int wanted) {
#if __CUDA_ARCH__ == 750
  constexpr int most_threads = 1024;
#elif __CUDA_ARCH__ <= 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
  constexpr int most_threads = 2048;
#else
  constexpr int most_threads = 1536;
#endif
  return std::min(wanted, most_threads / threads);
}

template <class T> __device__ __forceinline__ T* shared_memory() {
  extern __shared__ __align__(pack_bytes) unsigned char truefold_shared_bytes[];
  return reinterpret_cast<T*>(truefold_shared_bytes);
}

/// A thread's place in a block of (width, lanes x groups) threads.
struct Place {
  int lanes;
  int lane;
  /// Counted over the whole grid.
  std::int64_t group;

  __device__ __forceinline__ explicit Place(int lane_bits)
      : lanes(1 << lane_bits), lane(threadIdx.y & (lanes - 1)),
        group(std::int64_t{blockIdx.x} * (blockDim.y >> lane_bits) + (threadIdx.y >> lane_bits)) {}
};

/// Leaves in lane 0 the combination of all its lanes' states. The whole block must call this, and
/// must pass a barrier before it calls this again.
template <class R, class State, int Count>
__device__ __forceinline__ void combine_lanes(const R& reducer, State (&states)[Count], int lanes) {
  const int width = blockDim.x;
  // Warps hold whole lanes only if the width divides them.
  const bool shuffles = width < warp_size && (width & (width - 1)) == 0;
  const int warp_lanes = shuffles ? min(lanes, warp_size >> (__ffs(width) - 1)) : 1;
#pragma unroll
  for (State& state : states) {
    state = combine_in_warp(reducer, state, warp_lanes, width);
  }

  // A thread writes its slot once, as it drops out. So one barrier for each step is enough.
  const int threads = width * blockDim.y;
  State* const slot = shared_memory<State>() + threadIdx.y * width + threadIdx.x;
#pragma unroll 1
  for (int distance = warp_lanes; distance < lanes; distance *= 2) {
    const int role = threadIdx.y & (2 * distance - 1);
    if (role == distance) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        slot[i * threads] = states[i];
      }
    }
    __syncthreads();
    if (role == 0) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        states[i] = reducer.combine(states[i], slot[i * threads + distance * width]);
      }
    }
  }
}

/// Combines each `count` neighbours in the width, whose states lane 0 has. The block's first thread
/// gets the first such combination, and so on. So few warps finish them all, with all their
/// threads.
template <class R, class State, int Count>
__device__ __forceinline__ void combine_neighbours(const R& reducer, State (&states)[Count],
                                                   int count, int lane_bits) {
  const int slots = blockDim.x * (blockDim.y >> lane_bits);
  State* const table = shared_memory<State>();
  if (lane_bits > 0) {
    __syncthreads();
  }
  if (Place(lane_bits).lane == 0) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      table[i * slots + (threadIdx.y >> lane_bits) * blockDim.x + threadIdx.x] = states[i];
    }
  }
  __syncthreads();
  if (const int first = (threadIdx.y * blockDim.x + threadIdx.x) * count; first < slots) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      states[i] = table[i * slots + first];
    }
#pragma unroll 2
    for (int slot = first + 1; slot < first + count; ++slot) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        states[i] = reducer.combine(states[i], table[i * slots + slot]);
      }
    }
  }
}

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

} // namespace truefold::detail::cuda
