#include "truefold_calls.hpp"

#include <optional>

namespace support {

#ifdef SUPPORT_HAS_KOKKOS_GPU
const Kokkos::DefaultExecutionSpace& OnKokkosGpu::exec() {
  static std::optional<Kokkos::DefaultExecutionSpace> instance;
  if (!instance) {
#if TRUEFOLD_BACKEND_CUDA
    instance.emplace(gpu_stream());
#else
    instance.emplace();
#endif
    Kokkos::push_finalize_hook([] { instance.reset(); });
  }
  return *instance;
}
#endif

Runtime::Runtime() { Kokkos::initialize(); }
Runtime::~Runtime() { Kokkos::finalize(); }

std::string Runtime::obstacle() {
#ifdef KOKKOS_ENABLE_CUDA
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) {
    return "this Kokkos was built for CUDA, and there is no usable GPU";
  }
#elif TRUEFOLD_DETAIL_KOKKOS_ON_GPU
  return gpu_obstacle();
#endif
  return "";
}

int Runtime::host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

} // namespace support
