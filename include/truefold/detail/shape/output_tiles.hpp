// Where an output's fastest axis is not the input's, a walk in the input's order scatters single
// results. It can instead take a tile of outputs that lie together, at each place of that walk.
#pragma once

#include <truefold/detail/shape/shape.hpp>

namespace truefold::detail {

/// All the outputs, in parts that a Traversal can each be confined to. Whole tiles make the first,
/// and what they leave at the end of their axis may make a second.
class OutputTiles {
public:
  /// A tile has about `length` outputs. A length of 1 keeps the input's order.
  OutputTiles(const Traversal& traversal, const Layout& output, std::int64_t length);

  const AxisRanges* begin() const { return parts_.data(); }
  const AxisRanges* end() const { return parts_.data() + count_; }

private:
  std::array<AxisRanges, 2> parts_;
  int count_ = 1;
};

} // namespace truefold::detail
