#include <truefold/detail/shape/layout.hpp>

#include "text.hpp"

#include <algorithm>
#include <stdexcept>

namespace truefold::detail {
namespace {

/// Leaves room for byte offsets, and for sums of a few of those, in 64 bits.
constexpr std::int64_t max_span = std::int64_t{1} << 56;

[[noreturn]] void reject(const AxisValues& extents, const std::string& reason) {
  throw std::invalid_argument("truefold: an array of shape " + to_text(extents) + " " + reason);
}

void check_extents(const AxisValues& extents) {
  std::int64_t size = 1;
  for (const std::int64_t extent : extents) {
    if (extent < 0) {
      reject(extents, "has a negative extent");
    }
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size) || size > max_span) {
      reject(extents, "has more than 2^56 elements");
    }
  }
}

} // namespace

void AxisValues::throw_too_many() {
  throw std::invalid_argument("truefold: a list of axes, extents or strides has more than " +
                              std::to_string(max_rank) + " entries, which is the highest rank");
}

int Layout::checked_axis(int axis) const {
  if (axis < -rank() || axis >= rank()) {
    reject(extents, "has no axis " + std::to_string(axis));
  }
  return axis < 0 ? axis + rank() : axis;
}

Layout row_major_layout(const AxisValues& extents) {
  check_extents(extents);
  Layout layout{extents, extents};
  std::int64_t stride = 1;
  for (int axis = extents.size() - 1; axis >= 0; --axis) {
    layout.strides[axis] = stride;
    stride *= std::max<std::int64_t>(extents[axis], 1);
  }
  return layout;
}

Layout strided_layout(const AxisValues& extents, const AxisValues& strides) {
  check_extents(extents);
  if (strides.size() != extents.size()) {
    reject(extents, "needs one stride for each axis, but has the strides " + to_text(strides));
  }
  for (int axis = 0; axis < extents.size(); ++axis) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(strides[axis], std::max<std::int64_t>(extents[axis], 1), &reach) ||
        reach > max_span / max_rank || reach < -max_span / max_rank) {
      reject(extents, "with the strides " + to_text(strides) + " is larger than any memory");
    }
  }
  return {extents, strides};
}

AxisValues result_extents(const Layout& input, AxisSet axes, bool keep_axes) {
  AxisValues extents;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!axes.contains(axis)) {
      extents.push_back(input.extents[axis]);
    } else if (keep_axes) {
      extents.push_back(1);
    }
  }
  return extents;
}

} // namespace truefold::detail
