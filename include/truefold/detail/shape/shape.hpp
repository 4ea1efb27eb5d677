// A reduction as the kernels see it: `outputs` results, each over `length` elements. Both are
// numbered in the input's memory order, unless output_tiles.hpp reorders the outputs. Each array
// maps those numbers to its own offsets.
#pragma once

#include <truefold/detail/shape/layout.hpp>

#include <iosfwd>

namespace truefold::detail {

struct Dim {
  std::int64_t extent;
  std::int64_t stride;
};

/// Some of an array's axes, fastest first, merged where they can be. There is always at least one.
struct Dims {
  int rank = 1;
  std::array<Dim, max_rank> dims{{{1, 0}}};
  /// The offset of element number zero, which is not 0 when an axis is walked backwards.
  std::int64_t start = 0;
  std::int64_t size = 1;

  const Dim& fastest() const { return dims[0]; }
  /// Without the fastest.
  Dims slower() const;
  /// From the first element to the last.
  std::int64_t reach() const;
};

/// An array's dimensions. A backend makes its plan from those of the leading array.
struct Shape {
  Dims kept;
  Dims reduced;

  std::int64_t outputs() const { return kept.size; }
  std::int64_t length() const { return reduced.size; }

  /// From the first element to one past the last.
  std::int64_t span() const { return kept.reach() + reduced.reach() + 1; }

  /// Whether neighbours in memory go to different outputs.
  bool across_outputs() const;
  /// The number of evenly spaced outputs that lie between two steps of the reduction.
  std::int64_t inner() const { return across_outputs() ? kept.fastest().extent : 1; }
  /// The same, however they are spaced.
  std::int64_t abreast() const;
  /// Whether each output's elements are adjacent.
  bool contiguous_rows() const { return reduced.rank == 1 && reduced.fastest().stride == 1; }
  /// Whether the input is a row-major (outer, length, inner) array without gaps.
  bool dense() const;
};

/// An element's position is `start`, plus its index times these strides.
struct Numbering {
  AxisValues strides;
  std::int64_t start = 0;
};

/// Row-major over the reduced axes of an array with these extents.
Numbering row_major_numbering(const AxisValues& extents, AxisSet axes);

/// Some indices along one axis: `extent` of them, from `first` on, `step` apart.
struct AxisRange {
  int axis;
  std::int64_t extent;
  std::int64_t step = 1;
  std::int64_t first = 0;
};

/// Ranges that number an array's elements, fastest first. Two may share an axis.
struct AxisRanges {
  int count = 0;
  std::array<AxisRange, max_rank> items;

  void push_back(const AxisRange& range) { items[count++] = range; }
  const AxisRange* begin() const { return items.data(); }
  const AxisRange* end() const { return items.data() + count; }
};

/// The order in which the axes are walked: by the size of the input's strides, and towards higher
/// addresses. `ordered` keeps the reduced axes in row-major order instead.
class Traversal {
public:
  Traversal(const Layout& input, AxisSet axes, bool ordered = false);

  Shape shape() const { return shape_of(input_); }
  /// Of an array that has the input's extents.
  Shape shape_of(const Layout& layout) const {
    return {kept(layout.strides), reduced(layout.strides)};
  }
  /// The kept axes of an output, which may lack the reduced ones.
  Dims output(const Layout& layout) const { return kept(strides_of_output(layout)); }
  /// The reduced axes, with the strides that give row-major positions.
  Dims positions() const;
  /// For an input that is a part of a larger array. `numbering` must outlive this.
  void number_by(const Numbering& numbering) { numbering_ = &numbering; }
  /// Takes only these outputs, in their order. `outputs` must outlive this.
  void confine_to(const AxisRanges& outputs) { outputs_ = &outputs; }

  /// The kept or the reduced axes, whole and fastest first, less those of extent 1.
  AxisRanges axes(bool reduced) const;
  /// An output's stride along each of the input's axes.
  AxisValues strides_of_output(const Layout& layout) const;

private:
  /// The kept or the reduced axes of an array that has the input's rank and these strides.
  Dims kept(const AxisValues& strides) const {
    return project(outputs_ != nullptr ? *outputs_ : axes(false), strides, true);
  }
  Dims reduced(const AxisValues& strides) const { return project(axes(true), strides, !ordered_); }
  /// `upwards` turns round the axes along which the input's addresses fall.
  Dims project(const AxisRanges& ranges, const AxisValues& strides, bool upwards) const;

  Layout input_;
  AxisSet axes_;
  bool ordered_;
  std::array<int, max_rank> order_{};
  const Numbering* numbering_ = nullptr;
  const AxisRanges* outputs_ = nullptr;
};

std::ostream& operator<<(std::ostream& stream, const Shape& shape);

constexpr std::int64_t divide_up(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

} // namespace truefold::detail
