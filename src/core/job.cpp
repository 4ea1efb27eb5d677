#include <truefold/detail/job/job.hpp>

#include <algorithm>

namespace truefold::detail {

RawInput::RawInput(const Argument& array, const Traversal& traversal)
    : data(array.data), element_bytes(array.element_bytes), origin(array.start),
      shape(traversal.shape_of(array.layout)) {
  origin += shape.kept.start + shape.reduced.start;
}

Layout leading_layout(std::span<const Argument> operands) {
  if (operands.size() == 1) {
    return operands[0].layout;
  }
  const auto distinct_elements = [](const Argument& array) {
    std::int64_t count = 1;
    for (int axis = 0; axis < array.layout.rank(); ++axis) {
      count *= array.layout.strides[axis] != 0 ? array.layout.extents[axis] : 1;
    }
    return count;
  };
  const int group_rank = operands[0].group_rank;
  operands = operands.first(operands.size() - (group_rank > 0 ? 1 : 0));
  const Argument& largest = *std::ranges::max_element(operands, {}, [&](const Argument& array) {
    return distinct_elements(array) * std::min(array.element_bytes, 64);
  });
  const bool has_counters = std::ranges::count(operands, 0, &Argument::element_bytes) > 0;
  Layout layout = largest.layout;
  if (has_counters) {
    const Layout dense = row_major_layout(largest.own_extents());
    if (largest.element_bytes == 0 || distinct_elements(largest) < dense.size()) {
      for (int axis = 0; axis < dense.rank(); ++axis) {
        layout.strides[axis] = dense.strides[axis];
      }
    }
  }
  return layout;
}

} // namespace truefold::detail
