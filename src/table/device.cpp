#include "device_code.hpp"

namespace truefold::detail::table {

void DeviceQueue::check_may_block() const {
  in_order(*this, [&](const GpuExec& exec) { GpuBackend::check_may_block(call, exec); });
}

#if TRUEFOLD_BACKEND_CUDA

void DeviceQueue::check_pointer(const char* role, const void* pointer) const {
  cuda::check_device_pointer(call, exec_of(*this), role, pointer);
}

std::shared_ptr<void> DeviceQueue::allocate_zeros(std::size_t bytes) const {
  return cuda::Workspace(call, exec_of(*this)).allocate_zeros(bytes);
}

void DeviceQueue::upload(void* to, const void* from, std::size_t bytes) const {
  cuda::Workspace(call, exec_of(*this)).copy(to, from, bytes);
}

void DeviceQueue::download(void* to, const void* from, std::size_t bytes) const {
  upload(to, from, bytes);
}

#else

void DeviceQueue::check_pointer(const char* role, const void* pointer) const {
  kokkos::check_device_pointer(call, GpuExec(), role, pointer);
}

std::shared_ptr<void> DeviceQueue::allocate_zeros(std::size_t bytes) const {
  std::shared_ptr<void> memory;
  in_order(*this,
           [&](const GpuExec& exec) { memory = GpuBackend::allocate_zeros(call, exec, bytes); });
  return memory;
}

void DeviceQueue::upload(void* to, const void* from, std::size_t bytes) const {
  in_order(*this, [&](const GpuExec& exec) { GpuBackend::upload(call, exec, to, from, bytes); });
}

void DeviceQueue::download(void* to, const void* from, std::size_t bytes) const {
  in_order(*this, [&](const GpuExec& exec) { GpuBackend::download(call, exec, to, from, bytes); });
}

#endif

} // namespace truefold::detail::table
