// What a thread can hold in its registers, worked out from the sizes of an element and a state.
#pragma once

#include <truefold/backends/cuda/tuning.hpp>
#include <truefold/detail/reduction.hpp>

namespace truefold::detail::cuda {

/// The mailboxes that a thread of the flat kernel's last block polls together.
TRUEFOLD_FUNCTION constexpr int letters_at_once(int state_bytes) {
  return state_bytes <= 16 ? 4 : 1;
}

/// The flat kernel sends a state in pairs of 8-byte words that carry 4 bytes each.
TRUEFOLD_FUNCTION constexpr std::size_t mailbox_bytes(std::size_t state_bytes) {
  return (state_bytes + 7) / 8 * 16;
}

/// The work that one thread has in flight, for an element size and a state size.
struct ThreadWork {
  /// Elements in a wide load, and such loads in a batch.
  int pack_width;
  int pack_loads;
  /// The runs kernel also keeps each element's presence.
  int run_loads;
  /// Outputs of a thread, and loads for each, in the columns kernels.
  int wide_columns;
  int wide_column_loads;
  int columns;
  int column_loads;
  /// Loads of a thread that has one output and takes single elements.
  int strided_loads;
  /// Elements that a thread takes from shared memory at a time.
  int tile_reads;
  /// Outputs of a thread in the tiny kernel.
  int tiny_outputs;
  /// The blocks of max_block_threads that must fit a multiprocessor, which caps the registers.
  int min_blocks;
  int min_row_blocks;
  /// The same for blocks of their own size.
  int min_tile_blocks;
  int min_tiny_blocks;

  constexpr int most_threads() const { return min_blocks * max_block_threads; }
};

constexpr int finish_threads(int state_bytes) {
  return fitting(max_block_shared_bytes, state_bytes, max_finish_threads);
}

/// A thread keeps about 64 bytes in flight and at most 64 bytes of states, to fit 64 registers.
/// Several arrays together get more, so that each still has enough loads in flight.
constexpr ThreadWork thread_work(const Footprint& footprint) {
  const int state_bytes = footprint.state_bytes;
  const int bytes = footprint.element_bytes + footprint.companion_bytes;
  const int pack_budget = footprint.companion_bytes > 0 ? 128 : 64;
  const int column_budget = footprint.companion_bytes > 0 ? 96 : 64;
  const int states = fitting(64, state_bytes, 8);
  const int pack_width =
      footprint.packs ? fitting(pack_budget, bytes, pack_bytes / footprint.element_bytes) : 1;
  const int wide_columns = std::min(pack_width, states);
  const int strided_loads = fitting(column_budget, bytes, 16);
  const int columns = std::min({4, states, strided_loads});
  const int min_blocks = state_bytes <= 64 ? 2 : 1;
  return {.pack_width = pack_width,
          .pack_loads = fitting(pack_budget, pack_width * bytes, 4),
          .run_loads = fitting(16, pack_width, state_bytes > max_small_state_bytes ? 2 : 4),
          .wide_columns = wide_columns,
          .wide_column_loads = fitting(column_budget, wide_columns * bytes, 8),
          .columns = columns,
          .column_loads = strided_loads / columns,
          .strided_loads = strided_loads,
          .tile_reads = fitting(64, bytes, 8),
          .tiny_outputs = state_bytes > 32 ? 2 : fitting(32, bytes, 4),
          .min_blocks = min_blocks,
          .min_row_blocks = state_bytes <= max_small_state_bytes && footprint.companion_bytes == 0
                                ? 3
                                : min_blocks,
          .min_tile_blocks = state_bytes > 64                                    ? 1
                             : state_bytes > 32 || footprint.companion_bytes > 0 ? 4
                             : state_bytes > 8                                   ? 6
                                                                                 : 8,
          .min_tiny_blocks = state_bytes > 64                  ? 1
                             : bytes <= 4 && state_bytes <= 32 ? 5
                                                               : 4};
}

/// The strided kernel reads companions better.
constexpr bool has_runs_kernel(const Footprint& footprint) {
  return footprint.companion_bytes == 0 && thread_work(footprint).pack_width > 1;
}

constexpr bool has_periodic_kernel(const Footprint& footprint) {
  return footprint.companion_bytes == 0 && !footprint.ordered &&
         thread_work(footprint).wide_columns > 1;
}

constexpr bool has_shifted_kernel(const Footprint& footprint) {
  return has_periodic_kernel(footprint) && footprint.element_bytes == 1 &&
         thread_work(footprint).wide_columns >= word_bytes;
}

template <class R, class T>
inline constexpr ThreadWork work_for = (check_state_size<R>(), thread_work(footprint_for<R, T>()));

} // namespace truefold::detail::cuda
