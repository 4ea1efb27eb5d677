// Chooses the backend for an execution space and a strategy. A backend lives for one call, and has:
//
//   run(job)                     queues a Job
//   run_to_states(job, states)   brings each output's state to the host, in the job's order
//   each(count, work)            queues `work(i)` for each i below `count`
//   slot_for(&value)             where a job must write, for its result to reach `value`
//   finish(&value)               waits, and brings that result there
//
// Its static functions are:
//
//   plan(job)                    says what `run` would do
//   output_tile_length(traversal)      how many neighbours in the output to take together
//   wait(exec)                   waits for all that is queued
//   check_may_block(exec)        throws where nothing may wait
//   allocate(bytes)              memory for a plain array
//   allocate_zeros(bytes)        on a device: the same, filled with zeros
//   download(to, from, bytes)    copies to the host, and waits; `upload` goes the other way
//   store(put_each, count)       writes results that are on the host, and waits
#pragma once

#include <truefold/detail/call/arrays.hpp>
#include <truefold/strategies.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/backends/kokkos/device/backend.hpp>
#include <truefold/backends/kokkos/device/runtime/vendor.hpp>
#include <truefold/backends/kokkos/host/backend.hpp>
#include <truefold/backends/kokkos/host/threads/spaces.hpp>
#endif
#if TRUEFOLD_BACKEND_CUDA
#include <truefold/backends/cuda/backend.hpp>
#endif

namespace truefold::detail {

#if TRUEFOLD_DETAIL_SEES_KOKKOS
using kokkos::DeviceBackend;

template <class Exec> struct HostBackendOn : kokkos::HostBackend {
  HostBackendOn(const char* call, const Exec& exec, const Argument& input)
      : HostBackend(kokkos::threads_of(call, exec), input) {}

  static std::string plan(const char* call, const Exec& exec, const auto& job) {
    return HostBackend::plan(kokkos::threads_of(call, exec), job);
  }
};
#else
template <class Exec> class DeviceBackend;
template <class Exec> struct HostBackendOn;
#endif

#if TRUEFOLD_BACKEND_CUDA
using cuda::CudaBackend;

template <class Exec>
concept CudaExec = std::is_convertible_v<const Exec&, cuda::Queue>;
#else
template <class Strategy> class CudaBackend;

template <class Exec>
concept CudaExec = false;
#endif

/// A DeviceArray's pointer is the caller's word alone, and a View's type does not tell its card. A
/// pointer that the kernel cannot reach would end the GPU's context.
template <class Exec, class Array>
void check_location([[maybe_unused]] const char* call, [[maybe_unused]] const Exec& exec,
                    [[maybe_unused]] const char* role, [[maybe_unused]] const Array& array) {
#if TRUEFOLD_BACKEND_CUDA
  if constexpr (CudaExec<Exec>) {
    if (array.size() > 0 && array.data() != nullptr &&
        (PlainDeviceArray<Array> || cuda::has_several_cards())) {
      cuda::check_device_pointer(call, exec, role, array.data());
    }
  }
#elif TRUEFOLD_DETAIL_KOKKOS_ON_GPU
  if constexpr (std::is_same_v<Exec, KokkosDefault> && PlainDeviceArray<Array>) {
    if (array.size() > 0 && array.data() != nullptr) {
      kokkos::check_device_pointer(call, exec, role, array.data());
    }
  }
#endif
}

template <class Exec, class Strategy> auto choose_backend() {
  if constexpr (CudaExec<Exec> && !std::is_same_v<Strategy, strategy::Fallback>) {
    return std::type_identity<CudaBackend<Strategy>>{};
  } else {
    static_assert(!ClassicStrategy<Strategy>, "truefold: the classic strategies are CUDA kernels: "
                                              "they need BACKEND=CUDA and device memory");
    static_assert(!std::is_same_v<Exec, CudaStream>,
                  "truefold: a CudaStream runs only the CUDA kernels: it needs BACKEND=CUDA, and "
                  "not strategy::Fallback");
    return std::type_identity<
        std::conditional_t<HostExec<Exec>, HostBackendOn<Exec>, DeviceBackend<Exec>>>{};
  }
}

template <class Exec, class Strategy = strategy::Automatic>
using BackendFor = typename decltype(choose_backend<Exec, Strategy>())::type;

} // namespace truefold::detail
