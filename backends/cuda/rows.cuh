// Long rows of adjacent elements: a warp, a block or several blocks to a row.
#pragma once

#include <truefold/backends/cuda/finish.cuh>
#include <truefold/backends/cuda/packs.cuh>

namespace truefold::detail::cuda {

/// Gives each output a group of lanes, each of which has the state `fold(output, place)`.
template <class R, class Out, class Fold>
__device__ __forceinline__ void
reduce_in_groups(std::int64_t outputs, int lane_bits, const R& reducer,
                 const Destination<typename R::State, Out>& destination, const Fold& fold) {
  release_finish_kernel();
  const Place place(lane_bits);
  const std::int64_t output = place.group;
  typename R::State state[] = {reducer.identity()};
  if (output < outputs) {
    state[0] = fold(output, place);
  }
  combine_lanes(reducer, state, place.lanes);
  if (place.lane == 0 && output < outputs) {
    destination.store(reducer, output, 1, 1, blockIdx.y, state);
  }
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads,
                                  bounded_blocks(max_block_threads, work_for<R, T>.min_row_blocks))
    rows_kernel(std::int64_t rows, std::int64_t length, int lane_bits,
                const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                const __grid_constant__ Destination<typename R::State, Out> destination) {
  reduce_in_groups(rows, lane_bits, reducer, destination,
                   [&](std::int64_t row, const Place& place) {
                     return fold_run(reducer, Run<T>{input.data + input.kept(row), length, row},
                                     place.lane, place.lanes, blockIdx.y, gridDim.y);
                   });
}

} // namespace truefold::detail::cuda
