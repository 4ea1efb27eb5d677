// Segments and runs of keys on a CPU, where the row loops take the long ones.
#pragma once

#include <truefold/backends/kokkos/host/backend.hpp>
#include <truefold/backends/kokkos/host/steps/row_reader.hpp>
#include <truefold/backends/kokkos/ragged/tasks.hpp>

namespace truefold::detail::kokkos {

/// `IsPlain` says that the values are one stored array.
template <class Reducer, bool IsPlain> struct HostLauncher {
  const HostThreads& threads;
  HostJob job;
  Loops loops;

  template <class Task> void for_each(std::int64_t count, const Task& task) const {
    threads.run(count, [&](std::int64_t first, std::int64_t last) {
      for (; first < last; ++first) {
        task(first);
      }
    });
  }

  template <class Task> void walk(std::int64_t count, const Task& task) const {
    threads.run(count, [&](std::int64_t first, std::int64_t last) {
      Worker worker(job, loops);
      RowReader reader(worker);
      const bool is_adjacent = reader.takes_adjacent();
      [[maybe_unused]] const std::byte* const values = IsPlain ? worker.readers[0].at(0) : nullptr;
      const auto take_long = [&](void* state, std::int64_t index, std::int64_t stop,
                                 std::int64_t origin) {
        if (!is_adjacent || stop - index < (IsPlain ? 1 : 2) * min_dealt_size) {
          return false;
        }
        if constexpr (IsPlain) {
          const Strided array{values + index * Reducer::traits.element_bytes, 1, 0};
          RowLoops<Reducer, std::index_sequence<0>>::adjacent(
              loops.reducer, state, {&array, 1, stop - index, index - origin});
        } else {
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
    for (std::int64_t task = 0, sum = 0; task < count; ++task) {
      step(task, sum, true);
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
  with_supplies(
      form.sink.reducer, job.inputs,
      [&]<class Reducer>(std::span<const Supply> supplies, const Reducer& reducer) {
        run_tasks(
            HostLauncher<Reducer, is_plain<decltype(job.inputs.formula)>>{
                threads, {job.inputs.shape(), supplies}, loops_of<LoopSet::rows>(reducer)},
            form, tasks, pieces.get(), counts.get());
      });
}

} // namespace truefold::detail::kokkos
