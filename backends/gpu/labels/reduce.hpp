// Chooses the kernels of a reduction by label, for any GPU. A backend gives a launcher, with:
//
//   Atomics                       as table.hpp wants them
//   limits()                      the card's DeviceLimits
//   most_team_bytes()             what each of two teams on a multiprocessor can have
//   memory(bytes)                 scratch of any content, which outlives the queued work
//   each(count, work)             queues `work(i)` for each i below `count`
//   teams(count, bytes, kernel)   queues `kernel(team)`, for teams of TallyPlan::threads
#pragma once

#include <truefold/backends/gpu/labels/by_lists.hpp>
#include <truefold/backends/gpu/labels/by_sort.hpp>
#include <truefold/backends/gpu/labels/by_tally.hpp>
#include <truefold/backends/gpu/labels/edges.hpp>

#include <memory>

namespace truefold::detail::gpu {

/// The route gets all its memory before anything is written.
template <class Route, class Launcher, class In, class End>
void take_route(const Route& route, Launcher& launcher, In input, const End& end) {
  const std::int64_t route_doubles = divide_up(route.bytes(), sizeof(double));
  std::int64_t doubles = route_doubles;
  for_each_bins(input.labels, [&](const BinsBetween& bins) { doubles += bins.edge_count(); });
  constexpr std::size_t alignment = std::max(alignof(decltype(*end.states)), sizeof(double));
  std::size_t room = doubles * sizeof(double) + alignment;
  void* start = launcher.memory(room);
  auto* const memory = static_cast<double*>(std::align(alignment, room - alignment, start, room));
  double* next = memory + route_doubles;
  for_each_bins(input.labels, [&](BinsBetween& bins) {
    move_edges(bins, next,
               [&](std::int64_t count, const auto& work) { launcher.each(count, work); });
    next += bins.edge_count();
  });
  route.run(launcher, input, end, memory);
}

template <class Launcher, class In, class Op, class Out>
void reduce_by_label(Launcher&& launcher, const Job<In, Op, Out, Dense<false>>& job,
                     StateOf<Job<In, Op, Out, Dense<false>>>* states) {
  using R = decltype(reducer_of(job));
  const auto input = labelled_input(
      job.inputs, std::make_index_sequence<std::tuple_size_v<decltype(job.inputs.arrays)> - 1>{});
  const LabelShape shape(job.inputs.shape(), job.inputs.arrays, decltype(input.labels)::slots);
  const Ending<R, Out> end{reducer_of(job), {job.results, shape.length}, states};
  if constexpr (!Lean<R>) {
    if (suits_lists(shape)) {
      return take_route(ByLists{shape}, launcher, input, end);
    }
  }
  if constexpr (HasTally<R>) {
    take_route(ByTally<R>{end.reducer, shape}, launcher, input, end);
  } else {
    take_route(BySort<R>(end.reducer, shape), launcher, input, end);
  }
}

} // namespace truefold::detail::gpu
