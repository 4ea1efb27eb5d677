// The backend that runs the CUDA kernels. call/backends.hpp says what a backend has. A host
// compiler gets the precompiled kernels alone.
#pragma once

#include <truefold/backends/cuda/exact/kernels.cuh>
#include <truefold/backends/cuda/runtime/workspace.hpp>
#include <truefold/detail/job/labels.hpp>
#include <truefold/detail/job/precompiled.hpp>
#include <truefold/detail/job/profiling.hpp>
#include <truefold/strategies.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/classic/launch.cuh>
#endif

namespace truefold::detail::cuda {

#define TRUEFOLD_DETAIL_CUDA_INSTANCE(Op, T)                                                       \
  template void reduce_dense<false>(                                                               \
      Workspace&, const Reduction<PlainReducer<Op, T>, T, PlainReducer<Op, T>::Result>&);
#define TRUEFOLD_DETAIL_EXTERN_CUDA(Op, T) extern TRUEFOLD_DETAIL_CUDA_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_CUDA)

template <class Strategy> class CudaBackend {
public:
  CudaBackend(const char* call, const Queue& queue, const Argument& input)
      : workspace_(call, queue), region_(call, input, !workspace_.is_captured()) {}

  template <class In, class Op, class Out, class Cut> void run(const Job<In, Op, Out, Cut>& job) {
    if constexpr (is_by_label<decltype(In::formula)> && has_compiler) {
      reduce_by_label(workspace_, job, nullptr);
    } else if constexpr (exact_count<Op> > 0 && has_compiler) {
      static_assert(is_automatic, "truefold: the classic strategies have no exact form");
      reduce_exactly(workspace_, job,
                     [&](const auto& first) { launch_form(kernel_form(first), job.cut); });
    } else {
      launch_form(kernel_form(job), job.cut);
    }
    // An exact operator's second pass may replace a result, and a count of runs comes before them.
    ends_with_result_ = exact_count<Op> == 0 && is_automatic && requires { job.cut.positions; };
    if (host_result_ == nullptr) {
      workspace_.submit();
    }
  }

  template <class DenseJob> void run_to_states(const DenseJob& job, StateOf<DenseJob>* states) {
    const std::int64_t outputs = job.inputs.shape().outputs();
    if (outputs == 1) {
      launch_to(job, slot_for(states));
      return finish(states);
    }
    const std::size_t bytes = outputs * sizeof(*states);
    const std::shared_ptr<void> many = workspace_.allocate_zeros(bytes);
    launch_to(job, static_cast<StateOf<DenseJob>*>(many.get()));
    workspace_.copy(states, many.get(), bytes);
  }

  template <class Work> void each(std::int64_t count, const Work& work) {
    static_assert(has_compiler || never<Work>, "truefold: nvcc must compile this call on the GPU: "
                                               "name its file in truefold_device_sources()");
    if (count > 0) {
      for_each_index(workspace_, count, work);
      workspace_.submit();
    }
  }

  /// The kernel writes straight to the host, which saves a copy.
  template <class T> T* slot_for(T* /*value*/) {
    static_assert(sizeof(T) <= Workspace::max_result_bytes);
    host_result_ = workspace_.host_result();
    return static_cast<T*>(host_result_);
  }

  template <class T> void finish(T* value) {
    if (ends_with_result_ && Real<T>) {
      workspace_.wait_for_result();
    } else {
      workspace_.wait();
    }
    *value = *static_cast<const T*>(host_result_);
  }

  template <class DenseJob>
  static std::string plan(const char* call, const Queue& queue, const DenseJob& job) {
    const DeviceScope scope(call, queue);
    const auto form = kernel_form(job.with(estimating(job.op), job.results));
    if (const auto plan = one_pass_plan<Estimating>(form, scope.limits())) {
      return to_string(*plan, form.shape);
    }
    return to_string(make_plan(form.shape, kernel_traits_of(form), scope.limits()), form.shape);
  }

  static int output_tile_length(const Traversal& traversal) {
    return is_automatic ? cuda::output_tile_length(traversal.shape()) : 1;
  }

  /// Kokkos's fence would abort where this throws.
  static void wait(const char* call, const Queue& queue) { cuda::wait(call, queue); }

  static bool is_captured(const char* call, const Queue& queue) {
    return cuda::is_captured(call, queue);
  }
  static void check_may_block(const char* call, const Queue& queue) {
    cuda::check_may_block(call, queue);
  }

  static std::shared_ptr<void> allocate(const char* call, const Queue& queue, std::size_t bytes) {
    return cuda::allocate(call, queue, bytes);
  }

  static std::shared_ptr<void> allocate_zeros(const char* call, const Queue& queue,
                                              std::size_t bytes) {
    std::shared_ptr<void> memory = allocate(call, queue, bytes);
    const Workspace workspace(call, queue);
    workspace.check(cudaMemsetAsync(memory.get(), 0, bytes, workspace.stream()), "cudaMemsetAsync");
    return memory;
  }

  static void download(const char* call, const Queue& queue, void* to, const void* from,
                       std::size_t bytes) {
    Workspace workspace(call, queue);
    workspace.check_may_block();
    workspace.copy(to, from, bytes);
  }

  static void upload(const char* call, const Queue& queue, void* to, const void* from,
                     std::size_t bytes) {
    download(call, queue, to, from, bytes);
  }

  template <class Out, class Result>
  static void store(const char* call, const Queue& queue, PutEach<Out, Result> put_each,
                    std::int64_t count) {
    const std::shared_ptr<void> copy = allocate(call, queue, count * sizeof(Result));
    Workspace workspace(call, queue);
    workspace.copy(copy.get(), put_each.values, count * sizeof(Result));
    put_each.values = static_cast<Result*>(copy.get());
    for_each_index(workspace, count, put_each);
    workspace.wait();
  }

private:
  static constexpr bool is_automatic = std::is_same_v<Strategy, strategy::Automatic>;
#ifdef __CUDACC__
  static constexpr bool has_compiler = true;
#else
  static constexpr bool has_compiler = false;
#endif

  template <class DenseJob> void launch_to(const DenseJob& job, StateOf<DenseJob>* states) {
    if constexpr (ByLabel<DenseJob> && has_compiler) {
      reduce_by_label(workspace_, job, states);
    } else if constexpr (ExactReducer<decltype(reducer_of(job))> && has_compiler) {
      sum_unrounded(workspace_, job, states);
    } else {
      launch_form(kernel_form(job, states), job.cut);
      ends_with_result_ = true;
    }
  }

  template <class Form, class Cut> void launch_form(const Form& form, const Cut& /*cut*/) {
    if constexpr (is_in_library<Form> && is_automatic) {
      reduce_dense<false>(workspace_, form);
    } else if constexpr (!has_compiler) {
      static_assert(never<Form>, "truefold: this call on the GPU is not precompiled, so nvcc must "
                                 "compile it: name its file in truefold_device_sources()");
    } else if constexpr (!is_automatic) {
      reduce(workspace_, form, Strategy{});
    } else if constexpr (requires { form.bounds; }) {
      reduce(workspace_, form);
    } else {
      reduce_dense<std::is_same_v<Cut, Dense<true>>>(workspace_, form);
    }
  }

  Workspace workspace_;
  Region region_;
  /// Null unless the call blocks.
  void* host_result_ = nullptr;
  bool ends_with_result_ = false;
};

} // namespace truefold::detail::cuda
