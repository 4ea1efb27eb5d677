// Segments and runs of keys on a CPU, where the row loops take the long ones.
#pragma once

#include <truefold/backends/kokkos/host/backend.hpp>
#include <truefold/backends/kokkos/host/steps/marked_ends.hpp>
#include <truefold/backends/kokkos/host/steps/row_reader.hpp>
#include <truefold/backends/kokkos/ragged/tasks.hpp>

namespace truefold::detail::kokkos {

/// `IsPlain` says that the values are one stored array.
template <class Reducer, bool IsPlain> struct HostLauncher {
  const HostThreads& threads;
  HostJob job;
  Loops loops;
  /// That of runs is known after the scan.
  mutable std::int64_t segments;

  template <class Task> void for_each(std::int64_t count, const Task& task) const {
    threads.run(count, [&](std::int64_t first, std::int64_t last) {
      for (; first < last; ++first) {
        task(first);
      }
    });
  }

  template <class Runs> MarkedEnds<Runs> ends_of(const Runs& runs) const {
    return {runs,
            new_array<std::uint64_t>(threads.call, divide_up(runs.length, MarkedEnds<Runs>::unit))};
  }

  template <class Task> void walk(std::int64_t count, const Task& task) const {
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

  template <class Scan> void scan(std::int64_t count, const Scan& step) const {
    for (std::int64_t task = 0; task < count; ++task) {
      step(task, segments, true);
    }
  }
};

template <class RaggedJob> void reduce_ragged(const HostThreads& threads, const RaggedJob& job) {
  // Less than this takes about as long as waking a thread.
  constexpr std::int64_t task_work = 32 << 10;
  const auto form = kernel_form(job);

  const std::int64_t tasks = 1 + form.bounds.work() / task_work;
  const auto pieces = new_array<Piece<typename decltype(form)::State>>(threads.call, tasks);
  const auto counts = new_array<std::int64_t>(threads.call, tasks);
  std::int64_t segments = 0;
  if constexpr (requires { form.bounds.offsets; }) {
    segments = form.bounds.count;
  }
  with_supplies(form.sink.reducer, job.inputs,
                [&]<class Reducer>(std::span<const Supply> supplies, const Reducer& reducer) {
                  run_tasks(
                      HostLauncher<Reducer, is_plain<decltype(job.inputs.formula)>>{
                          threads,
                          {job.inputs.shape(), supplies},
                          loops_of<LoopSet::rows>(reducer),
                          segments},
                      form, tasks, pieces.get(), counts.get());
                });
}

} // namespace truefold::detail::kokkos
