// The two backends that run on Kokkos. detail/backends.hpp says what a backend has.
#pragma once

#include <truefold/backends/kokkos/device.hpp>
#include <truefold/backends/kokkos/host.hpp>
#include <truefold/backends/kokkos/ragged.hpp>
#include <truefold/detail/precompiled.hpp>
#include <truefold/detail/profiling.hpp>
#include <truefold/detail/spaces.hpp>

namespace truefold::detail {

#define TRUEFOLD_DETAIL_EXTERN_HOST(Op, T) extern TRUEFOLD_DETAIL_HOST_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_HOST)

struct KokkosBackend {
  static int strip_length(const Traversal& /*traversal*/) { return 1; }
  template <class Exec> static void check_may_block(const char* /*call*/, const Exec& /*exec*/) {}
};

template <class Exec> class HostBackend : public KokkosBackend {
public:
  HostBackend(const char* call, const Exec& exec, const Argument& input)
      : threads_(portable::threads_of(call, exec)), region_(call, input, threads_.tells_tools) {}

  template <class Op, class Out, class MakeJob>
  void run(const Op& op, const Results<Out>& results, const MakeJob& make_job) {
    const auto job = make_job(op, results);
    if constexpr (is_ragged<decltype(job)>) {
      const std::int64_t tasks = portable::ragged_tasks_on_host(job.bounds.work());
      const auto pieces = new_array<Piece<typename decltype(job)::State>>(threads_.call, tasks);
      const auto counts = new_array<std::int64_t>(threads_.call, tasks);
      portable::reduce_ragged<Site::host>(threads_.call, threads_, job, tasks, pieces.get(),
                                          counts.get());
    } else {
      portable::reduce_on_host(threads_, job);
    }
  }
  template <class Result> Result* result_slot(Result* value) { return value; }
  template <class Result> void finish(Result* /*value*/) {}

  static void wait(const char* /*call*/, const Exec& /*exec*/) {}
  template <class Op, class Out, class MakeJob>
  static std::string plan(const char* call, const Exec& exec, const Op& op,
                          const Results<Out>& results, const MakeJob& make_job) {
    const auto job = make_job(op, results);
    return to_string(portable::first_host_plan(portable::threads_of(call, exec), job), job.shape);
  }
  static std::shared_ptr<void> allocate(const char* call, const Exec& /*exec*/, std::size_t bytes) {
    return allocate_on_host(call, bytes);
  }
  template <class Out, class Result>
  static void store(const char* /*call*/, const Exec& /*exec*/,
                    const PutEach<Out, Result>& put_each, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      put_each(i);
    }
  }

private:
  portable::HostThreads threads_;
  Region region_;
};

template <class Exec> class DeviceBackend : public KokkosBackend {
public:
  DeviceBackend(const char* call, const Exec& exec, const Argument& input)
      : region_(call, input), call_(call), exec_(exec), scratch_(call, exec) {}

  template <class Op, class Out, class MakeJob>
  void run(const Op& op, const Results<Out>& results, const MakeJob& make_job) {
    const auto job = make_job(op, results);
    if constexpr (is_ragged<decltype(job)>) {
      using JobPiece = Piece<typename decltype(job)::State>;
      portable::reduce_ragged<Site::device>(
          call_, exec_, job, portable::ragged_tasks_on_device(job.bounds.work(), sizeof(JobPiece)),
          static_cast<JobPiece*>(scratch_.partials(0)),
          static_cast<std::int64_t*>(scratch_.partials(1)));
    } else {
      portable::reduce_on_device(call_, exec_, scratch_, job);
    }
  }
  template <class Result> Result* result_slot(Result* /*value*/) {
    return static_cast<Result*>(scratch_.result());
  }
  template <class Result> void finish(Result* value) {
    Kokkos::deep_copy(exec_, Kokkos::View<Result, Kokkos::HostSpace>(value),
                      Kokkos::View<Result, typename Exec::memory_space>(result_slot(value)));
    exec_.fence();
  }

  static void wait(const char* /*call*/, const Exec& exec) { exec.fence(); }
  template <class Op, class Out, class MakeJob>
  static std::string plan(const char* /*call*/, const Exec& exec, const Op& op,
                          const Results<Out>& results, const MakeJob& make_job) {
    const auto job = make_job(op, results);
    return to_string(
        portable::make_device_plan(job.shape, footprint_of(job), portable::limits_of(exec)),
        job.shape);
  }
  static std::shared_ptr<void> allocate(const char* call, const Exec& exec, std::size_t bytes) {
    const auto view = std::make_shared<Bytes>(
        allocate_view<Bytes>(call, uninitialized<Bytes>(exec, call), bytes));
    return {view, view->data()};
  }
  static void clear(const char* /*call*/, const Exec& exec, void* memory, std::size_t bytes) {
    Kokkos::deep_copy(exec, Bytes(static_cast<char*>(memory), bytes), char{0});
  }
  static void fetch(const char* /*call*/, const Exec& exec, void* to, void* from,
                    std::size_t bytes) {
    Kokkos::deep_copy(exec, HostBytes(static_cast<char*>(to), bytes),
                      Bytes(static_cast<char*>(from), bytes));
    exec.fence();
  }
  template <class Out, class Result>
  static void store(const char* call, const Exec& exec, PutEach<Out, Result> put_each,
                    std::int64_t count) {
    const std::size_t bytes = count * sizeof(Result);
    const std::shared_ptr<void> copy = allocate(call, exec, bytes);
    Kokkos::deep_copy(exec, Bytes(static_cast<char*>(copy.get()), bytes),
                      HostBytes(reinterpret_cast<char*>(put_each.values), bytes));
    put_each.values = static_cast<Result*>(copy.get());
    portable::launch_threads(call, exec, count, put_each);
    exec.fence();
  }

private:
  using Bytes = Kokkos::View<char*, typename Exec::memory_space>;
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;

  Region region_;
  const char* call_;
  const Exec& exec_;
  portable::DeviceScratch<Exec> scratch_;
};

} // namespace truefold::detail
