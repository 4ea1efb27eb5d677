// Chooses the kernels of a reduction by label, for any GPU. A backend gives a launcher, with:
//
//   Atomics                       as table.hpp wants them
//   limits()                      the card's DeviceLimits
//   memory(bytes)                 scratch of any content, which outlives the queued work
//   each(count, work)             queues `work(i)` for each i below `count`
//   teams(count, bytes, kernel)   queues `kernel(team)`, for teams of TallyPlan::threads
#pragma once

#include <truefold/backends/gpu/labels/by_lists.hpp>
#include <truefold/backends/gpu/labels/by_sort.hpp>
#include <truefold/backends/gpu/labels/by_tally.hpp>

namespace truefold::detail::gpu {

/// A bit for each array that a formula reads, as suits_lists takes them.
template <class F> inline constexpr std::uint64_t arrays_in = 0;
template <std::size_t Slot>
inline constexpr std::uint64_t arrays_in<Operand<Slot>> =
    std::uint64_t{1} << (Slot < 63 ? Slot : 63);
template <class Step, class Indices, class... Children>
inline constexpr std::uint64_t arrays_in<Formula<Step, Items<Indices, Children...>>> =
    (arrays_in<Children> | ...);

template <std::size_t Slot, class Visit>
void for_each_bins(Operand<Slot>& /*leaf*/, const Visit& /*visit*/) {}

template <class Step, std::size_t... I, class... Children, class Visit>
void for_each_bins(Formula<Step, Items<std::index_sequence<I...>, Children...>>& formula,
                   const Visit& visit) {
  if constexpr (std::is_same_v<Step, Call<BinsBetween, std::int32_t>>) {
    visit(formula.step.function);
  }
  (for_each_bins(at<I>(formula.children), visit), ...);
}

/// Edges travel as a kernel's arguments, which neither waits nor upsets the capture of a graph.
struct WriteEdges {
  static constexpr int most = 256;
  double* to;
  double edges[most];

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const { to[number] = edges[number]; }
};

/// The route gets all its memory before anything is written.
template <class Route, class Launcher, class In, class End>
void take_route(const Route& route, Launcher& launcher, In input, const End& end) {
  const std::int64_t route_bytes =
      divide_up(route.bytes(), sizeof(double)) * std::int64_t{sizeof(double)};
  std::int64_t bytes = route_bytes;
  for_each_bins(input.labels, [&](const BinsBetween& bins) {
    bytes += (std::int64_t{bins.count} + 1) * std::int64_t{sizeof(double)};
  });
  void* const memory = launcher.memory(bytes);
  WriteEdges write{reinterpret_cast<double*>(static_cast<char*>(memory) + route_bytes), {}};
  for_each_bins(input.labels, [&](BinsBetween& bins) {
    std::span edges(std::exchange(bins.edges, write.to), bins.count + std::size_t{1});
    while (!edges.empty()) {
      const auto count = std::min<std::size_t>(edges.size(), WriteEdges::most);
      std::copy_n(edges.begin(), count, write.edges);
      launcher.each(static_cast<std::int64_t>(count), write);
      write.to += count;
      edges = edges.subspan(count);
    }
  });
  route.run(launcher, input, end, memory);
}

template <class Launcher, class In, class Op, class Out>
void reduce_by_label(Launcher&& launcher, const Job<In, Op, Out, Dense<false>>& job,
                     StateOf<Job<In, Op, Out, Dense<false>>>* states) {
  using R = decltype(reducer_of(job));
  const LabelShape shape(job.inputs.shape(), Groups(job.inputs.arrays.back()));
  const auto input = labelled_input(
      job.inputs, std::make_index_sequence<std::tuple_size_v<decltype(job.inputs.arrays)> - 1>{});
  const Ending<R, Out> end{reducer_of(job), {job.results, shape.length}, states};
  if constexpr (!Lean<R>) {
    if (suits_lists(shape, job.inputs.arrays, arrays_in<decltype(input.labels)>)) {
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
