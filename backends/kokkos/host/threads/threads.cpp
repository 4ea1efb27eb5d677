#include <truefold/backends/kokkos/host/threads/spaces.hpp>
#include <truefold/detail/arch/traps.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace truefold::detail::kokkos {

void HostThreads::run(std::int64_t tasks, TaskRange range) const {
  const auto shares = static_cast<int>(std::min<std::int64_t>(tasks, count));
  if (shares <= 1 || launch == nullptr) {
    return naming_bad_alloc(call, [&] { without_traps([&] { range(0, tasks); }); });
  }
  std::atomic_flag has_failed;
  std::exception_ptr error;
  launch(*this, shares, [&has_failed, &error, range, tasks, shares](int share) noexcept {
    try {
      without_traps([&] { range(tasks * share / shares, tasks * (share + 1) / shares); });
    } catch (...) {
      if (!has_failed.test_and_set()) {
        error = std::current_exception();
      }
    }
  });
  if (error) {
    naming_bad_alloc(call, [&] { std::rethrow_exception(error); });
  }
}

#ifdef KOKKOS_ENABLE_OPENMP

namespace {

/// Every thread of a team calls this once. However many they are, they take all the shares.
void take_own_shares(int shares, Share share) {
  for (int number = omp_get_thread_num(); number < shares; number += omp_get_num_threads()) {
    share(number);
  }
}

void launch_on_openmp(const HostThreads& threads, int shares, Share share) {
  // Not `shares`: whenever a team's size changes, OpenMP may end threads and start new ones.
#pragma omp parallel num_threads(std::min(threads.count, omp_get_max_threads()))
  take_own_shares(shares, share);
}

/// Gets one iteration for each thread of Kokkos's pool. If the team is smaller, Kokkos 3 drops the
/// missing threads' iterations, and later versions give some threads several.
struct PoolThread {
  int pool_size;
  int shares;
  Share share;
  char* has_run;

  void operator()(int /*iteration*/) const {
    if (omp_get_num_threads() == pool_size ||
        std::exchange(has_run[omp_get_thread_num()], 1) == 0) {
      take_own_shares(shares, share);
    }
  }
};

void launch_on_pool(const HostThreads& threads, int shares, Share share) {
  const auto& exec = *static_cast<const Kokkos::OpenMP*>(threads.exec);
  // A tool makes Kokkos wait for the kernels of all instances, and not only for this one's.
  if (is_locked(exec) || (Kokkos::Tools::profileLibraryLoaded() && is_host_kernel_running())) {
    return launch_on_openmp(threads, shares, share);
  }
  const auto has_run = new_array<char>(threads.call, threads.count);
  std::fill_n(has_run.get(), threads.count, 0);
  Kokkos::parallel_for(
      threads.call, Kokkos::RangePolicy<Kokkos::OpenMP>(exec, 0, threads.count).set_chunk_size(1),
      PoolThread{threads.count, shares, share, has_run.get()});
}

HostThreads outside_kokkos(const char* call, int count) {
  const bool may_have_team = omp_get_active_level() < omp_get_max_active_levels();
  return {call, count, false, may_have_team ? launch_on_openmp : nullptr};
}

} // namespace

HostThreads threads_of(const char* call, const Kokkos::OpenMP& exec) {
  if (is_in_parallel_region() || !serves_this_thread(exec)) {
    return outside_kokkos(call, pool_size(exec));
  }
  return {call, pool_size(exec), true, launch_on_pool, &exec};
}

bool is_in_parallel_region() { return omp_get_level() > 0; }

#else

bool is_in_parallel_region() { return false; }

#endif

#ifdef KOKKOS_ENABLE_THREADS
HostThreads threads_of(const char* call, const Kokkos::Threads& exec) {
  if (is_host_kernel_running()) {
    return {call, exec.concurrency(), false};
  }
  const auto launch = [](const HostThreads& threads, int shares, Share share) {
    try {
      Kokkos::parallel_for(threads.call, Kokkos::RangePolicy<Kokkos::Threads>(0, shares), share);
    } catch (const std::runtime_error&) {
      // Only so does it tell that this is not its first thread. A share throws nothing, so none has
      // run.
      for (int number = 0; number < shares; ++number) {
        share(number);
      }
    }
  };
  return {call, exec.concurrency(), true, launch};
}
#endif

#ifdef KOKKOS_ENABLE_SERIAL
HostThreads threads_of(const char* call, const Kokkos::Serial& /*exec*/) {
  return {call, 1, !is_in_parallel_region()};
}
#endif

HostThreads threads_of(const char* call, const DefaultHost& exec) {
  if (exec.space) {
    return threads_of(call, *exec.space);
  }
#ifdef KOKKOS_ENABLE_OPENMP
  const int count = omp_get_max_threads();
  return exec.is_alone ? HostThreads{call, count, false} : outside_kokkos(call, count);
#else
  return {call, 1, false};
#endif
}

namespace {

/// Whether a kernel runs on any instance of this kind of space. While another thread holds the list
/// of them, it may be waiting for one.
template <class Space> bool is_any_locked() {
  using Instance = std::remove_pointer_t<decltype(Space().impl_internal_space_instance())>;
  const std::unique_lock lock(Instance::all_instances_mutex, std::try_to_lock);
  return !lock || std::ranges::any_of(Instance::all_instances, [](Instance* instance) {
    return !std::unique_lock(instance->m_instance_mutex, std::try_to_lock);
  });
}

} // namespace

bool is_host_kernel_running() {
  bool is_running = false;
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40400
  is_running |= is_any_locked<Kokkos::OpenMP>();
#endif
#if defined(KOKKOS_ENABLE_SERIAL) && KOKKOS_VERSION >= 40400
  is_running |= is_any_locked<Kokkos::Serial>();
#endif
#if defined(KOKKOS_ENABLE_THREADS) && KOKKOS_VERSION >= 40400
  // Its fence waits for the pool's last thread.
  is_running |=
      Kokkos::Impl::ThreadsInternal::get_thread(Kokkos::Threads().concurrency() - 1)->state() ==
      Kokkos::Impl::ThreadState::Active;
#endif
  return is_running;
}

} // namespace truefold::detail::kokkos
