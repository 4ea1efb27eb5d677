// The Kokkos backend on a device. call/backends.hpp says what a backend has.
#pragma once

#include <truefold/backends/kokkos/device/dense.hpp>
#include <truefold/detail/job/job.hpp>
#include <truefold/detail/job/profiling.hpp>

#include <sstream>

namespace truefold::detail::kokkos {

template <class Exec> class DeviceBackend {
public:
  DeviceBackend(const char* call, const Exec& exec, const Argument& input)
      : region_(call, input), call_(call), exec_(exec), scratch_(call, exec) {}

  template <class AnyJob> void run(const AnyJob& job) {
    reduce_on_device(call_, exec_, scratch_, kernel_form(job));
  }

  template <class DenseJob> void run_to_states(const DenseJob& job, StateOf<DenseJob>* states) {
    const std::int64_t outputs = job.inputs.shape().outputs();
    const std::size_t bytes = outputs * sizeof(*states);
    std::shared_ptr<void> many;
    if (outputs > 1) {
      many = allocate(call_, exec_, bytes);
      // No kernel writes a state's padding, and copying that would trip compute-sanitizer.
      Kokkos::deep_copy(exec_, Bytes(static_cast<char*>(many.get()), bytes), char{0});
    }
    auto* const own = static_cast<StateOf<DenseJob>*>(many ? many.get() : scratch_.result());
    reduce_on_device(call_, exec_, scratch_, kernel_form(job, own));
    fetch(states, own, bytes);
  }

  template <class DenseJob>
  static std::string plan(const char* /*call*/, const Exec& exec, const DenseJob& job) {
    const Shape& shape = job.inputs.shape();
    const DevicePlan own(shape, kernel_traits_of(kernel_form(job)), limits_of(exec));
    std::ostringstream text;
    text << "Kokkos device " << (own.takes_rows ? "rows" : "columns") << " kernel on " << shape
         << ": " << own.splits << " splits x " << own.lanes << " lanes for each output";
    return text.str();
  }

  template <class T> T* slot_for(T* /*value*/) { return static_cast<T*>(scratch_.result()); }
  template <class T> void finish(T* value) { fetch(value, scratch_.result(), sizeof(T)); }

  static int output_tile_length(const Traversal& /*traversal*/) { return 1; }
  static void wait(const char* /*call*/, const Exec& exec) { exec.fence(); }
  static void check_may_block(const char* /*call*/, const Exec& /*exec*/) {}

  static std::shared_ptr<void> allocate(const char* call, const Exec& exec, std::size_t bytes) {
    const auto view = std::make_shared<Bytes>(
        allocate_view<Bytes>(call, uninitialized<Bytes>(exec, call), bytes));
    return {view, view->data()};
  }

  template <class Out, class Result>
  static void store(const char* call, const Exec& exec, PutEach<Out, Result> put_each,
                    std::int64_t count) {
    const std::size_t bytes = count * sizeof(Result);
    const std::shared_ptr<void> copy = allocate(call, exec, bytes);
    Kokkos::deep_copy(exec, Bytes(static_cast<char*>(copy.get()), bytes),
                      HostBytes(reinterpret_cast<char*>(put_each.values), bytes));
    put_each.values = static_cast<Result*>(copy.get());
    launch_threads(call, exec, count, put_each);
    exec.fence();
  }

private:
  using Bytes = Kokkos::View<char*, typename Exec::memory_space>;
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;

  void fetch(void* to, void* from, std::size_t bytes) const {
    Kokkos::deep_copy(exec_, HostBytes(static_cast<char*>(to), bytes),
                      Bytes(static_cast<char*>(from), bytes));
    exec_.fence();
  }

  Region region_;
  const char* call_;
  const Exec& exec_;
  DeviceScratch<Exec> scratch_;
};

} // namespace truefold::detail::kokkos
