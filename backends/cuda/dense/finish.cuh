// Combines the partial states that the splits of another kernel left.
#pragma once

#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/runtime/launch.cuh>
#include <truefold/backends/gpu/load/states.hpp>

namespace truefold::detail::cuda {

__device__ __forceinline__ void release_finish_kernel() {
  if (gridDim.y > 1) {
    ptx::release_next_kernel();
  }
}

template <class R, class Out>
__global__ void __launch_bounds__(max_block_threads)
    finish_kernel(const __grid_constant__ R reducer, std::int64_t outputs, int lane_bits,
                  const __grid_constant__ Destination<typename R::State, Out> from,
                  typename R::State* states) {
  const Place place(lane_bits);
  const int count = place.group < outputs ? static_cast<int>(from.splits) : 0;
  ptx::await_previous_kernel();
  typename R::State state[] = {
      fold_states(reducer, from.partials + place.group * count, count, place.lane, place.lanes)};
  combine_lanes(reducer, state, place.lanes);
  if (place.lane == 0 && count > 0 && states != nullptr) {
    states[place.group] = state[0];
  } else if (place.lane == 0 && count > 0) {
    from.results.store(reducer, place.group, state[0]);
  }
}

/// Launches a plan's kernel, whose last argument is its Destination, and then combines its splits
/// if it has several.
template <class R, class T, class Out, class Kernel, class... Arguments>
void launch_in_splits(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job,
                      Kernel kernel, const Arguments&... arguments) {
  using State = typename R::State;
  const Destination<State, Out> destination{
      plan.splits > 1 ? static_cast<State*>(workspace.partials(plan.partials_bytes)) : job.states,
      plan.splits, job.output};
  launch(workspace, plan.name, grid_of(plan), kernel, arguments..., destination);
  if (plan.splits > 1) {
    constexpr int threads = finish_threads(sizeof(State));
    const int lanes = power_of_two_down(plan.splits / 2, threads);
    const auto blocks = static_cast<unsigned>(divide_up(job.shape.outputs(), threads / lanes));
    launch_early<finish_kernel<CoreOf<R>, Out>>(
        workspace, "finish", {dim3(blocks), dim3(1, threads), threads * sizeof(State)}, job.reducer,
        job.shape.outputs(), log2_of(lanes), destination, job.states);
  }
}

} // namespace truefold::detail::cuda
