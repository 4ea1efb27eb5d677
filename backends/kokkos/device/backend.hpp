// The Kokkos backend on a device. call/backends.hpp says what a backend has.
#pragma once

#include <truefold/backends/kokkos/device/dense/reduce.hpp>
#include <truefold/backends/kokkos/device/exact/estimate.hpp>
#include <truefold/backends/kokkos/device/exact/second_pass.hpp>
#include <truefold/detail/job/exact_operators.hpp>
#include <truefold/detail/job/labels.hpp>
#include <truefold/detail/job/precompiled.hpp>
#include <truefold/detail/job/profiling.hpp>
#include <truefold/detail/kokkos/spaces.hpp>

namespace truefold::detail::kokkos {

#if TRUEFOLD_DETAIL_KOKKOS_ON_GPU
#define TRUEFOLD_DETAIL_DEVICE_INSTANCE(Op, T)                                                     \
  template void reduce_dense<false>(                                                               \
      const Device<KokkosDefault>&,                                                                \
      const Reduction<PlainReducer<Op, T>, T, PlainReducer<Op, T>::Result>&);
#define TRUEFOLD_DETAIL_EXTERN_DEVICE(Op, T) extern TRUEFOLD_DETAIL_DEVICE_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_DEVICE)
#endif

template <class Exec> class DeviceBackend {
public:
  DeviceBackend(const char* call, const Exec& exec, const Argument& input)
      : region_(call, input), device_{call, exec} {}

  template <ByLabel LabelJob> void run(const LabelJob& job) {
    reduce_by_label(device_, job, nullptr);
  }

  /// Exact operators get an estimate, and then each redoes what that has left in doubt.
  template <class In, class Op, class Out, class Cut>
    requires(!ByLabel<Job<In, Op, Out, Cut>>)
  void run(const Job<In, Op, Out, Cut>& job) {
    std::array<Signal, exact_count<Op>> doubts{};
    auto* next = doubts.data();
    const auto first = with_methods(job.op, [&] {
      *next = device_.scratch.new_signal();
      return ByEstimate<Signal>{*next++};
    });
    launch<Cut>(kernel_form(job.with(first, job.results)));
    next = doubts.data();
    for_each_exact(job.op, job.results, [&](const auto& exact, const auto& its_results) {
      redo(kernel_form(job.with(exact, its_results)), *next++);
    });
  }

  template <class DenseJob> void run_to_states(const DenseJob& job, StateOf<DenseJob>* states) {
    const std::int64_t outputs = job.inputs.shape().outputs();
    const std::size_t bytes = outputs * sizeof(*states);
    std::shared_ptr<void> many;
    if (outputs > 1) {
      many = allocate_zeros(device_.call, device_.exec, bytes);
    }
    auto* const own = static_cast<StateOf<DenseJob>*>(many ? many.get() : device_.scratch.result());
    if constexpr (ByLabel<DenseJob>) {
      reduce_by_label(device_, job, own);
    } else if constexpr (ExactReducer<decltype(reducer_of(job))>) {
      sum_exactly(device_, kernel_form(job, own), Signal{});
    } else {
      launch<decltype(job.cut)>(kernel_form(job, own));
    }
    download(device_.call, device_.exec, states, own, bytes);
  }

  template <class DenseJob>
  static std::string plan(const char* /*call*/, const Exec& exec, const DenseJob& job) {
    const auto form = kernel_form(
        job.with(with_methods(job.op, [] { return ByEstimate<Signal>{}; }), job.results));
    return describe("Kokkos device", make_plan(form.shape, kernel_traits_of(form), limits_of(exec)),
                    form.shape);
  }

  template <class Work> void each(std::int64_t count, const Work& work) const {
    launch_threads(device_.call, device_.exec, count, work);
  }

  template <class T> T* slot_for(T* /*value*/) { return static_cast<T*>(device_.scratch.result()); }
  template <class T> void finish(T* value) {
    download(device_.call, device_.exec, value, device_.scratch.result(), sizeof(T));
  }

  static int output_tile_length(const Traversal& traversal) {
    return gpu::output_tile_length(traversal.shape());
  }
  static void wait(const char* /*call*/, const Exec& exec) { exec.fence(); }
  static void check_may_block(const char* /*call*/, const Exec& /*exec*/) {}

  static std::shared_ptr<void> allocate(const char* call, const Exec& exec, std::size_t bytes) {
    const auto view = std::make_shared<Bytes>(
        allocate_view<Bytes>(call, uninitialized<Bytes>(exec, call), bytes));
    // Under HIP, Kokkos frees before it waits.
    return {view->data(), [view, exec](void* /*memory*/) { exec.fence(); }};
  }

  /// No kernel writes a state's padding, and copying that would trip compute-sanitizer.
  static std::shared_ptr<void> allocate_zeros(const char* call, const Exec& exec,
                                              std::size_t bytes) {
    std::shared_ptr<void> memory = allocate(call, exec, bytes);
    Kokkos::deep_copy(exec, Bytes(static_cast<char*>(memory.get()), bytes), char{0});
    return memory;
  }

  template <class Out, class Result>
  static void store(const char* call, const Exec& exec, PutEach<Out, Result> put_each,
                    std::int64_t count) {
    const std::size_t bytes = count * sizeof(Result);
    const std::shared_ptr<void> values = allocate(call, exec, bytes);
    upload(call, exec, values.get(), put_each.values, bytes);
    put_each.values = static_cast<Result*>(values.get());
    launch_threads(call, exec, count, put_each);
    exec.fence();
  }

  static void upload(const char* /*call*/, const Exec& exec, void* to, const void* from,
                     std::size_t bytes) {
    copy<Bytes, HostBytes>(exec, to, from, bytes);
  }
  static void download(const char* /*call*/, const Exec& exec, void* to, const void* from,
                       std::size_t bytes) {
    copy<HostBytes, Bytes>(exec, to, from, bytes);
  }

private:
  using Bytes = Kokkos::View<char*, typename Exec::memory_space>;
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;

  template <class To, class From>
  static void copy(const Exec& exec, void* to, const void* from, std::size_t bytes) {
    Kokkos::deep_copy(exec, To(static_cast<char*>(to), bytes),
                      typename From::const_type(static_cast<const char*>(from), bytes));
    exec.fence();
  }

  template <class Cut, class Form> void launch(const Form& form) const {
    if constexpr (requires { form.bounds; }) {
      reduce_ragged(device_, form, Signal{});
    } else if constexpr (TRUEFOLD_DETAIL_KOKKOS_ON_GPU && is_in_library<Form>) {
      reduce_dense<false>(device_, form);
    } else {
      reduce_dense<std::is_same_v<Cut, Dense<true>>>(device_, form);
    }
  }

  template <class Form>
  void redo([[maybe_unused]] const Form& form, [[maybe_unused]] Signal doubts) const {
    if constexpr (!ExactReducer<decltype(form.reducer)>) {
      // A sum of integers needed no estimate.
    } else if constexpr (requires { form.bounds; }) {
      reduce_ragged(device_, form, doubts);
    } else {
      sum_exactly(device_, form, doubts);
    }
  }

  Region region_;
  Device<Exec> device_;
};

} // namespace truefold::detail::kokkos
