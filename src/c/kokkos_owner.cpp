#include "kokkos_owner.hpp"

#include <truefold/detail/kokkos_compat.hpp>

#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace truefold::detail::c {
namespace {

std::mutex mutex;
bool has_seen_kokkos = false;
/// The thread that started Kokkos, if one of ours did.
std::thread::id owner;

/// Left to itself, Kokkos would choose a card. It would abort without one, or during a capture.
int device_to_start_on([[maybe_unused]] const char* call, [[maybe_unused]] CudaStream stream) {
  int device = -1;
#ifdef KOKKOS_ENABLE_CUDA
  if (const cudaError_t status = cudaGetDevice(&device); status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + ": this Kokkos needs a GPU, but CUDA reports " +
                             cudaGetErrorName(status));
  }
  cudaStreamCaptureStatus capture{};
  if (cudaStreamIsCapturing(stream.get(), &capture) != cudaSuccess ||
      capture != cudaStreamCaptureStatusNone) {
    throw std::logic_error(std::string(call) + ": Kokkos cannot start while a CUDA graph is "
                                               "captured. Call truefold_initialize before that");
  }
#endif
  return device;
}

/// Returns false if another thread started Kokkos, which can end only there.
bool try_to_end() {
  const std::lock_guard lock(mutex);
  if (owner == std::this_thread::get_id()) {
    owner = {};
    if (Kokkos::is_initialized()) {
      Kokkos::finalize();
    }
  }
  return owner == std::thread::id{};
}

} // namespace

void start_kokkos(const char* call, CudaStream stream) {
  const std::lock_guard lock(mutex);
  if (!Kokkos::is_initialized()) {
    if (has_seen_kokkos || is_known_to_have_ended()) {
      throw std::logic_error(std::string(call) +
                             ": called after truefold_finalize or Kokkos::finalize");
    }
    initialize_quietly(device_to_start_on(call, stream));
    owner = std::this_thread::get_id();
    std::atexit([] { try_to_end(); });
  }
  has_seen_kokkos = true;
}

void end_own_kokkos() {
  if (!try_to_end()) {
    throw std::logic_error("truefold_finalize: only the thread that started Kokkos can end it");
  }
}

} // namespace truefold::detail::c
