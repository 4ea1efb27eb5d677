// Runs a reduction with one of the classic strategies.
#pragma once

#include <truefold/backends/cuda/classic/columns.cuh>
#include <truefold/backends/cuda/classic/dividing_map.cuh>
#include <truefold/backends/cuda/dense/kernels.cuh>
#include <truefold/detail/arch/traps.hpp>
#include <truefold/detail/utility/host_memory.hpp>
#include <truefold/operators/sum.hpp>
#include <truefold/strategies.hpp>

namespace truefold::detail::cuda {
namespace classic {

template <Real T> T added_type(const SumReducer<T>&);
template <class R>
concept OnlyAdds = std::is_arithmetic_v<typename R::State> &&
                   requires(const R& reducer) { classic::added_type(reducer); };

/// A thread for each element, up to `most_blocks`. Beyond that, each thread takes several.
inline Grid grid_over(std::int64_t length, std::int64_t most_blocks) {
  const std::int64_t blocks =
      std::clamp<std::int64_t>(divide_up(length, tree_threads), 1, most_blocks);
  return {dim3(static_cast<unsigned>(blocks)), dim3(tree_threads)};
}

template <class R, class T, class Out, class Kernel>
void launch_columns(Workspace& workspace, const char* name, const Reduction<R, T, Out>& job,
                    Kernel kernel) {
  const Grid grid{dim3(checked_blocks(divide_up(job.shape.outputs(), warp_size))),
                  dim3(warp_size, warp_size)};
  launch(workspace, name, grid, kernel, job.reducer, job.input, job.shape.outputs(), job.output);
}

} // namespace classic

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::AtomicAdd /*strategy*/) {
  static_assert(
      classic::OnlyAdds<R>,
      "truefold: strategy::AtomicAdd can only add: use it with Sum, or with Mean of floats");
  auto* const total =
      static_cast<typename R::State*>(workspace.partials(sizeof(typename R::State)));
  workspace.check(cudaMemsetAsync(total, 0, sizeof(*total), workspace.stream()), "cudaMemsetAsync");
  launch(workspace, "atomic add", classic::grid_over(job.shape.length(), std::int64_t{1} << 30),
         classic::atomic_add_kernel<R, T>, job.reducer, job.input, job.shape.length(), total);
  launch(workspace, "store", Grid{}, classic::store_kernel<R, Out>, job.reducer, total, job.output);
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::BlockTrees /*strategy*/) {
  using State = typename R::State;
  workspace.check_may_block();
  const Grid grid = classic::grid_over(job.shape.length(), max_partials_bytes / sizeof(State));
  const auto partials = new_array<State>(workspace.call(), grid.blocks.x);
  const std::size_t bytes = grid.blocks.x * sizeof(State);
  auto* const on_device = static_cast<State*>(workspace.partials(bytes));
  launch(workspace, "block trees", grid, classic::block_trees_kernel<R, T>, job.reducer, job.input,
         job.shape.length(), on_device);
  workspace.copy(partials.get(), on_device, bytes);

  static_assert(std::is_pointer_v<Target<Out>>, "truefold: strategy::BlockTrees writes one output");
  Out result{};
  without_traps([&] {
    State total = job.reducer.identity();
    for (unsigned block = 0; block < grid.blocks.x; ++block) {
      total = job.reducer.combine(total, partials[block]);
    }
    result = convert<Out>(job.reducer.finalize(total, job.shape.length()));
  });
  workspace.copy(job.output.data, &result, sizeof(result));
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::OneBlock /*strategy*/) {
  launch(workspace, "one block", {dim3(1), dim3(classic::tree_threads)},
         classic::one_block_kernel<R, T, Out>, job.reducer, job.input, job.output);
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job, strategy::OneWarp /*strategy*/) {
  launch(workspace, "one warp", {dim3(1), dim3(warp_size)}, classic::one_warp_kernel<R, T, Out>,
         job.reducer, job.input, job.output);
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::OneBlockShuffle /*strategy*/) {
  launch(workspace, "one block shuffle", {dim3(1), dim3(classic::tree_threads)},
         classic::one_block_shuffle_kernel<R, T, Out>, job.reducer, job.input, job.output);
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::TransposedColumns /*strategy*/) {
  classic::launch_columns(workspace, "transposed columns", job,
                          classic::transposed_columns_kernel<R, T, Out>);
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::UncoalescedColumns /*strategy*/) {
  classic::launch_columns(workspace, "uncoalesced columns", job,
                          classic::uncoalesced_columns_kernel<R, T, Out>);
}

/// The strided kernel reads one array alone.
template <class R, class T, class Out>
  requires(kernel_traits<R, T>().is_expression())
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::PlainDivision /*strategy*/) {
  reduce_dense<false>(workspace, job);
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::PlainDivision /*strategy*/) {
  using classic::DividingMap;
  const KernelTraits traits = kernel_traits_of(job);
  const Planning planning{job.shape, traits, workspace.limits()};
  constexpr int loads = work_for<R, T>.strided_loads;
  Plan plan = planning.spread(planning.share(1, loads), planning.width_for(1));
  plan.name = StridedKernel::name;
  const Input<T, DividingMap> input{job.input.data, DividingMap(job.shape.kept),
                                    DividingMap(job.shape.reduced)};
  launch_columns(workspace, plan, job, DirectLoads<1, loads, false>{}, input);
}

} // namespace truefold::detail::cuda
