// The two things that every call asks of Kokkos: whether it runs, and whether a tool listens.
#include <truefold/config.hpp>
#include <truefold/detail/call/checks.hpp>
#include <truefold/detail/job/profiling.hpp>

#include <Kokkos_Core.hpp>

#if TRUEFOLD_BACKEND_CUDA && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define TRUEFOLD_HAS_NVTX
#endif

#include <cstdlib>

namespace truefold::detail {
namespace {

std::string label_of(const char* call, const Argument& input) {
  const std::string name = input.label();
  return name.empty() ? call : call + ("(" + name + ")");
}

#ifdef TRUEFOLD_HAS_NVTX
/// NVTX finds its tool through this variable.
bool has_nsight() {
  static const bool has = std::getenv("NVTX_INJECTION64_PATH") != nullptr;
  return has;
}
#endif

} // namespace

void check_kokkos_is_running(const char* call) {
  if (!Kokkos::is_initialized()) {
    throw std::logic_error(std::string(call) +
                           ": called before Kokkos::initialize or after Kokkos::finalize");
  }
}

Region::Region(const char* call, const Argument& input, bool may_fence)
    : tells_kokkos_(may_fence && Kokkos::Tools::profileLibraryLoaded()) {
  if (tells_kokkos_) {
    Kokkos::Tools::pushRegion(label_of(call, input));
  }
#ifdef TRUEFOLD_HAS_NVTX
  nvtxRangePushA(has_nsight() ? label_of(call, input).c_str() : call);
#endif
}

Region::~Region() {
#ifdef TRUEFOLD_HAS_NVTX
  nvtxRangePop();
#endif
  if (tells_kokkos_) {
    Kokkos::Tools::popRegion();
  }
}

KernelEvent::KernelEvent(const char* call, const char* kernel, bool may_fence)
    : tells_kokkos_(may_fence && Kokkos::Tools::profileLibraryLoaded()) {
  if (tells_kokkos_) {
    // A tool reads the kind of device from the top byte.
    constexpr auto device =
        static_cast<std::uint32_t>(Kokkos::Tools::Experimental::DeviceType::Cuda) << 24U;
    Kokkos::Tools::beginParallelReduce(std::string(call) + "::" + kernel, device, &id_);
  }
}

KernelEvent::~KernelEvent() {
  if (tells_kokkos_) {
    Kokkos::Tools::endParallelReduce(id_);
  }
}

} // namespace truefold::detail
