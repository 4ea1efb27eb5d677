#include "arrays.hpp"

namespace truefold::detail::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct Known {
  Code code;
  int bits;
  table::Type type;
  /// Zero unless C has it.
  int c_type = 0;
};

/// A complex number goes by its parts' type.
constexpr Known known_types[] = {
    {Code::Float, 64, table::Type::f64, TRUEFOLD_DOUBLE},
    {Code::Float, 32, table::Type::f32, TRUEFOLD_FLOAT},
    {Code::Int, 64, table::Type::i64, TRUEFOLD_INT64},
    {Code::Int, 32, table::Type::i32, TRUEFOLD_INT32},
    {Code::Bool, 8, table::Type::boolean, TRUEFOLD_BOOL},
    {Code::Complex, 64, table::Type::f32, TRUEFOLD_COMPLEX_FLOAT},
    {Code::Complex, 128, table::Type::f64, TRUEFOLD_COMPLEX_DOUBLE},
    {Code::Int, 8, table::Type::i8},
    {Code::Int, 16, table::Type::i16},
    {Code::UInt, 8, table::Type::u8},
    {Code::UInt, 16, table::Type::u16},
    {Code::UInt, 32, table::Type::u32},
    {Code::UInt, 64, table::Type::u64},
    {Code::Float, 16, table::Type::f16},
    {Code::Bfloat, 16, table::Type::bf16},
};

const Known& known(nb::dlpack::dtype own) {
  for (const Known& one : known_types) {
    if (static_cast<Code>(own.code) == one.code && own.bits == one.bits && own.lanes == 1) {
      return one;
    }
  }
  reject(call_name, "DLPack's type " + std::to_string(own.code) + " of " +
                        std::to_string(own.bits) + " bits is not an element type");
}

} // namespace

table::Type type_of(nb::dlpack::dtype type) {
  const Known& own = known(type);
  if (own.code == Code::Complex) {
    reject(call_name, "the table has no complex numbers");
  }
  return own.type;
}

bool is_on_device(const Tensor& tensor) {
  switch (tensor.device_type()) {
  case nb::device::cpu::value:
  case nb::device::cuda_host::value:
    return false;
  case nb::device::cuda::value:
  case nb::device::cuda_managed::value:
    if (!TRUEFOLD_BACKEND_CUDA) {
      reject(call_name, "the array is on a GPU, but this package was built without CUDA");
    }
    return true;
  default:
    reject(call_name, "DLPack's device type " + std::to_string(tensor.device_type()) +
                          " is neither the host nor a CUDA GPU");
  }
}

Argument argument_of(const Tensor& tensor) {
  const Known& own = known(tensor.dtype());
  const std::size_t rank = tensor.ndim();
  if (rank > max_rank) {
    reject(call_name, "an array has rank " + std::to_string(rank));
  }
  const int alignment = own.bits / (own.code == Code::Complex ? 16 : 8);
  if (tensor.size() > 0 && reinterpret_cast<std::uintptr_t>(tensor.data()) % alignment != 0) {
    reject(call_name,
           "an array does not start on a multiple of " + std::to_string(alignment) + " bytes");
  }
  const int bytes = own.bits / 8;
  AxisValues strides;
  for (const std::int64_t stride : std::span(tensor.stride_ptr(), rank)) {
    // CuPy 14 divides a negative stride in bytes as an unsigned number.
    strides.push_back(static_cast<std::int64_t>(static_cast<std::uint64_t>(stride) * bytes) /
                      bytes);
  }
  return {tensor.size() > 0 ? tensor.data() : nullptr, bytes,
          strided_layout(std::span(tensor.shape_ptr(), rank), strides)};
}

c::Array array_of(const Tensor& tensor) {
  return {argument_of(tensor), static_cast<truefold_type>(known(tensor.dtype()).c_type),
          is_on_device(tensor)};
}

std::optional<c::Array> array_of(const std::optional<Tensor>& tensor) {
  return tensor ? std::optional(array_of(*tensor)) : std::nullopt;
}

} // namespace truefold::detail::python
