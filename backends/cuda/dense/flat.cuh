// One result from adjacent elements, in one launch.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/block/partials.cuh>
#include <truefold/backends/cuda/runtime/launch.cuh>
#include <truefold/backends/gpu/load/packs.hpp>
#endif

namespace truefold::detail::cuda {

struct FlatKernel {
  static constexpr const char* name = "flat";
  static constexpr bool takes_one_output = true;
  static constexpr bool exists_for(const KernelTraits& traits) { return !traits.ordered; }

  /// A small array is bound by latency. It gets one batch for each thread, in the smallest blocks
  /// whose partials the last block can collect in one round. A large one gets one wave of blocks.
  static std::optional<Plan> plan(const Planning& p) {
    if (!p.is_flat()) {
      return {};
    }
    const int state_bytes = p.traits.state_bytes;
    const std::int64_t batches =
        divide_up(p.shape.length(), std::int64_t{p.work.pack_width} * p.work.pack_loads);
    Plan plan{.lanes = batches <= block_threads ? block_threads : max_block_threads,
              .groups = 1,
              .splits = 1,
              .blocks = 1,
              .shared_bytes = max_block_warps * state_bytes};
    if (batches > max_block_threads) {
      plan.lanes = 2 * warp_size;
      while (plan.lanes < max_block_threads &&
             batches > std::int64_t{partials_at_once(state_bytes)} * plan.lanes * plan.lanes) {
        plan.lanes *= 2;
      }
      const std::int64_t resident =
          p.resident_blocks(p.work.min_blocks, plan.lanes, plan.shared_bytes);
      const std::int64_t accurate = divide_up(batches, std::int64_t{plan.lanes} * max_chain);
      const auto room =
          static_cast<std::int64_t>(max_block_partials_bytes / block_partial_bytes(state_bytes));
      plan.splits = static_cast<int>(std::min(
          {divide_up(batches, plan.lanes), resident * divide_up(accurate, resident), room}));
    }
    plan.chain = divide_up(batches, std::int64_t{plan.lanes} * plan.splits);
    plan.block_partials_bytes = (plan.splits - 1) * block_partial_bytes(state_bytes);
    return plan;
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

/// Each block reduces a share, and the last one collects the shares, always in the same order.
/// It alone waits, and only for blocks that are dispatched before it.
template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, work_for<R, T>.min_blocks)
    flat_kernel(const T* data, std::int64_t length, Target<Out> result,
                typename R::State* whole_state, std::uint64_t* block_partials,
                const __grid_constant__ R reducer) {
  using State = typename R::State;
  const int blocks = gridDim.x;
  // For an exact operator's second pass.
  ptx::release_next_kernel();
  State state =
      fold_run(reducer, Run<T>{data, length}, threadIdx.x, blockDim.x, blockIdx.x, blocks);

  if (blockIdx.x + 1 == blocks) {
    collect_partials(reducer, state, block_partials, blocks - 1);
  }
  state = combine_block(reducer, state, shared_memory<State>());
  if (threadIdx.x == 0 && blockIdx.x + 1 < blocks) {
    BlockPartial<State>(state).post(block_partials, blockIdx.x);
  } else if (threadIdx.x == 0 && whole_state != nullptr) {
    *whole_state = state;
  } else if (threadIdx.x == 0) {
    put(result, reducer.finalize(state, length));
  }
}

template <class R, class T, class Out>
void FlatKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  launch(
      workspace, name,
      {dim3(plan.splits), dim3(plan.lanes), static_cast<std::size_t>(plan.shared_bytes)},
      flat_kernel<R, T, Out>, job.input.data, job.shape.length(), job.output.target(0), job.states,
      plan.splits > 1 ? workspace.block_partials(plan.block_partials_bytes) : nullptr, job.reducer);
}

#endif

} // namespace truefold::detail::cuda
