// From the number of a batch to where it begins in all the arrays of an expression. It works as an
// IndexMap does, but the arrays share the divisions.
#pragma once

#include <truefold/backends/gpu/plan/nest.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace truefold::detail::gpu {

template <int Arrays> class JointMap {
  static_assert(Arrays <= max_arrays, "truefold: on a GPU, an expression has at most 64 arrays");

public:
  /// After the arrays' offsets come the number of the batch's first output or element, and its
  /// place along the loop that the batch follows.
  static constexpr int number = Arrays;
  static constexpr int place = Arrays + 1;
  static constexpr int columns = Arrays + 2;

  struct Start {
    std::int64_t offsets[columns];
    /// The members that exist. There may be none.
    int count;
  };

  std::int64_t batches = 1;
  /// From one member of a batch to the next: in each array, and in their numbers.
  int paces[Arrays];
  std::int64_t step;

  JointMap(std::span<const RawInput> arrays, const Nest& nest, const Batching& cut)
      : step(nest[cut.along].unit * cut.spacing), extent_(nest[cut.along].extent),
        span_(cut.spacing * cut.size),
        reciprocal_(static_cast<int>(divide_up(1 << point, cut.spacing))) {
    for (int array = 0; array < Arrays; ++array) {
      paces[array] = static_cast<int>(nest.offset(arrays[array].shape, step));
    }
    std::int64_t reach[columns] = {};
    std::int64_t wrapped[columns] = {};
    const auto add_level = [&](std::int64_t extent, std::int64_t unit, std::int64_t places) {
      if (extent > 1) {
        periods_[levels_] = batches > 1 ? Divisor(batches) : Divisor{};
        for (int column = 0; column < columns; ++column) {
          const std::int64_t stride = column < Arrays ? nest.offset(arrays[column].shape, unit)
                                                      : (column == number ? unit : places);
          jumps_[levels_][column] = stride - std::exchange(wrapped[column], extent * stride);
          reach[column] += (extent - 1) * std::abs(stride);
        }
        ++levels_;
      }
      batches *= extent;
    };
    for (int level = 0; level < nest.size(); ++level) {
      if (level == (cut.comes_first ? 0 : cut.along)) {
        add_level(cut.spacing, nest[cut.along].unit, 1);
        add_level(cut.rounds(nest), step * cut.size, span_);
      }
      if (level != cut.along) {
        add_level(nest[level].extent, nest[level].unit, 0);
      }
    }
    constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
    narrow_ = std::max({batches, extent_, *std::max_element(reach, reach + columns)}) <= limit;
  }

  /// A thread may ask past the last batch, and must then ignore the answer.
  TRUEFOLD_FUNCTION Start operator()(std::int64_t batch) const {
    return narrow_ ? start_of<std::int32_t>(batch) : start_of<std::int64_t>(batch);
  }

private:
  /// The batch's own loop counts twice.
  static constexpr int max_levels = max_rank + 1;
  /// With this many bits, the spacing's reciprocal divides exactly within a batch.
  static constexpr int point = 24;

  template <class Offset> TRUEFOLD_FUNCTION Start start_of(std::int64_t batch) const {
    using Word = std::make_unsigned_t<Offset>;
    Word sums[columns] = {};
    const auto add = [&](int level) {
      const auto own = static_cast<Word>(batch);
      const Word count = level == 0 ? own : periods_[level].divide(own);
      TRUEFOLD_DETAIL_UNROLL
      for (int column = 0; column < columns; ++column) {
        sums[column] += count * static_cast<Word>(jumps_[level][column]);
      }
    };
    // Few nests have more levels than this, and outside a loop their figures cost no load.
    constexpr int unrolled = sizeof(Word) == 4 ? 4 : 1;
    TRUEFOLD_DETAIL_UNROLL
    for (int level = 0; level < unrolled; ++level) {
      if (level > 0 && level >= levels_) {
        break;
      }
      add(level);
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int level = unrolled; level < levels_; ++level) {
      add(level);
    }
    Start start;
    TRUEFOLD_DETAIL_UNROLL
    for (int column = 0; column < columns; ++column) {
      start.offsets[column] = static_cast<Offset>(sums[column]);
    }
    // Without a sign, since these may wrap past the last batch.
    const auto room = static_cast<Offset>(static_cast<Word>(extent_) - sums[place]);
    const unsigned last = static_cast<unsigned>(room < span_ ? room : span_) - 1;
    start.count = (static_cast<int>(last * static_cast<unsigned>(reciprocal_)) >> point) + 1;
    return start;
  }

  std::int64_t extent_;
  int span_;
  int reciprocal_;
  int levels_ = 0;
  bool narrow_;
  Divisor periods_[max_levels];
  std::int64_t jumps_[max_levels][columns] = {};
};

} // namespace truefold::detail::gpu
