// Segments and runs of keys on a device.
#pragma once

#include <truefold/backends/kokkos/device/dense.hpp>
#include <truefold/backends/kokkos/ragged/tasks.hpp>

namespace truefold::detail::kokkos {

template <class Exec> struct DeviceLauncher {
  const char* call;
  const Exec& exec;

  template <class Task> void for_each(std::int64_t count, const Task& task) const {
    launch_threads(call, exec, count, task);
  }
  template <class Runs> ComparedEnds<Runs> ends_of(const Runs& runs) const { return {runs}; }

  template <class Task> void walk(std::int64_t count, const Task& task) const {
    for_each(count, task);
  }
  template <class Scan> void scan(std::int64_t count, const Scan& step) const {
    Kokkos::parallel_scan(
        call, Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, count), step);
  }
};

template <class Exec, class... Parts>
void reduce_on_device(const char* call, const Exec& exec, const DeviceScratch<Exec>& scratch,
                      const Ragged<Parts...>& job) {
  using JobPiece = Piece<typename Ragged<Parts...>::State>;
  run_tasks(DeviceLauncher<Exec>{call, exec}, job,
            std::min<std::int64_t>(1 + job.bounds.work() / (std::int64_t{8} * device_loads),
                                   max_pass_bytes / sizeof(JobPiece)),
            static_cast<JobPiece*>(scratch.partials(0)),
            static_cast<std::int64_t*>(scratch.partials(1)));
}

} // namespace truefold::detail::kokkos
