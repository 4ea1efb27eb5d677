// The loop nest that all the arrays of an expression share, and how it is cut into batches. Plain
// host code.
#pragma once

#include <truefold/detail/job/input.hpp>

#include <span>

namespace truefold::detail::gpu {

/// Of an expression. It is more than a kernel's parameters have room for on older cards.
inline constexpr int max_arrays = 64;

/// The kept or the reduced dimensions.
using ShapeSide = Dims Shape::*;

struct Loop {
  std::int64_t extent = 1;
  /// What a step adds to the number of the output, or of the element.
  std::int64_t unit = 0;
  /// The length of a step in the leading array, and the longest in any.
  std::int64_t lead_stride = 0;
  std::int64_t most_stride = 0;
  /// A bit for each array that does not move along it.
  std::uint64_t still = 0;

  bool broadcasts(std::size_t array) const { return (still >> array & 1U) != 0; }
};

/// The kept or the reduced loops, fastest first. Along each, every array's elements are evenly
/// spaced. Loop number `size()` has one step, and stands for none.
class Nest {
public:
  Nest(std::span<const RawInput> arrays, const Shape& lead, ShapeSide side);

  int size() const { return size_; }
  const Loop& operator[](int level) const { return loops_[level]; }

  /// Where that output or element lies in an array of this shape. It is 0 past the last.
  std::int64_t offset(const Shape& shape, std::int64_t number) const;
  /// How many loops take shorter steps through the leading array than that one.
  int faster_than(const Loop& other) const;

private:
  ShapeSide side_;
  int size_ = 0;
  std::array<Loop, max_rank + 1> loops_{};
};

/// Loop `along` of a nest is taken in batches of `size`, whose members are `spacing` steps apart.
/// So it becomes two loops over the places where a batch begins: one of `spacing`, in each of some
/// rounds.
struct Batching {
  int along = 0;
  int size = 1;
  int spacing = 1;
  /// Whether those two become the fastest of the nest.
  bool comes_first = false;

  std::int64_t rounds(const Nest& nest) const {
    return divide_up(nest[along].extent, std::int64_t{spacing} * size);
  }
  /// In the fastest `loops`.
  std::int64_t places(const Nest& nest, int loops = max_rank) const;
  /// The same, spaced so that this many neighbouring threads read side by side. The spacing is at
  /// most that number.
  Batching dealt_to(const Nest& nest, std::int64_t threads) const;
};

} // namespace truefold::detail::gpu
