// From a plan to running kernels.
#pragma once

#include <truefold/backends/cuda/columns.cuh>
#include <truefold/backends/cuda/flat.cuh>
#include <truefold/backends/cuda/kernel_work.hpp>
#include <truefold/backends/cuda/periodic.cuh>
#include <truefold/backends/cuda/rows.cuh>
#include <truefold/backends/cuda/runs.cuh>
#include <truefold/backends/cuda/shifted.cuh>
#include <truefold/backends/cuda/tiles.cuh>
#include <truefold/backends/cuda/tiny.cuh>
#include <truefold/backends/cuda/workspace.hpp>
#include <truefold/strategies.hpp>

namespace truefold::detail::cuda {

/// `name` is what a profiler shows.
template <class... Parameters>
void launch(const Workspace& workspace, const char* name, const Grid& grid,
            void (*kernel)(Parameters...), const std::type_identity_t<Parameters>&... arguments) {
  void* pointers[] = {const_cast<void*>(static_cast<const void*>(&arguments))...};
  workspace.launch(name, grid, reinterpret_cast<const void*>(kernel), pointers);
}

template <class Work>
__global__ void each_index_kernel(std::int64_t count, const __grid_constant__ Work work) {
  if (const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
      index < count) {
    work(index);
  }
}

template <class Work>
void for_each_index(const Workspace& workspace, std::int64_t count, const Work& work) {
  launch(workspace, "each index",
         {dim3(checked_blocks(divide_up(count, block_threads))), dim3(block_threads)},
         each_index_kernel<Work>, count, work);
}

inline Grid grid_of(const Plan& plan) {
  return {dim3(checked_blocks(plan.blocks), plan.splits),
          dim3(plan.width, plan.lanes * plan.groups), static_cast<std::size_t>(plan.shared_bytes)};
}

inline int log2_of(int power_of_two) {
  return std::countr_zero(static_cast<unsigned>(power_of_two));
}

inline Shares shares_of(const Plan& plan, const Shape& shape) {
  const int lanes = plan.lanes * plan.splits;
  return {shape.outputs(), shape.length() / lanes, static_cast<int>(shape.length() % lanes),
          log2_of(plan.lanes)};
}

inline Tiling tiling_of(const Plan& plan, const Shape& shape, int element_bytes) {
  constexpr int bank_row_bits = 7;
  const auto length = static_cast<int>(shape.length());
  const auto inner = static_cast<int>(shape.inner());
  const int slab_alignment_bits = log2_of(length * inner * element_bytes);
  const int tile_outputs = plan.slabs_per_tile * inner;
  return {shape.outputs() * length,
          tile_outputs * length,
          tile_outputs,
          static_cast<int>(shape.outputs() - (plan.blocks - 1) * tile_outputs),
          length,
          inner,
          log2_of(plan.lanes),
          std::max(bank_row_bits - slab_alignment_bits, 0),
          inner > 1 ? Divisor(inner) : Divisor{}};
}

template <class T> const T* end_of(const Shape& shape, const T* data) {
  return data + (shape.kept.reach() + shape.reduced.reach() + 1);
}

template <class T> Runs<T> runs_of(const Shape& shape, const Footprint& footprint, const T* data) {
  const auto run_packs = static_cast<int>(packs_per_run(shape, footprint));
  const Dims starts = shape.reduced.slower();
  return {shape.outputs(),
          static_cast<int>(starts.size) * run_packs,
          run_packs,
          run_packs > 1 ? Divisor(run_packs) : Divisor{},
          static_cast<int>(shape.reduced.fastest().extent),
          IndexMap(starts),
          data,
          end_of(shape, data)};
}

template <class T> Slabs<T> slabs_of(const Shape& shape, const ThreadWork& work, const T* data) {
  const std::int64_t slab_packs = divide_up(shape.inner(), work.wide_columns);
  return {threads_across(Kernel::shifted, shape, work),
          slab_packs,
          Divisor(slab_packs),
          shape.inner(),
          data,
          end_of(shape, data)};
}

inline TinySteps steps_of(const Shape& shape) {
  TinySteps steps{static_cast<int>(shape.length())};
  IndexMap(shape.reduced).offsets(0, 1, steps.offsets);
  return steps;
}

inline Periods periods_of(const Plan& plan, const Shape& shape, int pack_width) {
  const auto columns = static_cast<int>(shape.inner());
  const int block_rows = plan.width * pack_width / columns;
  return {shape.length() * columns, columns, Divisor(columns), block_rows,
          block_rows * plan.splits};
}

/// Only code compiled for Hopper or later waits for the kernel in front, whatever card runs it.
template <auto Kernel> bool can_overlap(const Workspace& workspace) {
  static const bool can = [&] {
    cudaFuncAttributes attributes{};
    workspace.check(cudaFuncGetAttributes(&attributes, Kernel), "cudaFuncGetAttributes");
    return attributes.ptxVersion >= 90;
  }();
  return can;
}

/// Runs `first_pass(destination)`, then combines its splits if it has several.
template <class R, class T, class Out, class FirstPass>
void launch_in_splits(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job,
                      const FirstPass& first_pass) {
  using State = typename R::State;
  Destination<State, Out> destination{nullptr, plan.splits, job.output};
  if (plan.splits == 1) {
    return first_pass(destination);
  }
  destination.partials = static_cast<State*>(workspace.partials(plan.partials_bytes));
  first_pass(destination);
  using Core = CoreOf<R>;
  constexpr int threads = finish_threads(sizeof(State));
  const std::int64_t blocks = divide_up(job.shape.outputs(), threads / plan.finish_lanes);
  const Grid grid{dim3(static_cast<unsigned>(blocks)), dim3(1, threads), threads * sizeof(State),
                  can_overlap<finish_kernel<Core, Out>>(workspace)};
  launch(workspace, "finish", grid, finish_kernel<Core, Out>, job.reducer, job.shape.outputs(),
         log2_of(plan.finish_lanes), destination);
}

template <int Columns, int Loads, bool Wide, class R, class T, class Out, class Map>
void launch_columns(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job,
                    const Input<T, Map>& input) {
  launch_in_splits(workspace, plan, job, [&](const auto& destination) {
    launch(workspace, name_of(plan.kernel), grid_of(plan),
           columns_kernel<Columns, Loads, Wide, R, T, Map, Out>, shares_of(plan, job.shape), input,
           job.reducer, destination);
  });
}

/// Only the kernels that a plan can choose for this reducer and element are compiled.
template <class R, class T, class Out>
void launch_plan(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  constexpr ThreadWork work = work_for<R, T>;
  constexpr bool interleaves = Stored<T> && !Ordered<R>;
  const Shape& shape = job.shape;
  if constexpr (interleaves) {
    if (plan.kernel == Kernel::flat) {
      const Grid grid{dim3(plan.splits), dim3(plan.lanes),
                      static_cast<std::size_t>(plan.shared_bytes)};
      return launch(workspace, "flat", grid, flat_kernel<R, T, Out>, job.input.data, shape.length(),
                    job.output.target(0),
                    plan.splits > 1 ? workspace.mail(plan.mail_bytes) : nullptr, job.reducer);
    }
    if (plan.kernel == Kernel::rows) {
      return launch_in_splits(workspace, plan, job, [&](const auto& destination) {
        launch(workspace, "rows", grid_of(plan), rows_kernel<R, T, Out>, shape.outputs(),
               shape.length(), log2_of(plan.lanes), job.input, job.reducer, destination);
      });
    }
  }
  if constexpr (interleaves && footprint_for<R, T>().packs) {
    if (plan.kernel == Kernel::tiles) {
      return launch(workspace, "tiles", grid_of(plan), tiles_kernel<R, T, Out>, job.input.data,
                    tiling_of(plan, shape, sizeof(T)), job.reducer, job.output);
    }
  }
  if constexpr (interleaves && has_runs_kernel(footprint_for<R, T>())) {
    if (plan.kernel == Kernel::runs) {
      return launch_in_splits(workspace, plan, job, [&](const auto& destination) {
        launch(workspace, "runs", grid_of(plan), runs_kernel<R, T, Out>,
               runs_of(shape, footprint_of(job), job.input.data), log2_of(plan.lanes), job.input,
               job.reducer, destination);
      });
    }
  }
  if constexpr (has_periodic_kernel(footprint_for<R, T>())) {
    if (plan.kernel == Kernel::periodic) {
      return launch_in_splits(workspace, plan, job, [&](const auto& destination) {
        launch(workspace, "periodic", grid_of(plan), periodic_kernel<R, T, Out>,
               periods_of(plan, shape, work.wide_columns), job.input, job.reducer, destination);
      });
    }
  }
  if constexpr (has_shifted_kernel(footprint_for<R, T>())) {
    if (plan.kernel == Kernel::shifted) {
      return launch_in_splits(workspace, plan, job, [&](const auto& destination) {
        launch(workspace, "shifted", grid_of(plan), shifted_kernel<R, T, Out>,
               shares_of(plan, shape), slabs_of(shape, work, job.input.data), job.input,
               job.reducer, destination);
      });
    }
  }
  if constexpr (work.wide_columns > 1) {
    if (plan.kernel == Kernel::wide_columns) {
      return launch_columns<work.wide_columns, work.wide_column_loads, true>(workspace, plan, job,
                                                                             job.input);
    }
  }
  if constexpr (Stored<T>) {
    if (plan.kernel == Kernel::tiny) {
      return launch(workspace, "tiny", grid_of(plan), tiny_kernel<R, T, Out>, shape.outputs(),
                    steps_of(shape), job.input, job.reducer, job.output);
    }
    if (plan.kernel == Kernel::columns) {
      return launch_columns<work.columns, work.column_loads, false>(workspace, plan, job,
                                                                    job.input);
    }
  }
  launch_columns<1, work.strided_loads, false>(workspace, plan, job, job.input);
}

template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job,
            strategy::Automatic /*strategy*/) {
  launch_plan(workspace, make_plan(job.shape, footprint_of(job), workspace.limits()), job);
}

} // namespace truefold::detail::cuda
