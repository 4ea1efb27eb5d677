// Two classic ways to reduce in[h, l] along h, with a block of 32 x 32 threads for every 32
// columns.
#pragma once

#include <truefold/backends/cuda/classic/whole_array.cuh>

namespace truefold::detail::cuda::classic {

/// The threads of a warp must all pass the same `column`.
template <class R, class State, class Out>
__device__ void store_column(const R& reducer, const State& own, std::int64_t column,
                             std::int64_t columns, const Output<Out>& output) {
  const State total = combine_in_warp(reducer, own, warp_size);
  if (threadIdx.x == 0 && column < columns) {
    output.store(reducer, column, total);
  }
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(warp_size* warp_size)
    transposed_columns_kernel(const __grid_constant__ R reducer,
                              const __grid_constant__ Input<T> input, std::int64_t columns,
                              const __grid_constant__ Output<Out> output) {
  // The extra column puts the entries of each column in different banks.
  __shared__ typename R::State tile[warp_size][warp_size + 1];
  const std::int64_t first_column = std::int64_t{blockIdx.x} * warp_size;

  // Past the edge a thread reads nothing, but it still fills its entry and reaches the barrier.
  const std::int64_t l = first_column + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] =
      stride_over(reducer, input, l, l < columns ? output.length : 0, threadIdx.y, warp_size);
  __syncthreads();
  store_column(reducer, tile[threadIdx.x][threadIdx.y], first_column + threadIdx.y, columns,
               output);
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(warp_size* warp_size)
    uncoalesced_columns_kernel(const __grid_constant__ R reducer,
                               const __grid_constant__ Input<T> input, std::int64_t columns,
                               const __grid_constant__ Output<Out> output) {
  const std::int64_t l = std::int64_t{blockIdx.x} * warp_size + threadIdx.y;
  const auto own =
      stride_over(reducer, input, l, l < columns ? output.length : 0, threadIdx.x, warp_size);
  store_column(reducer, own, l, columns, output);
}

} // namespace truefold::detail::cuda::classic
