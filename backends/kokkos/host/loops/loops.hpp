// A CPU's kernels are compiled once, into the library, and know no types. All that depends on the
// reducer or on the elements is in these inner loops, which the kernels call through pointers.
#pragma once

#include <truefold/detail/arch/vector_unit.hpp>
#include <truefold/detail/job/job.hpp>
#include <truefold/detail/reducer/simd_states.hpp>

#include <algorithm>
#include <bit>

namespace truefold::detail::kokkos {

/// A mask has these, or bytes.
using Flag = std::int32_t;

/// Where one array has a block's elements: `step` apart along the reduction, and `spacing` from one
/// of a RowBlock's rows, or from one slot, to the next. Where a loop wants adjacent elements and
/// that figure is 0, the first batch or band is there whole, and stands for the later ones.
struct Strided {
  const void* data;
  std::int64_t step;
  std::int64_t spacing;
  /// How many bytes further to prefetch, if there are several operands.
  std::int64_t ahead = 0;
  /// Of a mask's elements.
  int bytes = 0;
};

/// Rows of equal length. Each goes to a state of its own, or all go to one, in their order.
struct RowBlock {
  /// One for each array.
  const Strided* arrays;
  int rows;
  std::int64_t length;
  /// The index of the first row's first element.
  std::int64_t first;
  bool is_one_output = false;
};

/// How many bytes ahead a loop along rows prefetches, and for short rows, the same in whole rows.
inline constexpr std::int64_t row_lead = prefetch_distance / 2;
constexpr std::int64_t rows_ahead(std::int64_t pitch) {
  return pitch > 0 ? divide_up(row_lead, pitch) * pitch : 0;
}

/// The most rows that a column loop takes at a time.
inline constexpr int max_depth = 8;
/// Of several operands it takes this many slots at a time.
inline constexpr int band_slots = 32;

/// Rows of adjacent elements, each of which goes to the slot of its column. Slot s takes the
/// element of index `first + row * abreast + s / width`.
struct ColumnBlock {
  const void* data;
  /// Of the loop's first few rows, and from those to the next few.
  std::int64_t offsets[max_depth];
  std::int64_t pace;
  /// From slot to slot, for the spaced loops.
  std::int64_t spacing;
  /// If there are several, these take the place of the above.
  const Strided* operands;
  int row;
  int row_end;
  int slot;
  int slots;
  std::int64_t first;
  int width;
  int abreast;
  /// How many bytes further to prefetch, unless it is 0.
  std::int64_t ahead;
};

/// The slots of one sweep: enough to read whole pages, or if their states or their results are
/// large, few enough for the first-level cache.
constexpr int max_slots(const KernelTraits& traits) {
  constexpr int sweep_bytes = 32768;
  return sweep_bytes / std::clamp(std::max(traits.state_bytes, traits.result_bytes), 32, 4096);
}

/// Only a plain array is transposed, and a large state gains nothing from the vector unit.
constexpr bool suits_transposing(const KernelTraits& traits) {
  return traits.packs && traits.element_bytes <= 8 && traits.secondary_bytes == 0 &&
         traits.state_bytes <= 128;
}

inline constexpr int max_tiny_length = 4;

/// Each loop's first argument is `reducer`. A loop that is null is not compiled, or does not suit
/// this reducer or this CPU.
struct Loops {
  using Rows = void (*)(const void*, void* states, const RowBlock&);
  using Columns = void (*)(const void*, void* simd_states, const ColumnBlock&);

  const void* reducer;
  KernelTraits traits;

  // Every reducer has these. `finalize` constructs its results.
  void (*fill)(const void*, void* states, int count);
  void (*combine)(const void*, void* states, const void* later, int count);
  void (*finalize)(const void*, const void* states, int count, std::int64_t length, void* results);
  Rows strided_rows;

  /// Every step is 1, or with several operands 0. It reads min_adjacent_length elements of even a
  /// shorter row.
  Rows adjacent_rows = nullptr;
  int min_adjacent_length = 0;
  int adjacent_batch = 0;
  /// Whether a copy that makes rows adjacent and as long as that costs less than taking them as
  /// they lie.
  bool needs_whole_batches = false;
  /// Whether the reducer cares neither for its elements' order nor for their positions.
  bool takes_any_order = false;

  /// They take `depth` rows at a time, 2 and 1.
  using ColumnsByDepth = std::array<Columns, 3>;
  int depth = max_depth;
  ColumnsByDepth columns = {};
  /// The same for a plain array's columns at any spacing. These keep the reducer's own states.
  ColumnsByDepth spaced_columns = {};
  void (*finish_columns)(const void*, const void* simd_states, int count, int length,
                         void* results) = nullptr;

  // Unless the reducer has SimdStates of its own, those are its states, and these are missing.
  int simd_state_bytes = 0;
  /// They start either from each slot's first element, or as the identity.
  Columns start_simd_states = nullptr;
  void (*fill_simd_states)(const void*, void* simd_states, int count) = nullptr;
  void (*review_simd_states)(void* simd_states, int slots, int taken) = nullptr;
  void (*from_simd_states)(const void*, const void* simd_states, int slot, int count,
                           const Stretch&, void* states) = nullptr;

  /// Unless it is null, the other loops only estimate, and these redo the results in doubt.
  const Loops* exact = nullptr;

  /// From rows of 2 to max_tiny_length elements, without gaps, to their results.
  void (*tiny_rows)(const void*, const void* rows, int length, int count, void* results) = nullptr;
};

} // namespace truefold::detail::kokkos
