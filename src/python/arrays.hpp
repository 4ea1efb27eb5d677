// From DLPack's tensors to the arrays of a run-time call.
#pragma once

#include "../c/invocation.hpp"

#include <nanobind/ndarray.h>

namespace truefold::detail::python {

namespace nb = nanobind;
using Tensor = nb::ndarray<nb::ro>;

/// What the messages of the compiled code start with.
inline constexpr const char* call_name = "truefold";

// Each throws std::invalid_argument for a tensor that it would misread.
table::Type type_of(nb::dlpack::dtype type);
bool is_on_device(const Tensor& tensor);
Argument argument_of(const Tensor& tensor);
/// For the types that C has.
c::Array array_of(const Tensor& tensor);
std::optional<c::Array> array_of(const std::optional<Tensor>& tensor);

/// The number of a cudaStream_t.
inline void* stream_of(std::uintptr_t number) {
  return reinterpret_cast<void*>(number); // NOLINT(performance-no-int-to-ptr)
}

} // namespace truefold::detail::python
