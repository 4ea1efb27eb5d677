// The threads of a call on the host. An ordinary call gets them from Kokkos. Kokkos cannot serve a
// call from inside a parallel region or one of its own kernels, and before version 4 none from
// another thread than its first. Such a call takes the team that OpenMP allows, if there is one.
#pragma once

#include <truefold/detail/host_memory.hpp>
#include <truefold/detail/kokkos_spaces.hpp>

namespace truefold::detail::portable {

/// Runs the tasks from a first number up to a last one.
using TaskRange = FunctionRef<std::int64_t, std::int64_t>;
/// Runs one thread's share of the tasks.
using Share = FunctionRef<int>;

struct HostThreads {
  const char* call;
  /// What a plan counts on. It is the same wherever the call is made, and so a result is too.
  int count = 1;
  /// Whether this thread may talk to Kokkos Tools, which expect one caller.
  bool tells_tools = true;
  /// Runs each of up to `count` shares once, and waits. Null where the caller's thread must do.
  void (*launch)(const HostThreads& threads, int shares, Share share) = nullptr;
  const void* exec = nullptr;

  /// Runs each task once and without traps, and has finished when it returns. Each thread gets
  /// consecutive tasks. An exception from one is thrown here.
  void run(std::int64_t tasks, TaskRange range) const;
};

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
#ifdef KOKKOS_ENABLE_SERIAL
HostThreads threads_of(const char* call, const Kokkos::Serial& exec);
#endif
HostThreads threads_of(const char* call, const DefaultHost& exec);

/// Whether this thread is inside an OpenMP region, be it one of a single thread.
bool is_in_parallel_region();
/// Whether a kernel on a default host space holds the lock that Kokkos::fence needs.
bool is_host_kernel_running();

template <class Task>
void launch_threads(const char* /*call*/, const HostThreads& threads, std::int64_t count,
                    const Task& task) {
  threads.run(count, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t number = first; number < last; ++number) {
      task(number);
    }
  });
}

} // namespace truefold::detail::portable
