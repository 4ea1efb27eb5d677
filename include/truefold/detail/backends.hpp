// Chooses the backend for an execution space and a strategy. A backend lives for one call, and has:
//
//   run(op, results, make_job)   queues a reduction, whose job is `make_job(op, results)`
//   result_slot(&value)          where a reduction must write, for its result to reach `value`
//   finish(&value)               waits, and brings that result there
//   first_pass(op)               the operator that `run` would start with
//   plan(shape, ...)             says what it would do
//   allocate(bytes)              memory for a plain array
//   clear(memory, bytes)         queues zeros for such memory
//   fetch(to, from, bytes)       copies from such memory to the host, and waits
//   store(put_each, count)       writes results that are on the host, and waits
#pragma once

#include <truefold/backends/kokkos/device.hpp>
#include <truefold/backends/kokkos/host.hpp>
#include <truefold/backends/kokkos/ragged.hpp>
#include <truefold/detail/spaces.hpp>
#include <truefold/strategies.hpp>

#if TRUEFOLD_BACKEND_CUDA
#include <truefold/backends/cuda/exact/estimate.hpp>
#include <truefold/backends/cuda/workspace.hpp>
#ifdef __CUDACC__
#include <truefold/backends/cuda/classic/launch.cuh>
#include <truefold/backends/cuda/exact/launch.cuh>
#endif
#endif

namespace truefold::detail {

template <class Exec> struct KokkosBackend {
  template <class Op> static Op first_pass(const Op& op) { return op; }
  static std::shared_ptr<void> allocate(const char* call, const Exec& exec, std::size_t bytes) {
    const auto view = std::make_shared<Bytes>(uninitialized<Bytes>(exec, call), bytes);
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
    const std::shared_ptr<void> copy = HostExec<Exec> ? nullptr : allocate(call, exec, bytes);
    if (copy != nullptr) {
      Kokkos::deep_copy(exec, Bytes(static_cast<char*>(copy.get()), bytes),
                        HostBytes(reinterpret_cast<char*>(put_each.values), bytes));
      put_each.values = static_cast<Result*>(copy.get());
    }
    Kokkos::parallel_for(
        call, Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, count), put_each);
    exec.fence();
  }

private:
  using Bytes = Kokkos::View<char*, typename Exec::memory_space>;
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;
};

template <class Exec> class HostBackend : public KokkosBackend<Exec> {
public:
  HostBackend(const char* call, const Exec& exec) : call_(call), exec_(exec) {}

  template <class Op, class Out, class MakeJob>
  void run(const Op& op, const Results<Out>& results, const MakeJob& make_job) {
    const auto job = make_job(op, results);
    if constexpr (is_ragged<decltype(job)>) {
      const std::int64_t tasks = portable::ragged_tasks_on_host(job.bounds.work());
      std::vector<Piece<typename decltype(job)::State>> pieces(tasks);
      std::vector<std::int64_t> counts(tasks);
      portable::reduce_ragged<Site::host>(call_, exec_, job, tasks, pieces.data(), counts.data());
      exec_.fence();
    } else {
      portable::reduce_on_host(call_, exec_, job);
    }
  }
  template <class Result> Result* result_slot(Result* value) { return value; }
  template <class Result> void finish(Result* /*value*/) {}

  static std::string plan(const char* /*call*/, const Exec& exec, const Shape& shape,
                          const Footprint& footprint) {
    return to_string(portable::make_host_plan(shape, footprint, exec.concurrency()), shape);
  }

private:
  const char* call_;
  const Exec& exec_;
};

template <class Exec> class DeviceBackend : public KokkosBackend<Exec> {
public:
  DeviceBackend(const char* call, const Exec& exec) : call_(call), exec_(exec), scratch_(exec) {}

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

  static std::string plan(const char* /*call*/, const Exec& exec, const Shape& shape,
                          const Footprint& footprint) {
    return to_string(portable::make_device_plan(shape, footprint, portable::limits_of(exec)),
                     shape);
  }

private:
  const char* call_;
  const Exec& exec_;
  portable::DeviceScratch<Exec> scratch_;
};

#if TRUEFOLD_BACKEND_CUDA

inline cuda::Queue queue_of(const CudaStream& stream) { return {stream.get(), -1}; }
#ifdef KOKKOS_ENABLE_CUDA
inline cuda::Queue queue_of(const Kokkos::Cuda& exec) {
  return {exec.cuda_stream(), device_of(exec)};
}
#endif

template <class Exec>
concept CudaExec = requires(const Exec& exec) { detail::queue_of(exec); };

template <class Exec, class Strategy> class CudaBackend {
public:
  CudaBackend(const char* call, const Exec& exec) : workspace_(call, queue_of(exec)) {}

  template <class Op, class Out, class MakeJob>
  void run([[maybe_unused]] const Op& op, [[maybe_unused]] const Results<Out>& results,
           [[maybe_unused]] const MakeJob& make_job) {
#ifdef __CUDACC__
    if constexpr (exact_count<Op> > 0) {
      static_assert(std::is_same_v<Strategy, strategy::Automatic>,
                    "truefold: the classic strategies have no exact form");
      cuda::reduce_exactly(workspace_, op, results, make_job);
    } else {
      cuda::reduce(workspace_, make_job(op, results), Strategy{});
    }
    // An exact operator's second pass may replace a result, and a count of runs comes before them.
    ends_with_result_ = exact_count<Op> == 0 && !is_ragged<decltype(make_job(op, results))> &&
                        std::is_same_v<Strategy, strategy::Automatic>;
    if (host_result_ == nullptr) {
      workspace_.submit();
    }
#else
    static_assert(never<Op>, "truefold: a call that runs on the GPU must be compiled by nvcc");
#endif
  }

  /// The kernel writes straight to the host, which saves a copy.
  template <class Result> Result* result_slot(Result* /*value*/) {
    static_assert(sizeof(Result) <= cuda::Workspace::max_result_bytes);
    host_result_ = workspace_.host_result();
    return static_cast<Result*>(host_result_);
  }
  template <class Result> void finish(Result* value) {
    if (ends_with_result_ && Real<Result>) {
      workspace_.wait_for_result();
    } else {
      workspace_.wait();
    }
    *value = *static_cast<const Result*>(host_result_);
  }

  template <class Op> static auto first_pass(const Op& op) { return cuda::estimating(op); }
  static std::string plan(const char* call, const Exec& exec, const Shape& shape,
                          const Footprint& footprint) {
    const cuda::DeviceScope scope(call, queue_of(exec));
    return to_string(cuda::make_plan(shape, footprint, scope.limits()), shape);
  }
  static std::shared_ptr<void> allocate(const char* call, const Exec& exec, std::size_t bytes) {
    return cuda::allocate(call, queue_of(exec), bytes);
  }
  static void clear(const char* call, const Exec& exec, void* memory, std::size_t bytes) {
    const cuda::Workspace workspace(call, queue_of(exec));
    workspace.check(cudaMemsetAsync(memory, 0, bytes, workspace.stream()), "cudaMemsetAsync");
  }
  static void fetch(const char* call, const Exec& exec, void* to, void* from, std::size_t bytes) {
    cuda::Workspace(call, queue_of(exec)).copy(to, from, bytes);
  }
#ifdef __CUDACC__
  template <class Out, class Result>
  static void store(const char* call, const Exec& exec, PutEach<Out, Result> put_each,
                    std::int64_t count) {
    const std::shared_ptr<void> copy = allocate(call, exec, count * sizeof(Result));
    cuda::Workspace workspace(call, queue_of(exec));
    workspace.copy(copy.get(), put_each.values, count * sizeof(Result));
    put_each.values = static_cast<Result*>(copy.get());
    cuda::for_each_index(workspace, count, put_each);
    workspace.wait();
  }
#endif

private:
  cuda::Workspace workspace_;
  /// Null unless the call blocks.
  void* host_result_ = nullptr;
  bool ends_with_result_ = false;
};

#else

template <class Exec>
concept CudaExec = false;
template <class Exec, class Strategy> class CudaBackend;

#endif

template <class Exec> void wait_for([[maybe_unused]] const char* call, const Exec& exec) {
  if constexpr (!CudaExec<Exec>) {
    exec.fence();
  } else {
#if TRUEFOLD_BACKEND_CUDA
    // Kokkos's fence would abort where this throws.
    cuda::Workspace(call, queue_of(exec)).wait();
#endif
  }
}

template <class Exec>
void check_may_block([[maybe_unused]] const char* call, [[maybe_unused]] const Exec& exec) {
#if TRUEFOLD_BACKEND_CUDA
  if constexpr (CudaExec<Exec>) {
    cuda::Workspace(call, queue_of(exec)).check_may_block();
  }
#endif
}

/// A DeviceArray's pointer is the caller's word alone, and a wrong one would end the CUDA context.
template <class Array>
void check_location([[maybe_unused]] const char* call, [[maybe_unused]] const char* role,
                    [[maybe_unused]] const Array& array) {
#if TRUEFOLD_BACKEND_CUDA
  if constexpr (PlainDeviceArray<Array>) {
    if (array.size() > 0 && array.data() != nullptr) {
      cuda::check_device_pointer(call, role, array.data());
    }
  }
#endif
}

template <class Strategy>
concept WholeArrayStrategy =
    std::is_same_v<Strategy, strategy::AtomicAdd> ||
    std::is_same_v<Strategy, strategy::BlockTrees> ||
    std::is_same_v<Strategy, strategy::OneBlock> || std::is_same_v<Strategy, strategy::OneWarp> ||
    std::is_same_v<Strategy, strategy::OneBlockShuffle>;
template <class Strategy>
concept ClassicStrategy =
    WholeArrayStrategy<Strategy> || std::is_same_v<Strategy, strategy::TransposedColumns> ||
    std::is_same_v<Strategy, strategy::UncoalescedColumns> ||
    std::is_same_v<Strategy, strategy::PlainDivision>;
template <class Strategy>
concept AnyStrategy = ClassicStrategy<Strategy> || std::is_same_v<Strategy, strategy::Automatic> ||
                      std::is_same_v<Strategy, strategy::Fallback>;

template <class Exec, class Strategy> auto choose_backend() {
  if constexpr (CudaExec<Exec> && !std::is_same_v<Strategy, strategy::Fallback>) {
    return std::type_identity<CudaBackend<Exec, Strategy>>{};
  } else {
    static_assert(!ClassicStrategy<Strategy>, "truefold: the classic strategies are CUDA kernels: "
                                              "they need BACKEND=CUDA and device memory");
    static_assert(!std::is_same_v<Exec, CudaStream>,
                  "truefold: a CudaStream runs only the CUDA kernels: it needs BACKEND=CUDA, and "
                  "not strategy::Fallback");
    return std::type_identity<
        std::conditional_t<HostExec<Exec>, HostBackend<Exec>, DeviceBackend<Exec>>>{};
  }
}

template <class Exec, class Strategy>
using BackendFor = typename decltype(choose_backend<Exec, Strategy>())::type;

} // namespace truefold::detail
