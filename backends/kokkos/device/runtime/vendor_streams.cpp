// For CUDA and HIP, whose runtimes differ only in their names.
#include <truefold/backends/kokkos/device/runtime/vendor.hpp>

#ifdef KOKKOS_ENABLE_HIP
#define TRUEFOLD_VENDOR(name) hip##name
#else
#define TRUEFOLD_VENDOR(name) cuda##name
#endif

namespace truefold::detail::kokkos {
namespace {

using Stream = TRUEFOLD_VENDOR(Stream_t);
using Event = TRUEFOLD_VENDOR(Event_t);

#ifdef KOKKOS_ENABLE_HIP
using Attributes = hipPointerAttribute_t;
constexpr auto reads_host_memory = hipDeviceAttributePageableMemoryAccess;
Stream own_stream(const KokkosDefault& exec) { return exec.hip_stream(); }
int device_of(const KokkosDefault& exec) { return exec.hip_device(); }
#else
using Attributes = cudaPointerAttributes;
constexpr auto reads_host_memory = cudaDevAttrPageableMemoryAccess;
Stream own_stream(const KokkosDefault& exec) { return exec.cuda_stream(); }
int device_of(const KokkosDefault& exec) { return exec.cuda_device(); }
#endif

void check(const char* call, TRUEFOLD_VENDOR(Error_t) status) {
  if (status != TRUEFOLD_VENDOR(Success)) {
    // Otherwise Kokkos would take it for its own, and abort.
    static_cast<void>(TRUEFOLD_VENDOR(GetLastError)());
    throw std::runtime_error(std::string(call) + ": the GPU's runtime reports " +
                             TRUEFOLD_VENDOR(GetErrorName)(status));
  }
}

void order(const char* call, Stream earlier, Stream later) {
  Event event = nullptr;
  check(call, TRUEFOLD_VENDOR(EventCreateWithFlags)(&event, TRUEFOLD_VENDOR(EventDisableTiming)));
  const std::shared_ptr<void> owner(event, TRUEFOLD_VENDOR(EventDestroy));
  check(call, TRUEFOLD_VENDOR(EventRecord)(event, earlier));
  check(call, TRUEFOLD_VENDOR(StreamWaitEvent)(later, event, 0));
}

} // namespace

void* stream_of(const KokkosDefault& exec) { return own_stream(exec); }

void check_device_pointer(const char* call, const KokkosDefault& exec, const char* role,
                          const void* pointer) {
  Attributes attributes{};
  check(call, TRUEFOLD_VENDOR(PointerGetAttributes)(&attributes, pointer));
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(std::string(call) + ": the " + role + cause);
  };
  if (attributes.type == TRUEFOLD_VENDOR(MemoryTypeUnregistered)) {
    int can_read = 0;
    check(call, TRUEFOLD_VENDOR(DeviceGetAttribute)(&can_read, reads_host_memory, device_of(exec)));
    if (can_read == 0) {
      refuse(" should be on the device, but it points to host memory");
    }
  } else if (attributes.type == TRUEFOLD_VENDOR(MemoryTypeDevice) &&
             attributes.device != device_of(exec)) {
    refuse(" lies on device " + std::to_string(attributes.device) + ", but Kokkos runs on device " +
           std::to_string(device_of(exec)));
  }
}

void in_order_with(const char* call, void* stream, const KokkosDefault& exec, FunctionRef<> work) {
  auto* const theirs = static_cast<Stream>(stream);
  TRUEFOLD_VENDOR(StreamCaptureStatus) capture{};
  check(call, TRUEFOLD_VENDOR(StreamIsCapturing)(theirs, &capture));
  if (capture != TRUEFOLD_VENDOR(StreamCaptureStatusNone)) {
    throw std::logic_error(std::string(call) + ": with BACKEND=Kokkos, a call from C or Fortran "
                                               "cannot be captured in a graph");
  }
  if (theirs == own_stream(exec)) {
    return work();
  }
  order(call, theirs, own_stream(exec));
  try {
    work();
  } catch (...) {
    exec.fence();
    throw;
  }
  order(call, own_stream(exec), theirs);
}

} // namespace truefold::detail::kokkos
