// Any bytes as a list of shapes give shapes that have elements, or an error.
#include <bench/shape_list.hpp>

#include <cstdlib>
#include <stdexcept>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    for (const bench::Case& shape : bench::parse_shape_list({data, size})) {
      if (shape.layout.size() <= 0) {
        std::abort();
      }
    }
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
