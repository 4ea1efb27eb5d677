#include <truefold/detail/job/job.hpp>

namespace truefold::detail {

RawInput::RawInput(const Argument& array, const Traversal& traversal)
    : data(array.data), element_bytes(array.element_bytes), origin(array.start),
      shape(traversal.shape_of(array.layout)) {
  origin += shape.kept.start + shape.reduced.start;
}

} // namespace truefold::detail
