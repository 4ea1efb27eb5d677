// Runs an operator that holds exact ones. The ordinary kernels make a first pass with estimates,
// and the kernels here then redo what is in doubt, one exact operator and one part at a time.
#pragma once

#include <truefold/backends/cuda/dense/kernels.cuh>
#include <truefold/backends/cuda/exact/estimate.hpp>
#include <truefold/backends/cuda/exact/float_bins.cuh>
#include <truefold/backends/cuda/exact/per_block.cuh>
#include <truefold/backends/cuda/exact/per_thread.cuh>

namespace truefold::detail::cuda {

/// The first that suits a job runs it.
inline ExactPlan make_exact_plan(const ExactPlanning& planning) {
  std::optional<ExactPlan> plan = FloatBinsKernel::plan(planning);
  plan = plan ? plan : PerThreadKernel::plan(planning);
  return plan ? *plan : PerBlockKernel::plan(planning);
}

/// The plan of an exact sum that skips the first pass, if this one does. R is its `Reducer`.
template <template <class> class Reducer, class Form>
std::optional<ExactPlan> one_pass_plan([[maybe_unused]] const Form& job,
                                       [[maybe_unused]] const DeviceLimits& device) {
  using R = decltype(job.reducer);
  using T = typename decltype(job.input)::Value;
  if constexpr (SumsPlainly<R, T, Reducer> && requires { job.shape; }) {
    if (suits_one_pass(job.shape, kernel_traits_of(job), device)) {
      return make_exact_plan({job.shape, kernel_traits_of(job), device, R::Format::words, false,
                              std::is_same_v<T, float>});
    }
  }
  return {};
}

#ifdef __CUDACC__

/// `shared` is the job's kernel form, by BlockAdder.
template <class Job, class R, class T, class Out>
void launch_second_pass(Workspace& workspace, [[maybe_unused]] const Job& job,
                        const Reduction<R, T, Out>& shared, int part, Doubts* doubts) {
  constexpr bool has_bins = SumsPlainly<R, T, BlockAdder> && std::is_same_v<T, float>;
  const ExactPlan plan =
      make_exact_plan({shared.shape, kernel_traits_of(shared), workspace.limits(), R::Format::words,
                       doubts != nullptr, has_bins});
  const PartResultsOf<R, Out> results{shared.output, part, doubts};
  if constexpr (has_bins) {
    if (std::string_view(plan.name) == FloatBinsKernel::name) {
      return FloatBinsKernel::run(workspace, plan, shared.input.data, results);
    }
  }
  if constexpr (R::outcome != Outcome::unrounded) {
    if (std::string_view(plan.name) == PerThreadKernel::name) {
      return PerThreadKernel::run(workspace, plan, job, results);
    }
  }
  PerBlockKernel::run(workspace, plan, shared, results);
}

/// For a job of one exact operator. Null `doubts` mean that there was no first pass.
template <class Job> void run_second_pass(Workspace& workspace, const Job& job, Doubts* doubts) {
  const auto shared = kernel_form_by<BlockAdder>(job);
  if constexpr (ExactReducer<decltype(shared.reducer)>) {
    for (int part = 0; part < decltype(shared.reducer)::parts; ++part) {
      launch_second_pass(workspace, job, shared, part, doubts != nullptr ? doubts + part : nullptr);
    }
  }
}

/// `run_inexact(job)` runs the ordinary kernels.
template <class In, class Op, class Out, class Cut, class RunInexact>
void reduce_exactly(Workspace& workspace, const Job<In, Op, Out, Cut>& job,
                    const RunInexact& run_inexact) {
  constexpr std::size_t doubt_bytes = exact_count<Op> * ByEstimate::doubts_each * sizeof(Doubts);
  static_assert(doubt_bytes <= max_flag_bytes, "truefold: too many exact operators in one call");
  Doubts* doubts = nullptr;
  if (!one_pass_plan<BlockAdder>(kernel_form_by<BlockAdder>(job), workspace.limits())) {
    doubts = static_cast<Doubts*>(workspace.flags(doubt_bytes));
    run_inexact(job.with(estimating(job.op, doubts), job.results));
  }
  for_each_exact(job.op, job.results, [&](const auto& exact, const auto& its_results) {
    run_second_pass(workspace, job.with(exact, its_results), doubts);
    doubts += doubts != nullptr ? ByEstimate::doubts_each : 0;
  });
}

/// For a job of one exact operator, whose states are its sums.
template <class Job, class Sums>
void sum_unrounded(Workspace& workspace, const Job& job, Sums* sums) {
  const auto unrounded = replace_exact(job.op, []<class Exact>(const Exact& /*op*/) {
    constexpr bool is_mean = outcome_of<Exact> == Outcome::mean;
    return Exactly<is_mean ? Outcome::unrounded_mean : Outcome::unrounded, By<BlockAdder>>{};
  });
  run_second_pass(workspace, job.with(unrounded, Results<Sums>{sums, IndexMap(1)}), nullptr);
}

#endif

} // namespace truefold::detail::cuda
