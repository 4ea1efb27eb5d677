// For BACKEND=Kokkos, on its default instance.
#include "gpu.hpp"

#include <truefold/backends/kokkos/device/runtime/vendor.hpp>

namespace support {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Bytes = Kokkos::View<char*, Exec>;

} // namespace

#if defined(KOKKOS_ENABLE_SYCL)

std::string gpu_obstacle() {
  return sycl::device::get_devices().empty() ? "no usable GPU: SYCL finds no device" : "";
}
std::string gpu_name() {
  return Exec().sycl_queue().get_device().get_info<sycl::info::device::name>();
}
std::int64_t gpu::free_bytes() {
  return static_cast<std::int64_t>(
      Exec().sycl_queue().get_device().get_info<sycl::info::device::max_mem_alloc_size>());
}
void gpu::copy(std::byte* to, const std::byte* from, std::int64_t bytes) {
  Exec().sycl_queue().memcpy(to, from, bytes).wait_and_throw();
}

#else

#ifdef KOKKOS_ENABLE_HIP
#define VENDOR(name) hip##name
std::string gpu_name() { return Exec().hip_device_prop().name; }
#else
#define VENDOR(name) cuda##name
std::string gpu_name() { return Exec().cuda_device_prop().name; }
#endif

namespace {
void check(VENDOR(Error_t) status) {
  if (status != VENDOR(Success)) {
    throw std::runtime_error(VENDOR(GetErrorString)(status));
  }
}
} // namespace

std::string gpu_obstacle() {
  int count = 0;
  const auto status = VENDOR(GetDeviceCount)(&count);
  return status == VENDOR(Success)
             ? ""
             : std::string("no usable GPU: ") + VENDOR(GetErrorString)(status);
}
std::int64_t gpu::free_bytes() {
  std::size_t available = 0;
  std::size_t total = 0;
  check(VENDOR(MemGetInfo)(&available, &total));
  return static_cast<std::int64_t>(available);
}
void gpu::copy(std::byte* to, const std::byte* from, std::int64_t bytes) {
  check(VENDOR(MemcpyAsync)(to, from, bytes, VENDOR(MemcpyDefault),
                            static_cast<VENDOR(Stream_t)>(gpu_queue())));
  wait();
}

#endif

void* gpu_queue() { return truefold::detail::kokkos::stream_of(Exec()); }

std::shared_ptr<std::byte> gpu::allocate(std::int64_t bytes) {
  const auto view = std::make_shared<Bytes>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "buffer"), static_cast<std::size_t>(bytes));
  return {view, reinterpret_cast<std::byte*>(view->data())};
}

void gpu::fill(std::byte* data, std::byte value, std::int64_t bytes) {
  Kokkos::deep_copy(Bytes(reinterpret_cast<char*>(data), bytes), static_cast<char>(value));
}

void gpu::wait() { Exec().fence(); }

} // namespace support
