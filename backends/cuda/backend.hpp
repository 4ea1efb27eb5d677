// The backend that runs the CUDA kernels. detail/backends.hpp says what a backend has. A host
// compiler gets the precompiled kernels alone.
#pragma once

#include <truefold/backends/cuda/exact/estimate.hpp>
#include <truefold/backends/cuda/exact/plan.hpp>
#include <truefold/backends/cuda/workspace.hpp>
#include <truefold/detail/precompiled.hpp>
#include <truefold/detail/profiling.hpp>
#include <truefold/detail/ragged.hpp>
#include <truefold/detail/spaces.hpp>
#include <truefold/strategies.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/classic/launch.cuh>
#include <truefold/backends/cuda/exact/launch.cuh>
#endif

namespace truefold::detail {
namespace cuda {
template <class R, class T, class Out>
void reduce(Workspace& workspace, const Reduction<R, T, Out>& job, strategy::Automatic strategy);
}

template <class Job, class Strategy> inline constexpr bool is_precompiled = false;

#define TRUEFOLD_DETAIL_EXTERN_CUDA(Op, T)                                                         \
  extern TRUEFOLD_DETAIL_CUDA_INSTANCE(Op, T) template <>                                          \
  inline constexpr bool is_precompiled<PlainReduction<Op, T>, strategy::Automatic> = true;
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_CUDA)

inline cuda::Queue queue_of(const CudaStream& stream) { return {stream.get(), -1}; }
#if TRUEFOLD_DETAIL_SEES_KOKKOS && defined(KOKKOS_ENABLE_CUDA)
inline cuda::Queue queue_of(const Kokkos::Cuda& exec) {
  return {exec.cuda_stream(), device_of(exec)};
}
#endif

template <class Exec>
concept CudaExec = requires(const Exec& exec) { detail::queue_of(exec); };

template <class Exec, class Strategy> class CudaBackend {
public:
  CudaBackend(const char* call, const Exec& exec, const Argument& input)
      : workspace_(call, queue_of(exec)), region_(call, input, !workspace_.is_captured()) {}

  template <class Op, class Out, class MakeJob>
  void run(const Op& op, const Results<Out>& results, const MakeJob& make_job) {
#ifndef __CUDACC__
    static_assert(is_precompiled<decltype(make_job(op, results)), Strategy>,
                  "truefold: this call on the GPU is not precompiled, so nvcc must compile it: "
                  "name its file in truefold_device_sources()");
#endif
    if constexpr (exact_count<Op> > 0) {
      static_assert(std::is_same_v<Strategy, strategy::Automatic>,
                    "truefold: the classic strategies have no exact form");
      reduce_exactly(workspace_, op, results, make_job);
    } else {
      cuda::reduce(workspace_, make_job(op, results), Strategy{});
    }
    // An exact operator's second pass may replace a result, and a count of runs comes before them.
    ends_with_result_ = exact_count<Op> == 0 && !is_ragged<decltype(make_job(op, results))> &&
                        std::is_same_v<Strategy, strategy::Automatic>;
    if (host_result_ == nullptr) {
      workspace_.submit();
    }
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

  static int strip_length(const Traversal& traversal) {
    return std::is_same_v<Strategy, strategy::Automatic> ? cuda::strip_length(traversal.shape())
                                                         : 1;
  }
  /// Kokkos's fence would abort where this throws.
  static void wait(const char* call, const Exec& exec) { cuda::wait(call, queue_of(exec)); }
  static void check_may_block(const char* call, const Exec& exec) {
    cuda::check_may_block(call, queue_of(exec));
  }
  template <class Op, class Out, class MakeJob>
  static std::string plan(const char* call, const Exec& exec, const Op& op,
                          const Results<Out>& results, const MakeJob& make_job) {
    const cuda::DeviceScope scope(call, queue_of(exec));
    const auto job = make_job(cuda::estimating(op), results);
    const Footprint footprint = footprint_of(job);
    using R = decltype(job.reducer);
    using T = typename decltype(job.input)::Value;
    if constexpr (cuda::SumsPlainly<R, T, cuda::Estimating>) {
      if (cuda::suits_one_pass(job.shape, footprint, scope.limits())) {
        const cuda::LedgerNeeds needs{R::Format::words, false, std::is_same_v<T, float>};
        return to_string(cuda::make_ledger_plan(job.shape, footprint, needs, scope.limits()),
                         job.shape);
      }
    }
    return to_string(cuda::make_plan(job.shape, footprint, scope.limits()), job.shape);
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
  template <class Out, class Result>
  static void store(const char* call, const Exec& exec, PutEach<Out, Result> put_each,
                    std::int64_t count) {
    const std::shared_ptr<void> copy = allocate(call, exec, count * sizeof(Result));
    cuda::Workspace workspace(call, queue_of(exec));
    workspace.copy(copy.get(), put_each.values, count * sizeof(Result));
    put_each.values = static_cast<Result*>(copy.get());
    for_each_index(workspace, count, put_each);
    workspace.wait();
  }

private:
  cuda::Workspace workspace_;
  Region region_;
  /// Null unless the call blocks.
  void* host_result_ = nullptr;
  bool ends_with_result_ = false;
};

} // namespace truefold::detail
