// Expressions in several arrays, or in indices, of any layouts. A thread's batch is a small grid:
// a few outputs along one kept loop, by a few elements along one reduced loop. Its members are
// then evenly spaced in every array, so each address costs one instruction. An array that is
// broadcast along either loop comes from the multiprocessor's own cache.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>
#include <truefold/backends/gpu/plan/expression_plan.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/dense/finish.cuh>
#include <truefold/backends/gpu/load/expression_walk.hpp>
#endif

namespace truefold::detail::cuda {

/// It takes any such job.
struct ExpressionKernel {
  static constexpr const char* name = "expression";

  static Plan plan(const Planning& p) { return plan_expression(p); }

  /// `Whole` says that the job has one output.
  template <bool Whole, class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

/// A block's width is `abreast` batches of outputs, by `sharers` threads for each.
struct ExpressionShares {
  int abreast;
  int sharers;
  /// Unused when `sharers` is 1.
  Divisor by_sharers;
  int lane_bits;
  /// The batches of each lane, for an ordered reducer.
  std::int64_t stretch;
};

template <int MinBlocks, class Walk, class R, class Out>
__global__ void __launch_bounds__(max_block_threads, MinBlocks)
    expression_kernel(const __grid_constant__ ExpressionShares shares,
                      const __grid_constant__ Walk walk, const __grid_constant__ R reducer,
                      const __grid_constant__ Destination<typename R::State, Out> destination) {
  release_finish_kernel();
  const Place place(shares.lane_bits);
  const int sharers = shares.sharers;
  const int across = sharers > 1 ? shares.by_sharers.divide(threadIdx.x) : threadIdx.x;
  std::int64_t own = place.group * shares.abreast + across;

  typename R::State states[Walk::columns];
#pragma unroll
  for (auto& state : states) {
    state = reducer.identity();
  }
  if (const auto outputs = walk.kept(own); own < walk.kept.batches && outputs.count > 0) {
    const int lane = (blockIdx.y * place.lanes + place.lane - across) * sharers + threadIdx.x;
    if constexpr (Ordered<R>) {
      walk.take(reducer, states, outputs, lane * shares.stretch, 1,
                min((lane + 1) * shares.stretch, walk.reduced.batches));
    } else {
      walk.take(reducer, states, outputs, lane, gridDim.y * place.lanes * sharers,
                walk.reduced.batches);
    }
  }

  if (place.lanes > 1) {
    combine_lanes(reducer, states, place.lanes);
  }
  bool stores = place.lane == 0;
  if (sharers > 1) {
    combine_neighbours(reducer, states, sharers, shares.lane_bits);
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    const int finishers = shares.abreast * (blockDim.y >> shares.lane_bits);
    stores = thread < finishers;
    own = std::int64_t{blockIdx.x} * finishers + thread;
  }
  if (stores && own < walk.kept.batches) {
    const auto outputs = walk.kept(own);
#pragma unroll
    for (int column = 0; column < Walk::columns; ++column) {
      const typename R::State state[] = {states[column]};
      destination.store(reducer, outputs.offsets[Walk::Map::number] + column * walk.kept.step, 1,
                        outputs.count - column, blockIdx.y, state);
    }
  }
}

template <bool Whole, int Columns, class R, class T, class Out>
void launch_expression(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  constexpr KernelTraits traits = kernel_traits<R, T>();
  constexpr ExpressionWork work = expression_work(traits);
  if constexpr (!Whole && Columns < work.most_columns) {
    if (plan.outputs.size > Columns) {
      return launch_expression<Whole, 2 * Columns>(workspace, plan, job);
    }
  }
  auto walk = expression_walk<Columns, work.members / Columns>(plan, job);
  const ExpressionShares shares{plan.width / plan.sharers, plan.sharers,
                                plan.sharers > 1 ? Divisor(plan.sharers) : Divisor{},
                                log2_of(plan.lanes), plan.chain};
  launch_in_splits(workspace, plan, job,
                   expression_kernel<work.min_blocks, decltype(walk), CoreOf<R>, Out>, shares, walk,
                   job.reducer);
}

template <bool Whole, class R, class T, class Out>
void ExpressionKernel::run(Workspace& workspace, const Plan& plan,
                           const Reduction<R, T, Out>& job) {
  launch_expression<Whole, 1>(workspace, plan, job);
}

#endif

} // namespace truefold::detail::cuda
