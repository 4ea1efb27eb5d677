#include "truefold_calls.hpp"

#include <optional>

namespace support {

#ifdef KOKKOS_ENABLE_CUDA
const Kokkos::Cuda& OnKokkosCuda::exec() {
  static std::optional<Kokkos::Cuda> instance;
  if (!instance) {
    instance.emplace(gpu_stream());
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
#endif
  return "";
}

int Runtime::host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

} // namespace support
