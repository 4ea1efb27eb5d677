#include "kokkos_owner.hpp"

#include <truefold/backends/kokkos/host/threads/spaces.hpp>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <thread>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace truefold::detail::c {
namespace {

std::mutex mutex;
/// Lets later calls pass without the mutex.
std::atomic<bool> has_seen_kokkos = false;
std::atomic<bool> has_ended = false;
/// The thread that started Kokkos, if one of ours did.
std::thread::id owner;

/// Left to itself, Kokkos would choose a card. It would abort without one, or during a capture.
int device_to_start_on([[maybe_unused]] const char* call, [[maybe_unused]] void* stream) {
  int device = -1;
#ifdef KOKKOS_ENABLE_CUDA
  if (const cudaError_t status = cudaGetDevice(&device); status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + ": this Kokkos needs a GPU, but CUDA reports " +
                             cudaGetErrorName(status));
  }
  cudaStreamCaptureStatus capture{};
  if (cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture) != cudaSuccess ||
      capture != cudaStreamCaptureStatusNone) {
    throw std::logic_error(std::string(call) + ": Kokkos cannot start while a CUDA graph is "
                                               "captured. Call truefold_initialize before that");
  }
#elif defined(KOKKOS_ENABLE_HIP)
  if (const hipError_t status = hipGetDevice(&device); status != hipSuccess) {
    throw std::runtime_error(std::string(call) + ": this Kokkos needs a GPU, but HIP reports " +
                             hipGetErrorName(status));
  }
#elif defined(KOKKOS_ENABLE_SYCL)
#ifdef KOKKOS_ARCH_INTEL_GPU
  constexpr auto kind = sycl::info::device_type::gpu;
#else
  constexpr auto kind = sycl::info::device_type::all;
#endif
  if (sycl::device::get_devices(kind).empty()) {
    throw std::runtime_error(std::string(call) + ": this Kokkos needs a GPU, but SYCL finds none");
  }
#endif
  return device;
}

/// Kokkos 5 ends its host instance with the last copy, and aborts if that is inside a region. So an
/// exit from there keeps one copy for ever.
void end_at_exit() {
  end_own_kokkos();
  if (Kokkos::is_initialized()) {
    [[maybe_unused]] static const KokkosHost* const volatile kept = new KokkosHost;
  }
}

/// Kokkos counts the threads of one team, and fails if its next team is smaller.
void start_with_a_full_team(int device) {
#ifdef KOKKOS_ENABLE_OPENMP
  const struct FixedTeams {
    int was_dynamic = omp_get_dynamic();
    FixedTeams() { omp_set_dynamic(0); }
    ~FixedTeams() { omp_set_dynamic(was_dynamic); }
  } fixed_teams;
#endif
  initialize_quietly(device);
}

} // namespace

table::Threads start_kokkos(const char* call, void* stream) {
  if (has_seen_kokkos && !has_ended && Kokkos::is_initialized()) {
    return table::Threads::kokkos;
  }
  const std::lock_guard lock(mutex);
  if (has_ended || (!Kokkos::is_initialized() && (has_seen_kokkos || is_known_to_have_ended()))) {
    throw std::logic_error(std::string(call) +
                           ": called after truefold_finalize or Kokkos::finalize");
  }
  if (!Kokkos::is_initialized()) {
    if (kokkos::is_in_parallel_region()) {
      return table::Threads::openmp;
    }
    start_with_a_full_team(device_to_start_on(call, stream));
    owner = std::this_thread::get_id();
    std::atexit(end_at_exit);
  }
  has_seen_kokkos = true;
  return table::Threads::kokkos;
}

void end_own_kokkos() {
  const std::lock_guard lock(mutex);
  if (owner == std::thread::id{}) {
    return;
  }
  has_ended = true;
  if (owner == std::this_thread::get_id() && !kokkos::is_in_parallel_region()) {
    owner = {};
    if (Kokkos::is_initialized()) {
      Kokkos::finalize();
    }
  }
}

} // namespace truefold::detail::c
