// One rank's part of a reduction, and the chunks in which the outputs are exchanged. Plain host
// code.
#pragma once

#include <truefold/detail/call/checks.hpp>
#include <truefold/detail/shape/index_map.hpp>
#include <truefold/mpi/block.hpp>

#include <limits>

namespace truefold::detail::ranks {

/// The positions from an output's first element on a rank to one past its last.
struct Interval {
  std::int64_t begin = std::numeric_limits<std::int64_t>::max();
  std::int64_t end = 0;
};

/// A rank's word on the kept extents. The ranks add these up.
struct Claim {
  std::int64_t claims = 0;
  std::int64_t fingerprint = 0;
  std::int64_t extents[max_rank] = {};
};

/// Consecutive outputs, and the box of them to which this rank has something to add.
struct Chunk {
  std::int64_t first;
  std::int64_t count;
  /// In the rank's own input.
  AxisValues corner;
  AxisValues extents;
  /// The place of the box's first output in the chunk.
  std::int64_t start;

  /// The box in one of the input's arrays.
  Argument window(Argument array) const;
};

class LocalBlock {
public:
  /// That of a rank whose arguments were refused.
  LocalBlock() = default;
  /// Without a block, the ranks' inputs follow one another along the first reduced axis. Throws
  /// std::invalid_argument if the block does not fit the input.
  LocalBlock(const char* call, const Argument& input, AxisSet axes, const mpi::Block* block,
             std::span<const Edges> edges = {});

  AxisSet axes() const { return axes_; }
  bool has_block() const { return has_block_; }
  /// The elements that this rank has for each of its outputs.
  std::int64_t length() const;
  /// The lower ranks have this many, which matters only without a block.
  void follow(std::int64_t length) { numbering_.start += has_block_ ? 0 : length; }
  /// Of the input or of a window in it, with positions in the whole array. This must outlive it.
  Traversal traversal(const Layout& input, bool ordered) const {
    Traversal own(input, axes_, ordered);
    own.number_by(numbering_);
    return own;
  }
  /// Empty without a block, where the ranks are in order anyway.
  Interval interval() const;

  /// Has 40 bits, so that those of 2^23 ranks add up.
  std::int64_t fingerprint() const;
  /// Both throw std::invalid_argument, on all ranks or on none, if the ranks disagree.
  void check_fingerprints(const char* call, std::int64_t total, int ranks) const;
  void settle(const char* call, const Claim& total);
  Claim claim() const;

  /// An input that has all the outputs, and one that has a single element for each.
  Layout whole() const { return row_major_layout(whole_); }
  Layout outputs() const { return row_major_layout(result_extents(whole(), axes_, true)); }
  /// The first has `first` 0, and each other starts where the last ends.
  Chunk chunk(std::int64_t first, std::int64_t most_outputs) const;

private:
  [[noreturn]] void disagree(const char* call, const char* subject) const;

  AxisSet axes_{0};
  bool has_block_ = false;
  int group_rank_ = 0;
  std::span<const Edges> edges_;
  AxisValues offsets_;
  AxisValues extents_;
  /// Without a block, its reduced extents are this rank's.
  AxisValues whole_;
  Numbering numbering_;
};

} // namespace truefold::detail::ranks
