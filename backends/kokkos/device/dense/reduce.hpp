// Runs a dense job on a Kokkos device: one kernel, and another if teams share outputs.
#pragma once

#include <truefold/backends/kokkos/device/dense/plan.hpp>
#include <truefold/backends/kokkos/device/dense/short.hpp>
#include <truefold/backends/kokkos/device/dense/walks.hpp>
#include <truefold/backends/kokkos/device/runtime/scratch.hpp>

namespace truefold::detail::kokkos {

template <bool Whole, int Columns, class Exec, class R, class T, class Out>
void launch_expression(const Device<Exec>& device, const DevicePlan& plan,
                       const Reduction<R, T, Out>& job,
                       const Destination<typename R::State, Out>& destination) {
  constexpr gpu::ExpressionWork work = gpu::expression_work(kernel_traits<R, T>());
  if constexpr (!Whole && Columns < work.most_columns) {
    if (plan.outputs.size > Columns) {
      return launch_expression<Whole, 2 * Columns>(device, plan, job, destination);
    }
  }
  const auto batches = gpu::expression_walk<Columns, work.members / Columns>(plan, job);
  launch_walk<work.min_blocks>(
      device.call, device.exec, plan,
      ExpressionWalk<std::remove_const_t<decltype(batches)>>{batches, plan.chain},
      core_of(job.reducer), destination);
}

template <bool Whole, class Exec, class R, class T, class Out>
void launch_planned(const Device<Exec>& device, const DevicePlan& plan,
                    const Reduction<R, T, Out>& job,
                    const Destination<typename R::State, Out>& destination) {
  constexpr gpu::ThreadWork work = gpu::work_for<R, T>;
  const std::int64_t outputs = job.shape.outputs();
  const std::int64_t length = job.shape.length();
  if constexpr (has_rows(kernel_traits<R, T>())) {
    if (plan.kernel == DenseKernel::rows) {
      const RowsWalk<T> walk{{outputs}, length, job.input.data, job.input.kept};
      return launch_walk<work.min_blocks>(device.call, device.exec, plan, walk, job.reducer,
                                          destination);
    }
  }
  if constexpr (!Whole && has_wide_columns(kernel_traits<R, T>())) {
    if (plan.kernel == DenseKernel::wide_columns) {
      const int shares = plan.lanes * plan.splits;
      const WideColumnsWalk<T, work.wide_columns, work.wide_column_loads> walk{
          {outputs}, job.input, length / shares, static_cast<int>(length % shares)};
      return launch_walk<work.min_blocks>(device.call, device.exec, plan, walk, job.reducer,
                                          destination);
    }
  }
  launch_expression<Whole, 1>(device, plan, job, destination);
}

/// `Whole` says that the job has one output.
template <bool Whole, class Exec, class R, class T, class Out>
void reduce_dense(const Device<Exec>& device, const Reduction<R, T, Out>& job) {
  using State = typename R::State;
  static_assert(gpu::max_partials_bytes <= DeviceScratch<Exec>::partials_bytes);
  const gpu::DeviceLimits limits = limits_of(device.exec);
  const DevicePlan plan = make_plan(job.shape, kernel_traits_of(job), limits);
  if constexpr (!Whole && has_tiny(kernel_traits<R, T>())) {
    if (plan.kernel == DenseKernel::tiny) {
      return launch_tiny(device.call, device.exec, plan, job);
    }
  }
  if constexpr (!Whole && has_tiles(kernel_traits<R, T>())) {
    if (plan.kernel == DenseKernel::tiles) {
      return launch_tiles(device.call, device.exec, plan, job);
    }
  }
  auto* const partials = static_cast<State*>(device.scratch.partials());
  const Destination<State, Out> last{job.states, 1, job.output};
  launch_planned<Whole>(device, plan, job,
                        plan.splits > 1 ? Destination<State, Out>{partials, plan.splits, job.output}
                                        : last);
  if (plan.splits > 1) {
    const std::int64_t outputs = job.shape.outputs();
    launch_walk<1>(device.call, device.exec,
                   finishing_plan(outputs, plan.splits, sizeof(State), limits),
                   StatesWalk<State>{{outputs}, partials, plan.splits}, core_of(job.reducer), last);
  }
}

} // namespace truefold::detail::kokkos
