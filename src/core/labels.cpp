#include <truefold/detail/call/checks.hpp>
#include <truefold/detail/job/labels.hpp>
#include <truefold/detail/numeric/bins.hpp>

#include "text.hpp"

#include <algorithm>

namespace truefold::detail {

Groups::Groups(const RawInput& counters) : first(counters.origin) {
  for (const Dim& dim : std::span(counters.shape.kept.dims).first(counters.shape.kept.rank)) {
    if (dim.stride != 0) {
      count = dim.extent;
      return;
    }
    inner *= dim.extent;
  }
}

AxisValues groups_of(const Argument& output) {
  const int rank = output.layout.rank();
  return rank > 0 ? AxisValues(output.layout.extents[rank - 1]) : AxisValues();
}

void check_groups(const char* call, const AxisValues& groups) {
  std::int64_t count = 1;
  for (const std::int64_t extent : groups) {
    count *= std::clamp<std::int64_t>(extent, 0, max_groups);
    if (extent < 0 || extent > max_groups || count > max_groups) {
      reject(call, "the groups have the shape " + to_text(groups) +
                       ", but their number must be from 0 to 2^31 - 1");
    }
  }
}

AxisSet add_group_axes(const char* call, std::span<Argument> operands, const Grouping& grouping) {
  const AxisValues& groups = grouping.groups;
  const Layout input = operands[0].layout;
  const AxisSet axes =
      grouping.axes ? check_axes(call, operands[0], *grouping.axes) : AxisSet::all(input.rank());
  if (groups.size() == 0) {
    reject(call, "the output has rank 0, but its last extent must be the number of groups");
  }
  check_groups(call, groups);
  if (input.rank() + groups.size() > max_rank) {
    reject(call, describe("input", operands[0]) + " has too many axes: with " +
                     std::to_string(groups.size()) + " for the groups, there may be 8");
  }
  const Layout labels = row_major_layout(groups);
  if (input.size() > (std::int64_t{1} << 62) / std::max<std::int64_t>(labels.size(), 1)) {
    reject(call, describe("input", operands[0]) + " has too many elements for " +
                     std::to_string(labels.size()) + " groups: their product may be 2^62");
  }

  operands.back() = {.data = nullptr, .element_bytes = 0, .layout = input};
  operands.back().start = grouping.first_label;
  for (int axis = 0; axis < input.rank(); ++axis) {
    operands.back().layout.strides[axis] = 0;
  }
  for (Argument& operand : operands) {
    Layout layout = operand.layout;
    for (int axis = 0; axis < groups.size(); ++axis) {
      layout.extents.push_back(groups[axis]);
      layout.strides.push_back(&operand == &operands.back() ? labels.strides[axis] : 0);
    }
    operand.layout = layout;
    operand.group_rank = groups.size();
  }
  return axes;
}

} // namespace truefold::detail
