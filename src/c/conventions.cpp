#include "conventions.hpp"

#include <truefold/detail/shape/index_map.hpp>

#if TRUEFOLD_DETAIL_HAS_GPU
#include "../table/device_code.hpp"
#endif

#include <bit>

namespace truefold::detail::c {

Array written_part(Array output) {
  if (output.type == TRUEFOLD_BOOL) {
    for (int axis = 0; axis < output.layout.rank(); ++axis) {
      output.layout.strides[axis] *= output.element_bytes;
    }
    if (std::endian::native == std::endian::big && output.data != nullptr) {
      output.data = static_cast<const char*>(output.data) + (output.element_bytes - 1);
    }
    output.element_bytes = 1;
  }
  return output;
}

struct Completion {
  char* origin;
  IndexMap places;
  int bytes;
  bool adds_one;

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    char* const result = origin + places(number) * bytes;
    if (adds_one) {
      ++*reinterpret_cast<std::int64_t*>(result);
    }
    for (int byte = 1; byte < bytes && !adds_one; ++byte) {
      result[std::endian::native == std::endian::big ? byte - 1 : byte] = 0;
    }
  }
};

void complete_results(const Invocation& invocation) {
  const Array& output = invocation.output;
  const bool is_wide_logical = output.type == TRUEFOLD_BOOL && output.element_bytes > 1;
  if ((!invocation.counts_from_one && !is_wide_logical) || output.layout.size() == 0) {
    return;
  }
  const Dims dims = Traversal(output.layout, AxisSet{0}).output(output.layout);
  const Completion complete{static_cast<char*>(const_cast<void*>(output.data)) +
                                dims.start * output.element_bytes,
                            IndexMap(dims), output.element_bytes, invocation.counts_from_one};
#if TRUEFOLD_DETAIL_HAS_GPU
  if (output.on_device) {
    return table::for_each_index({invocation.call, invocation.stream}, dims.size, complete);
  }
#endif
  for (std::int64_t number = 0; number < dims.size; ++number) {
    complete(number);
  }
}

} // namespace truefold::detail::c
