// For SYCL.
#include <truefold/backends/kokkos/device/runtime/vendor.hpp>

namespace truefold::detail::kokkos {

void* stream_of(const KokkosDefault& exec) { return &exec.sycl_queue(); }

void check_device_pointer(const char* call, const KokkosDefault& exec, const char* role,
                          const void* pointer) {
  const sycl::queue& queue = exec.sycl_queue();
  const auto refuse = [&](const char* cause) {
    throw std::invalid_argument(std::string(call) + ": the " + role + cause);
  };
  const sycl::usm::alloc kind = sycl::get_pointer_type(pointer, queue.get_context());
  if (kind == sycl::usm::alloc::unknown &&
      !queue.get_device().has(sycl::aspect::usm_system_allocations)) {
    refuse(" should be on the device, but it points to host memory, or to another SYCL context's");
  }
  if (kind == sycl::usm::alloc::device &&
      sycl::get_pointer_device(pointer, queue.get_context()) != queue.get_device()) {
    refuse(" lies on another device than the one that Kokkos runs on");
  }
}

void in_order_with(const char* call, void* stream, const KokkosDefault& exec, FunctionRef<> work) {
  sycl::queue& own = exec.sycl_queue();
  auto* const theirs = static_cast<sycl::queue*>(stream);
  if (theirs != nullptr && *theirs == own) {
    return work();
  }
  if (theirs != nullptr && theirs->get_context() != own.get_context()) {
    throw std::invalid_argument(std::string(call) +
                                ": the queue has another SYCL context than Kokkos has");
  }
  if (theirs != nullptr) {
    own.ext_oneapi_submit_barrier({theirs->ext_oneapi_submit_barrier()});
  }
  try {
    work();
  } catch (...) {
    exec.fence();
    throw;
  }
  if (theirs != nullptr) {
    theirs->ext_oneapi_submit_barrier({own.ext_oneapi_submit_barrier()});
  } else {
    // SYCL has no default queue, so the caller has nothing else to wait for.
    exec.fence();
  }
}

} // namespace truefold::detail::kokkos
