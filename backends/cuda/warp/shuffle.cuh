// Shuffles, by which a warp's threads combine their states. They join neighbours first, with the
// lower lane on the left.
#pragma once

#include <cstring>
#include <cuda_runtime.h>
#include <truefold/backends/cuda/plan/plan.hpp>

namespace truefold::detail::cuda {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "truefold: the CUDA kernels need compute capability 7.0 or later"
#endif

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

} // namespace truefold::detail::cuda
