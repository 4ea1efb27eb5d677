// Segments and runs of keys on a CPU, where the row loops take the long ones.
#pragma once

#include <truefold/backends/kokkos/host/backend.hpp>
#include <truefold/backends/kokkos/host/steps/marked_ends.hpp>
#include <truefold/backends/kokkos/host/steps/ragged_walks.hpp>
#include <truefold/backends/kokkos/host/steps/row_reader.hpp>

namespace truefold::detail::kokkos {

/// `IsPlain` says that the values are one stored array.
template <class Reducer, bool IsPlain> struct RaggedTasks {
  const HostThreads& threads;
  HostJob job;
  Loops loops;
  std::int64_t count;

  /// Calls `task(number, take_long)` for each.
  template <class Task> void walk(std::int64_t segments, const Task& task) const {
    threads.run(count, [&](std::int64_t first, std::int64_t last) {
      Worker worker(job, loops);
      RowReader reader(worker);
      const bool is_adjacent =
          reader.takes_adjacent() && (!IsPlain || worker.readers[0].reduced.stride() == 1);
      [[maybe_unused]] const std::int64_t length = job.shape.length();
      // Then a whole batch for each would cost more than the branches that it saves.
      [[maybe_unused]] const bool are_tiny = length < segments * (min_dealt_size / 4);
      [[maybe_unused]] const std::byte* const values = IsPlain ? worker.readers[0].at(0) : nullptr;
      const auto take_long = [&](void* state, std::int64_t index, std::int64_t stop,
                                 std::int64_t origin) {
        if constexpr (IsPlain) {
          using Rows = RowLoops<Reducer, std::index_sequence<0>>;
          const Strided array{values + index * Reducer::traits.element_bytes, 1, 0};
          if (!is_adjacent || (are_tiny && stop - index < min_dealt_size)) {
            return false;
          }
          if (stop - index < max_batch_size && stop + min_dealt_size <= length) {
            Rows::padded(loops.reducer, state, array.data, index - origin, stop - origin);
          } else {
            Rows::adjacent(loops.reducer, state, {&array, 1, stop - index, index - origin});
          }
        } else {
          if (!is_adjacent || stop - index < std::int64_t{2} * min_dealt_size) {
            return false;
          }
          reader.take(state, 0, 1, index, stop, origin);
        }
        return true;
      };
      for (; first < last; ++first) {
        task(first, OnHost<decltype(take_long)>{take_long});
      }
    });
  }
};

template <class Tasks, class R, class T, class Out, class Offset>
void leave_pieces(const Tasks& tasks, const Ragged<R, T, Out, Segments<Offset>>& job,
                  Piece<typename R::State>* pieces) {
  tasks.walk(job.bounds.count, [&](std::int64_t task, const auto& take_long) {
    pieces[task] = walk_segments(job, PathShare(job.bounds, task, tasks.count), take_long);
  });
}

template <class Tasks, class R, class T, class Out, class Key>
void leave_pieces(const Tasks& tasks, const Ragged<R, T, Out, KeyRuns<Key>>& job,
                  Piece<typename R::State>* pieces) {
  using Ends = MarkedEnds<KeyRuns<Key>>;
  const char* const call = tasks.threads.call;
  const std::int64_t length = job.bounds.length;
  const Ends ends{job.bounds, new_array<std::uint64_t>(call, divide_up(length, Ends::unit))};
  const std::int64_t stretch = divide_up(length, tasks.count * Ends::unit) * Ends::unit;
  const auto stop_of = [&](std::int64_t task) { return std::min((task + 1) * stretch, length); };

  // The number of each task's first run.
  const auto firsts = new_array<std::int64_t>(call, tasks.count);
  tasks.threads.run(tasks.count, [&](std::int64_t task, std::int64_t last) {
    for (; task < last; ++task) {
      firsts[task] = ends.count(task * stretch, stop_of(task));
    }
  });
  std::int64_t runs = 0;
  for (std::int64_t task = 0; task < tasks.count; ++task) {
    runs += std::exchange(firsts[task], runs);
  }
  tasks.walk(runs, [&](std::int64_t task, const auto& take_long) {
    std::int64_t run = firsts[task];
    pieces[task] = walk_runs(job, ends, task * stretch, stop_of(task), run, take_long);
  });
  *job.bounds.count = runs;
}

/// In a tree, which keeps the chains short.
template <class Sink, class State>
void join_pieces(const HostThreads& threads, const Sink& sink, Piece<State>* pieces,
                 std::int64_t count) {
  constexpr std::int64_t group = 64;
  for (std::int64_t spacing = 1, groups = 0; groups != 1; spacing *= group) {
    groups = divide_up(count, group * spacing);
    threads.run(groups, [&](std::int64_t task, std::int64_t last) {
      for (; task < last; ++task) {
        const std::int64_t first = task * group * spacing;
        pieces[first] =
            joined_pieces(sink, pieces, first, spacing, std::min(first + group * spacing, count));
      }
      if (groups == 1) {
        sink.finish(pieces[0]);
      }
    });
  }
}

template <class RaggedJob> void reduce_ragged(const HostThreads& threads, const RaggedJob& job) {
  // Less than this takes about as long as waking a thread.
  constexpr std::int64_t task_work = 32 << 10;
  const auto form = kernel_form(job);

  const std::int64_t tasks = 1 + form.bounds.work() / task_work;
  const auto pieces = new_array<Piece<typename decltype(form)::State>>(threads.call, tasks);
  with_supplies(
      form.sink.reducer, job.inputs,
      [&]<class Reducer>(std::span<const Supply> supplies, const Reducer& reducer) {
        leave_pieces(
            RaggedTasks<Reducer, is_plain<decltype(job.inputs.formula)>>{
                threads, {job.inputs.shape(), supplies}, loops_of<LoopSet::rows>(reducer), tasks},
            form, pieces.get());
      });
  join_pieces(threads, form.sink, pieces.get(), tasks);
}

} // namespace truefold::detail::kokkos
