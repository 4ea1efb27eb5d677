// What Kokkos cannot say or do by itself on a GPU. The library has these where BACKEND=Kokkos has
// one. A stream is a cudaStream_t or a hipStream_t, or points to a sycl::queue.
#pragma once

#include <truefold/detail/kokkos/spaces.hpp>
#include <truefold/detail/utility/function_ref.hpp>

namespace truefold::detail::kokkos {

void* stream_of(const KokkosDefault& exec);

/// Throws std::invalid_argument if the instance's device cannot reach this memory.
void check_device_pointer(const char* call, const KokkosDefault& exec, const char* role,
                          const void* pointer);

/// What `work` queues on `exec` comes after all that is on the stream, and before all that follows
/// there. An instance on the stream itself would have to be made for each call, since its owner may
/// end it at any time.
void in_order_with(const char* call, void* stream, const KokkosDefault& exec, FunctionRef<> work);

} // namespace truefold::detail::kokkos
