#include "descriptors.hpp"

#include "../core/text.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace truefold::detail::c {
namespace {

bool is_integer(const CFI_cdesc_t& array) {
  // These need not be distinct.
  constexpr std::array<CFI_type_t, 5> codes{CFI_type_int32_t, CFI_type_int64_t, CFI_type_int,
                                            CFI_type_long, CFI_type_long_long};
  return std::ranges::count(codes, array.type) > 0;
}

/// The standard names only `logical(c_bool)`. flang gives the other kinds the codes of C's least
/// integer types, which it uses for nothing else.
bool is_logical(const CFI_cdesc_t& array) {
#ifdef CFI_type_Logical
  return (array.type & CFI_type_mask) == CFI_type_Logical;
#else
  constexpr std::array<CFI_type_t, 3> wider{CFI_type_int_least16_t, CFI_type_int_least32_t,
                                            CFI_type_int_least64_t};
  return array.type == CFI_type_Bool || (std::ranges::count(wider, array.type) > 0 &&
                                         !is_integer(array) && array.type != CFI_type_int16_t);
#endif
}

truefold_type type_of(const char* call, const char* role, const CFI_cdesc_t& array) {
  if (is_logical(array) && array.elem_len <= 8) {
    return TRUEFOLD_BOOL;
  }
  if (is_integer(array)) {
    return array.elem_len == 4 ? TRUEFOLD_INT32 : TRUEFOLD_INT64;
  }
  switch (array.type) {
  case CFI_type_float:
    return TRUEFOLD_FLOAT;
  case CFI_type_double:
    return TRUEFOLD_DOUBLE;
  case CFI_type_float_Complex:
    return TRUEFOLD_COMPLEX_FLOAT;
  case CFI_type_double_Complex:
    return TRUEFOLD_COMPLEX_DOUBLE;
  default:
    reject(call, std::string("the ") + role +
                     " must be logical, or integer, real or complex of 32 or 64 bits");
  }
}

/// A CPU takes whole words in vectors, but would copy one byte of each singly.
Array mask_of(const char* call, const CFI_cdesc_t& mask, bool on_device) {
  const bool in_words =
      !on_device && is_logical(mask) && (mask.elem_len == 4 || mask.elem_len == 8);
  Array array = array_of(call, "mask", mask, !in_words, on_device);
  array.type = in_words ? (mask.elem_len == 4 ? TRUEFOLD_INT32 : TRUEFOLD_INT64) : array.type;
  return array;
}

} // namespace

AxisValues shape_of(const char* call, const char* role, const CFI_cdesc_t& array) {
  if (array.rank > max_rank) {
    reject(call, std::string("the ") + role + " has rank " + std::to_string(array.rank) +
                     ", but 8 is the most");
  }
  AxisValues shape;
  for (int dim = 0; dim < array.rank; ++dim) {
    // gfortran gives some empty sections a negative extent.
    shape.push_back(std::max<std::int64_t>(array.dim[dim].extent, 0));
  }
  return shape;
}

AxisValues reversed(const AxisValues& values) {
  return std::vector(std::reverse_iterator(values.end()), std::reverse_iterator(values.begin()));
}

/// Of a logical that is only read, one byte tells all.
Array array_of(const char* call, const char* role, const CFI_cdesc_t& array, bool is_read,
               bool on_device) {
  const truefold_type type = type_of(call, role, array);
  const auto bytes = static_cast<int>(type == TRUEFOLD_BOOL && is_read ? 1 : array.elem_len);
  const AxisValues shape = shape_of(call, role, array);
  AxisValues strides;
  for (int dim = 0; dim < array.rank; ++dim) {
    if (array.dim[dim].sm % bytes != 0) {
      reject(call,
             std::string("the ") + role + "'s stride is not a multiple of its element's size");
    }
    strides.push_back(array.dim[dim].sm / bytes);
  }
  const std::size_t skipped = std::endian::native == std::endian::big ? array.elem_len - bytes : 0;
  return {{static_cast<const char*>(array.base_addr) + skipped, bytes,
           strided_layout(reversed(shape), reversed(strides))},
          type,
          on_device};
}

AxisValues integers_in(const char* call, const char* role, const CFI_cdesc_t& list) {
  const std::int64_t count = list.rank == 0 ? 1 : list.dim[0].extent;
  if (!is_integer(list) || list.rank > 1 || count > max_rank) {
    reject(call, std::string(role) + " must be an integer, or a list of up to 8");
  }
  AxisValues values;
  for (std::int64_t i = 0; i < count; ++i) {
    const void* const place =
        static_cast<const char*>(list.base_addr) + (i > 0 ? i * list.dim[0].sm : 0);
    values.push_back(list.elem_len == 4 ? *static_cast<const std::int32_t*>(place)
                                        : *static_cast<const std::int64_t*>(place));
  }
  return values;
}

void check_fits(const Invocation& invocation, const char* subject,
                const std::optional<Array>& other, bool stretches) {
  const AxisValues& input = invocation.input.layout.extents;
  const auto fits = [&](std::int64_t a, std::int64_t b) { return a == b || (a == 1 && stretches); };
  if (!other) {
    return;
  }
  const AxisValues& own = other->layout.extents;
  if (own.size() > input.size() ||
      !std::equal(own.begin(), own.end(), input.end() - own.size(), fits)) {
    reject(invocation.call, std::string(subject) + " shape " + to_text(reversed(own)) +
                                ", but the array has " + to_text(reversed(input)));
  }
}

void read_input(Invocation& invocation, const Descriptors& given, bool is_function) {
  const char* const call = invocation.call;
  const auto [array, mask, weights, factors, fill_value, skips_nan, on_device] = given;
  invocation.type = type_of(call, "array", *array);
  // The compiler keeps such an array from the functions.
  if (!is_function && array->rank > 0 && array->dim[array->rank - 1].extent == -1) {
    reject(call, "the array is assumed-size, or a section such as (5:3) that looks like one");
  }
  invocation.input = array_of(call, "array", *array, true, on_device);
  if (mask != nullptr) {
    invocation.mask = mask_of(call, *mask, on_device);
  }
  if (weights != nullptr) {
    invocation.weights = array_of(call, "array of weights", *weights, true, on_device);
  }
  if (factors != nullptr) {
    invocation.factors = array_of(call, "array of factors", *factors, true, on_device);
  }
  if (fill_value != nullptr) {
    if (fill_value->rank != 0 || type_of(call, "fill_value", *fill_value) != invocation.type) {
      reject(call, "fill_value must be one number of the array's type and kind");
    }
    invocation.fill_value = fill_value->base_addr;
  }
  invocation.skips_nan = skips_nan;
  check_fits(invocation, "the mask has", invocation.mask, !is_function);
  check_fits(invocation, "the weights have", invocation.weights, true);
  check_fits(invocation, "the factors have", invocation.factors, true);
}

} // namespace truefold::detail::c
