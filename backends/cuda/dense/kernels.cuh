// Ranks the kernels for a dense job. Each is a struct with:
//
//   name                       for plans and profilers
//   takes_one_output           otherwise it is not compiled for a whole array
//   exists_for(traits)         a constant: whether it is compiled for a reducer and an element
//   plan(planning)             its rule and its geometry: a Plan, or none if it does not suit
//   run(workspace, plan, job)  its launch
//
// A host compiler sees all of a kernel's file but the device code and `run`.
#pragma once

#include <truefold/backends/cuda/dense/columns.cuh>
#include <truefold/backends/cuda/dense/expression.cuh>
#include <truefold/backends/cuda/dense/flat.cuh>
#include <truefold/backends/cuda/dense/periodic.cuh>
#include <truefold/backends/cuda/dense/rows.cuh>
#include <truefold/backends/cuda/dense/runs.cuh>
#include <truefold/backends/cuda/dense/shifted.cuh>
#include <truefold/backends/cuda/dense/tiles.cuh>
#include <truefold/backends/cuda/dense/tiny.cuh>

#include <string_view>

namespace truefold::detail::cuda {

template <class... Kernels> struct Ranked {};

/// For one array. The first that suits a job runs it, and the strided kernel takes what they leave.
using DenseKernels = Ranked<FlatKernel, TinyKernel, TilesKernel, RowsKernel, RunsKernel,
                            WideColumnsKernel, PeriodicKernel, ShiftedKernel, ColumnsKernel>;
/// The same for an expression, before the expression kernel.
using FlatExpressionKernels = Ranked<FlatKernel>;

template <class Kernel>
constexpr bool is_compiled(const KernelTraits& traits, bool has_one_output) {
  return traits.stored && !traits.lean && Kernel::exists_for(traits) &&
         (Kernel::takes_one_output || !has_one_output);
}

Plan make_plan(const Shape& shape, const KernelTraits& traits, const DeviceLimits& device);

/// `Whole` says that the job has one output.
template <bool Whole, class R, class T, class Out>
void reduce_dense(Workspace& workspace, const Reduction<R, T, Out>& job);

#ifdef __CUDACC__

template <class Kernel, bool Whole, class R, class T, class Out>
bool run_if_planned([[maybe_unused]] Workspace& workspace, [[maybe_unused]] const Plan& plan,
                    [[maybe_unused]] const Reduction<R, T, Out>& job) {
  if constexpr (is_compiled<Kernel>(kernel_traits<R, T>(), Whole)) {
    if (std::string_view(plan.name) == Kernel::name) {
      Kernel::run(workspace, plan, job);
      return true;
    }
  }
  return false;
}

template <bool Whole, class Last, class... Kernels, class Job>
void run_planned(Ranked<Kernels...> /*all*/, Workspace& workspace, const Plan& plan,
                 const Job& job) {
  if (!(run_if_planned<Kernels, Whole>(workspace, plan, job) || ...)) {
    Last::template run<Whole>(workspace, plan, job);
  }
}

template <bool Whole, class R, class T, class Out>
void reduce_dense(Workspace& workspace, const Reduction<R, T, Out>& job) {
  const Plan plan = make_plan(job.shape, kernel_traits_of(job), workspace.limits());
  if constexpr (kernel_traits<R, T>().is_expression()) {
    run_planned<Whole, ExpressionKernel>(FlatExpressionKernels{}, workspace, plan, job);
  } else {
    run_planned<Whole, StridedKernel>(DenseKernels{}, workspace, plan, job);
  }
}

#endif

} // namespace truefold::detail::cuda
