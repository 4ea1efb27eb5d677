// Long rows of adjacent elements: a warp, a block or several blocks to a row.
#pragma once

#include <truefold/backends/cuda/finish.cuh>
#include <truefold/backends/cuda/packs.cuh>

namespace truefold::detail::cuda {

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, work_for<R, T>.min_row_blocks)
    rows_kernel(std::int64_t rows, std::int64_t length, int lane_bits,
                const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                const __grid_constant__ Destination<typename R::State, Out> destination) {
  release_finish_kernel();
  const Place place(lane_bits);
  const std::int64_t row = place.group;
  typename R::State state[] = {reducer.identity()};
  if (row < rows) {
    state[0] = fold_run(reducer, Run<T>{input.data + input.kept(row), length, row}, place.lane,
                        place.lanes, blockIdx.y, gridDim.y);
  }
  combine_lanes(reducer, state, place.lanes);
  if (place.lane == 0 && row < rows) {
    destination.store(reducer, row, 1, 1, blockIdx.y, state);
  }
}

} // namespace truefold::detail::cuda
