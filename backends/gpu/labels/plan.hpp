// How a GPU cuts a reduction by label. Plain host code.
#pragma once

#include <truefold/backends/gpu/plan/limits.hpp>
#include <truefold/detail/job/labels.hpp>

namespace truefold::detail::gpu {

/// A job's elements as a table: a column for each place along the kept axes, and a row for each
/// index. Each column has an output for each group.
struct LabelShape {
  std::int64_t columns;
  std::int64_t length;
  std::int64_t groups;
  std::int64_t first_label;
  /// As in Groups.
  Period<std::int64_t> inner;
  /// How many neighbouring columns lie side by side in memory.
  std::int64_t abreast;
  /// The labels change only at the multiples of this index.
  std::int64_t run;
  /// Whether all columns have the same labels.
  bool shares_labels = true;

  /// `labels` has a bit for each of the arrays that the labels come from. The last is the groups'.
  LabelShape(const Shape& shape, std::span<const RawInput> arrays, std::uint64_t labels);

  TRUEFOLD_FUNCTION std::int64_t output(std::int64_t column, std::int64_t group) const {
    return column + (inner.divide(column) * (groups - 1) + group) * inner.size;
  }
};

/// Some neighbouring columns of some neighbouring groups. Each pair has a slot.
struct Slots {
  std::int64_t first_column;
  std::int64_t columns;
  std::int64_t first_group;
  std::int64_t groups;

  TRUEFOLD_FUNCTION std::int64_t size() const { return columns * groups; }
};

/// What a tally needs for each slot.
struct TallySize {
  /// In the device's memory.
  int cells = 0;
  /// In a team's: so many words, and a window of digits for each of some sums.
  int words = 0;
  int windows = 0;
  int least_window = 0;
  int most_window = 0;
};

/// A team takes `width` columns, and one of `splits` shares of their elements. Those of a column go
/// to `lanes` threads in turn.
struct TallyPlan {
  int width;
  int lanes;
  /// Whether neighbouring threads take different columns.
  bool across;
  /// Those of a column, and if they keep within the runs of one label, those of a run.
  std::int64_t batches;
  Period<std::int64_t> run_batches{1};
  std::int64_t splits;
  std::int64_t teams;
  /// The team's table has `rows` of `pitch` words, and each slot has several copies there. It has
  /// no pitch if it would not fit, or not pay.
  int window = 0;
  int copies = 1;
  int rows = 0;
  int pitch = 0;

  static constexpr int threads = max_block_threads;
  static constexpr int pack_width = 4;

  /// A thread takes `batch` elements at a time. A team may ask for up to `most_bytes`, at the cost
  /// of some cache.
  TallyPlan(const LabelShape& shape, const Slots& slots, const TallySize& size, int batch,
            bool in_runs, const DeviceLimits& device, int most_bytes);
};

/// The first and largest of the parts in which the outputs are tallied.
Slots first_slots(const LabelShape& shape, const TallySize& size);

/// Whether the outputs are so many, and lie so, that each should get one thread.
bool suits_lists(const LabelShape& shape);

/// Elements are sorted in chunks of at most 2^chunk_bits, each as one word: its key, and below that
/// its place in the chunk.
inline constexpr int chunk_bits = 22;

} // namespace truefold::detail::gpu
