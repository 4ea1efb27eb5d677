// Feeds the column loops: a few rows at a time, across many outputs that lie side by side. An
// operand whose elements do not lie as a loop needs them is gathered first.
#pragma once

#include <truefold/backends/kokkos/host/steps/worker.hpp>

namespace truefold::detail::kokkos {

/// Each slot takes `rows` elements, at most max_stretch, from number `first` on. The slots are
/// `width` outputs from `output` on. With `abreast` above 1 they run on into the rows that follow.
struct Sweep {
  std::int64_t output;
  int width;
  int abreast;
  std::int64_t first;
  int rows;
  /// Unless it is null, this holds the rows, without gaps, and is in the cache.
  const void* tile = nullptr;

  int slots() const { return abreast * width; }
  std::int64_t index_of(int row) const { return first + std::int64_t{row} * abreast; }
};

class ColumnReader {
public:
  explicit ColumnReader(Worker& worker, bool takes_tiles = false);

  /// Otherwise the reducer has only the row loops.
  bool has_loops() const { return by_depth_[0] != nullptr; }

  /// Leaves each slot's state in `states`.
  void fold(const Sweep& sweep, void* states);

  /// For a sweep over whole outputs. `states` is scratch.
  void finish(const Sweep& sweep, void* states, void* results);

private:
  void* sweep_down(const Sweep& sweep, void* states);
  int take(Loops::Columns loop, int depth, const Sweep& sweep, int row, int end, void* simd_states);
  void take_gathered(Loops::Columns loop, int depth, const Sweep& sweep, ColumnBlock& block,
                     void* simd_states);

  Worker& worker_;
  const Loops& loops_;
  bool is_spaced_;
  const Loops::ColumnsByDepth& by_depth_;
  Strided* operands_;
  void* simd_states_ = nullptr;
};

} // namespace truefold::detail::kokkos
