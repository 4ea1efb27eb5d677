// Where a call on the host gets its threads. An ordinary call gets them from Kokkos. Kokkos cannot
// serve a call from inside a parallel region or one of its own kernels, and before version 4 none
// from another thread than its first. Such a call takes the team that OpenMP allows.
#pragma once

#include <truefold/backends/kokkos/host/threads/threads.hpp>
#include <truefold/detail/kokkos/spaces.hpp>

namespace truefold::detail::kokkos {

/// Waits for the work that is queued on `exec`, which must outlive the result.
template <class Exec> HostThreads threads_of(const char* call, const Exec& exec) {
  exec.fence();
  const auto launch = [](const HostThreads& threads, int shares, Share share) {
    const Exec& own = *static_cast<const Exec*>(threads.exec);
    Kokkos::parallel_for(threads.call, Kokkos::RangePolicy<Exec>(own, 0, shares), share);
    own.fence();
  };
  return {call, exec.concurrency(), true, launch, &exec};
}

// These spaces queue nothing, and their fence would wait for the kernel that a call is made in.
#ifdef KOKKOS_ENABLE_OPENMP
HostThreads threads_of(const char* call, const Kokkos::OpenMP& exec);
#endif
#ifdef KOKKOS_ENABLE_THREADS
HostThreads threads_of(const char* call, const Kokkos::Threads& exec);
#endif
#ifdef KOKKOS_ENABLE_SERIAL
HostThreads threads_of(const char* call, const Kokkos::Serial& exec);
#endif
HostThreads threads_of(const char* call, const DefaultHost& exec);

/// Whether this thread is inside an OpenMP region, be it one of a single thread.
bool is_in_parallel_region();
/// Whether a kernel on a default host space holds the lock that Kokkos::fence needs.
bool is_host_kernel_running();

} // namespace truefold::detail::kokkos
