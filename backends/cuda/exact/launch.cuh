// Runs an operator that holds exact ones. The ordinary kernels make a first pass with estimates,
// and the ledger kernels then redo what is in doubt, one exact operator and one part at a time.
#pragma once

#include <truefold/backends/cuda/exact/float_bins.cuh>
#include <truefold/backends/cuda/exact/float_levels.cuh>
#include <truefold/backends/cuda/exact/ragged.cuh>
#include <truefold/backends/cuda/ragged/launch.cuh>

namespace truefold::detail::cuda {

/// A kernel of the second pass may start early, since it waits by itself.
template <auto Kernel, class... Arguments>
void launch_second(const Workspace& workspace, const char* name, Grid grid,
                   const Arguments&... arguments) {
  grid.overlaps = can_overlap<Kernel>(workspace);
  launch(workspace, name, grid, Kernel, arguments...);
}

inline Grid grid_of(const LedgerPlan& plan) {
  return {dim3(plan.blocks, plan.splits), dim3(plan.threads),
          static_cast<std::size_t>(plan.shared_bytes)};
}

template <class Format> WideSum<Format>* records_for(Workspace& workspace, const LedgerPlan& plan) {
  return reinterpret_cast<WideSum<Format>*>(
      plan.record_bytes > 0 ? workspace.mail(plan.record_bytes) : nullptr);
}

template <class R> R for_part(R reducer, int part) {
  reducer.part = part;
  return reducer;
}

template <class R>
concept GivesUnrounded = (R::outcome == Outcome::unrounded);

/// Makes one exact operator's job for any of the reducers.
template <class Op, class Out, class MakeJob> struct JobsOf {
  const Op& op;
  const Results<Out>& results;
  const MakeJob& make_job;

  template <template <class> class Reducer> auto with() const {
    return make_job(with_reducer<Reducer>(op), results);
  }
};

template <class Jobs, class R, class T, class Out>
void launch_ledgers(Workspace& workspace, [[maybe_unused]] const Jobs& jobs,
                    const Reduction<R, T, Out>& shared, int part, Doubts* doubts) {
  using Results = PartResultsOf<R, Out>;
  constexpr bool has_bins = SumsPlainly<R, T, SharedDepositor> && std::is_same_v<T, float>;
  const LedgerPlan plan =
      make_ledger_plan(shared.shape, footprint_of(shared),
                       {R::Format::words, doubts != nullptr, has_bins}, workspace.limits());
  const Results results{shared.output, part, doubts};
  auto* const records = records_for<typename R::Format>(workspace, plan);
  if constexpr (has_bins) {
    if (plan.kernel == LedgerKernel::float_bins) {
      return launch(workspace, name_of(plan.kernel), grid_of(plan), float_bins_kernel<Results>,
                    shared.input.data, shared.shape.length(), results, records);
    }
  }
  if constexpr (!Results::unrounded) {
    const auto launch_own = [&](const auto& own) {
      launch_second<own_columns_kernel<decltype(own.reducer), T, Out>>(
          workspace, name_of(plan.kernel), grid_of(plan), plan.walk, own.input,
          for_part(own.reducer, part), results);
    };
    if (plan.kernel == LedgerKernel::own_columns) {
      if constexpr (SuitsLevels<R>) {
        if (plan.walk.length <= FloatLevels<typename R::Task>::max_terms) {
          return launch_own(jobs.template with<FloatLevels>());
        }
      }
      return launch_own(jobs.template with<OwnDepositor>());
    }
  }
  launch_second<shared_ledger_kernel<R, T, Out>>(workspace, name_of(plan.kernel), grid_of(plan),
                                                 plan.walk, shared.input,
                                                 for_part(shared.reducer, part), results, records);
}

template <class Offset> std::int64_t shares_in(const Segments<Offset>& segments) {
  return segments.count;
}
template <class Key> std::int64_t shares_in(const KeyRuns<Key>& runs) {
  return divide_up(runs.length, warp_size);
}

/// What `Spans` walks. `scratch` has a number for each of the threads, and one more.
template <class Offset>
Segments<Offset> walkable(const Workspace& /*workspace*/, const Segments<Offset>& segments,
                          int /*threads*/, std::int64_t* /*scratch*/, const Doubts* /*doubts*/) {
  return segments;
}
template <class Key>
CountedRuns<Key> walkable(const Workspace& workspace, const KeyRuns<Key>& runs, int threads,
                          std::int64_t* scratch, const Doubts* doubts) {
  const CountedRuns<Key> keys{runs, divide_up(runs.length, threads), threads, scratch};
  const auto blocks =
      static_cast<unsigned>(std::min(threads / warp_size, 4 * workspace.limits().multiprocessors));
  launch_second<count_runs_kernel<Key>>(workspace, "count runs",
                                        {dim3(blocks), dim3(block_threads)}, keys, doubts);
  launch_second<total_runs_kernel<Key>>(workspace, "total runs", {dim3(1), dim3(block_threads)},
                                        keys, doubts);
  return keys;
}

template <class Jobs, class R, class T, class Out, class Bounds>
void launch_ledgers(Workspace& workspace, const Jobs& jobs, const Ragged<R, T, Out, Bounds>& shared,
                    int part, Doubts* doubts) {
  const auto own = jobs.template with<OwnDepositor>();
  auto [short_spans, listed_spans, lists] = make_ragged_ledger_plan(
      shared.bounds.length, shares_in(shared.bounds), R::Format::words, workspace.limits());
  const int threads = short_spans.blocks * short_spans.threads;
  const std::size_t entries = lists.room[0] + lists.room[1];
  lists.spans[0] = static_cast<Span*>(
      workspace.partials(entries * sizeof(Span) + (threads + 1) * sizeof(std::int64_t)));
  lists.spans[1] = lists.spans[0] + lists.room[0];
  auto bounds = walkable(workspace, shared.bounds, threads,
                         reinterpret_cast<std::int64_t*>(lists.spans[0] + entries), doubts);

  const PartResultsOf<R, Out> results{shared.sink.results, part, doubts};
  launch_second<short_spans_kernel<decltype(own.reducer), T, Out, decltype(bounds)>>(
      workspace, "short spans", grid_of(short_spans), bounds, shared.sink.capacity, lists,
      own.input, for_part(own.reducer, part), results);
  launch_second<listed_spans_kernel<R, T, Out>>(
      workspace, "listed spans", grid_of(listed_spans), lists, shared.input,
      for_part(shared.reducer, part), results,
      records_for<typename R::Format>(workspace, listed_spans));
}

template <class Job> bool skips_first_pass(const Job& /*job*/, const DeviceLimits& /*device*/) {
  return false;
}
template <ExactReducer R, class T, class Out>
bool skips_first_pass(const Reduction<R, T, Out>& job, const DeviceLimits& device) {
  return SumsPlainly<R, T, SharedDepositor> && suits_one_pass(job.shape, footprint_of(job), device);
}

/// `make_job(op, results)` makes the call's job for any operator and results.
template <class Op, class Out, class MakeJob>
void reduce_exactly(Workspace& workspace, const Op& op, const Results<Out>& results,
                    const MakeJob& make_job) {
  using Whole = decltype(make_job(op, results).reducer);
  constexpr std::size_t doubt_bytes = exact_count<Op> * ByEstimate::doubts_each * sizeof(Doubts);
  static_assert(doubt_bytes <= max_flag_bytes, "truefold: too many exact operators in one call");

  Doubts* doubts = nullptr;
  if constexpr (!GivesUnrounded<Whole>) {
    if (!skips_first_pass(make_job(with_reducer<SharedDepositor>(op), results),
                          workspace.limits())) {
      doubts = static_cast<Doubts*>(workspace.flags(doubt_bytes));
      reduce(workspace, make_job(estimating(op, doubts), results), strategy::Automatic{});
    }
  }
  for_each_exact(op, results,
                 [&]<class Exact, class Own>(const Exact& exact, const Results<Own>& its_results) {
                   const JobsOf<Exact, Own, MakeJob> jobs{exact, its_results, make_job};
                   const auto shared = jobs.template with<SharedDepositor>();
                   if constexpr (ExactReducer<decltype(shared.reducer)>) {
                     for (int part = 0; part < decltype(shared.reducer)::parts; ++part) {
                       launch_ledgers(workspace, jobs, shared, part,
                                      doubts != nullptr ? doubts + part : nullptr);
                     }
                   }
                   doubts += doubts != nullptr ? ByEstimate::doubts_each : 0;
                 });
}

} // namespace truefold::detail::cuda
