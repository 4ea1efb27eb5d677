// Long rows of adjacent elements: a warp, a block or several blocks to a row.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/dense/finish.cuh>
#include <truefold/backends/gpu/load/packs.hpp>
#endif

namespace truefold::detail::cuda {

struct RowsKernel {
  static constexpr const char* name = "rows";
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& traits) { return !traits.ordered; }

  static constexpr int min_blocks(const KernelTraits& traits) {
    return traits.state_bytes <= max_small_state_bytes ? 3 : thread_work(traits).min_blocks;
  }

  static std::optional<Plan> plan(const Planning& p) {
    if (!p.shape.contiguous_rows() || p.is_short()) {
      return {};
    }
    ThreadShare share = p.packed_row_share();
    share.min_blocks = min_blocks(p.traits);
    return p.spread(share, 1);
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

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

template <class R, class T>
inline constexpr int min_row_blocks = RowsKernel::min_blocks(kernel_traits<R, T>());

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads,
                                  bounded_blocks(max_block_threads, min_row_blocks<R, T>))
    rows_kernel(std::int64_t rows, std::int64_t length, int lane_bits,
                const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                const __grid_constant__ Destination<typename R::State, Out> destination) {
  reduce_in_groups(rows, lane_bits, reducer, destination,
                   [&](std::int64_t row, const Place& place) {
                     return fold_run(reducer, Run<T>{input.data + input.kept(row), length, row},
                                     place.lane, place.lanes, blockIdx.y, gridDim.y);
                   });
}

template <class R, class T, class Out>
void RowsKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  launch_in_splits(workspace, plan, job, rows_kernel<R, T, Out>, job.shape.outputs(),
                   job.shape.length(), log2_of(plan.lanes), job.input, job.reducer);
}

#endif

} // namespace truefold::detail::cuda
