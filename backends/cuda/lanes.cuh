// The two steps from which every kernel combines its threads' states: shuffles inside a warp, and
// shared memory between warps. Both join neighbours first, lower lane on the left.
#pragma once

#include <truefold/backends/cuda/thread_work.hpp>
#include <truefold/detail/element.hpp>
#include <truefold/detail/reduction.hpp>

#include <cuda_runtime.h>

#include <cstring>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "truefold: the CUDA kernels need compute capability 7.0 or later"
#endif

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

/// -1 for zero.
__device__ __forceinline__ int highest_bit(unsigned bits) { return 31 - __clz(bits); }

/// Passes a value of any type through `shuffle`, a word at a time. All 32 threads must call this.
template <class Value, class Shuffle>
__device__ __forceinline__ Value shuffle_words(const Value& value, const Shuffle& shuffle) {
  unsigned words[(sizeof(Value) + 3) / 4] = {};
  std::memcpy(words, &value, sizeof(Value));
#pragma unroll
  for (unsigned& word : words) {
    word = shuffle(word);
  }
  Value result = value;
  std::memcpy(static_cast<void*>(&result), words, sizeof(Value));
  return result;
}

/// The value of the thread `distance` places later in the warp.
template <class Value>
__device__ __forceinline__ Value shuffle_down(const Value& value, int distance) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_down_sync(~0U, word, distance); });
}
template <class Value>
__device__ __forceinline__ Value shuffle_up(const Value& value, int distance) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_up_sync(~0U, word, distance); });
}
template <class Value> __device__ __forceinline__ Value shuffle_from(const Value& value, int lane) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_sync(~0U, word, lane); });
}

/// Combines each run of `lanes` threads, `width` places apart in one warp, into its first.
template <class R, class State>
__device__ __forceinline__ State combine_in_warp(const R& reducer, State state, int lanes,
                                                 int width = 1) {
#pragma unroll 1
  for (int distance = width; distance < lanes * width; distance *= 2) {
    state = reducer.combine(state, shuffle_down(state, distance));
  }
  return state;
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

} // namespace truefold::detail::cuda
