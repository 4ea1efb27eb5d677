// The half of device.hpp that only the GPU's compiler takes.
#pragma once

#include "device.hpp"

#include <truefold/config.hpp>

#if TRUEFOLD_BACKEND_CUDA
#include <truefold/backends/cuda/backend.hpp>
#include <truefold/backends/cuda/labels.cuh>
#else
#include <truefold/backends/kokkos/device/labels.hpp>
#include <truefold/backends/kokkos/device/runtime/vendor.hpp>
#endif

namespace truefold::detail::table {

#if TRUEFOLD_BACKEND_CUDA

using GpuExec = CudaStream;
using GpuBackend = cuda::CudaBackend<strategy::Automatic>;

inline GpuExec exec_of(const DeviceQueue& queue) {
  return CudaStream(static_cast<CUstream_st*>(queue.stream));
}
template <class Use> void in_order(const DeviceQueue& queue, const Use& use) {
  use(exec_of(queue));
}
template <class Work>
void for_each_index(const DeviceQueue& queue, std::int64_t count, const Work& work) {
  cuda::for_each_index(cuda::Workspace(queue.call, exec_of(queue)), count, work);
}

#else

using GpuExec = KokkosDefault;
using GpuBackend = kokkos::DeviceBackend<GpuExec>;

template <class Use> void in_order(const DeviceQueue& queue, const Use& use) {
  const GpuExec exec;
  kokkos::in_order_with(queue.call, queue.stream, exec, [&] { use(exec); });
}
template <class Work>
void for_each_index(const DeviceQueue& queue, std::int64_t count, const Work& work) {
  in_order(queue,
           [&](const GpuExec& exec) { kokkos::launch_threads(queue.call, exec, count, work); });
}

#endif

} // namespace truefold::detail::table
