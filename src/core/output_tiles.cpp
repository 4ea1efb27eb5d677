#include <truefold/detail/shape/output_tiles.hpp>

#include <algorithm>
#include <cstdlib>

namespace truefold::detail {
namespace {

/// How much of an axis a tile takes. A length that leaves nothing over saves the second part.
std::int64_t share_of(std::int64_t extent, std::int64_t wanted) {
  for (std::int64_t length = wanted; length < 2 * wanted; ++length) {
    if (extent % length == 0) {
      return length;
    }
  }
  return std::min(extent, wanted);
}

} // namespace

OutputTiles::OutputTiles(const Traversal& traversal, const Layout& output, std::int64_t length) {
  AxisRanges& order = parts_[0] = traversal.axes(false);
  // A cut needs room for one more dimension.
  if (length <= 1 || order.count == max_rank) {
    return;
  }
  const AxisValues strides = traversal.strides_of_output(output);
  const auto spacing = [&](const AxisRange& range) { return std::abs(strides[range.axis]); };

  // The output's fastest axes move to the front, until they hold a tile.
  AxisRange* const last = order.items.data() + order.count;
  for (AxisRange* front = order.items.data(); front < last && length > 1; ++front) {
    AxisRange* const next = std::ranges::min_element(front, last, {}, spacing);
    const AxisRange whole = *next;
    const std::int64_t share = share_of(whole.extent, length);
    std::rotate(front, next, next + 1);
    if (next > front && share < whole.extent) {
      if (const std::int64_t left = whole.extent % share; left > 0) {
        *front = {whole.axis, left, 1, whole.extent - left};
        parts_[count_++] = order;
      }
      // The steps from tile to tile keep the axis's own place.
      front->extent = share;
      front->first = 0;
      std::copy_backward(next + 1, last, last + 1);
      next[1] = {whole.axis, whole.extent / share, share};
      ++order.count;
    }
    length = divide_up(length, whole.extent);
  }
}

} // namespace truefold::detail
