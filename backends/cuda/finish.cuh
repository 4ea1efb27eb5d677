// Combines the partial states that the splits of another kernel left.
#pragma once

#include <truefold/backends/cuda/lanes.cuh>

namespace truefold::detail::cuda {

/// Lets the next kernel be scheduled while this one runs, on cards that can do that.
__device__ __forceinline__ void release_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// What that next kernel must do before it reads this one's results.
__device__ __forceinline__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ __forceinline__ void release_finish_kernel() {
  if (gridDim.y > 1) {
    release_next_kernel();
  }
}

/// One lane's share of `count` states.
template <class R, class State>
__device__ __forceinline__ State fold_states(const R& reducer, const State* states, int count,
                                             int lane, int lanes) {
  constexpr int loads = sizeof(State) <= 16 ? 4 : 1;
  State total = reducer.identity();
  if constexpr (Ordered<R>) {
    const int stretch = (count + lanes - 1) / lanes;
    states += lane * stretch;
    count = min(stretch, count - lane * stretch);
    lane = 0;
    lanes = 1;
  }
#pragma unroll 1
  for (int first = lane; first < count; first += loads * lanes) {
    State loaded[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      loaded[i] = first + i * lanes < count ? states[first + i * lanes] : reducer.identity();
    }
#pragma unroll
    for (const State& state : loaded) {
      total = reducer.combine(total, state);
    }
  }
  return total;
}

template <class R, class Out>
__global__ void __launch_bounds__(max_block_threads)
    finish_kernel(const __grid_constant__ R reducer, std::int64_t outputs, int lane_bits,
                  const __grid_constant__ Destination<typename R::State, Out> from) {
  const Place place(lane_bits);
  const int count = place.group < outputs ? static_cast<int>(from.splits) : 0;
  await_previous_kernel();
  typename R::State state[] = {
      fold_states(reducer, from.partials + place.group * count, count, place.lane, place.lanes)};
  combine_lanes(reducer, state, place.lanes);
  if (place.lane == 0 && count > 0) {
    from.results.store(reducer, place.group, state[0]);
  }
}

} // namespace truefold::detail::cuda
