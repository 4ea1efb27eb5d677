// The constants that the kernels and the plan share.
#pragma once

#include <truefold/detail/reduction.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace truefold::detail::cuda {

// What every card has.
inline constexpr int warp_size = 32;
/// The widest load that a thread can issue.
inline constexpr int pack_bytes = 16;
/// What a block may use without opting in to more, and what the system adds to each block's use.
inline constexpr int max_block_shared_bytes = 48 * 1024;
inline constexpr int reserved_shared_bytes = 1024;

// Block sizes and plan thresholds, from sweeps over float and double sums on an H200.
inline constexpr int block_threads = 256;
inline constexpr int max_block_threads = 512;
inline constexpr int max_block_warps = max_block_threads / warp_size;
inline constexpr int tile_threads = 256;
inline constexpr int max_finish_threads = 128;
/// The mailboxes that a thread of the flat kernel's last block polls together.
TRUEFOLD_FUNCTION constexpr int letters_at_once(int state_bytes) {
  return state_bytes <= 16 ? 4 : 1;
}
/// The tiles kernel gives a thread a whole output, without a loop, up to this length.
inline constexpr int max_tiny_length = 4;
/// Below this length, storing the results costs wide columns more than their loads save.
inline constexpr int min_wide_length = 64;
/// Up to this length, a thread of a columns kernel takes several outputs even where few lie
/// abreast.
inline constexpr int max_short_length = 16;
/// A run of up to this many packs is too short to keep a warp's loads together.
inline constexpr int max_short_run_packs = 4;
/// The runs kernel counts an output's elements and offsets in 32 bits.
inline constexpr std::int64_t max_runs_reach = std::int64_t{1} << 30;
/// A sum's state, which costs next to nothing to combine.
inline constexpr int max_small_state_bytes = 8;
/// From this length on, a row's loose ends cost little.
inline constexpr int min_long_row_bytes = 512;
/// With this many waves of blocks, a partly filled last one costs little.
inline constexpr int many_waves = 8;
/// With this many batches, a thread's set-up and its share in combining lanes cost little.
inline constexpr int min_thread_batches = 6;

// Each stream's scratch memory is one 2 MiB page of the allocator.
inline constexpr std::size_t scratch_bytes = std::size_t{2} << 20;
inline constexpr std::size_t max_flag_bytes = 1024;
inline constexpr std::size_t max_mail_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_partials_bytes = scratch_bytes - max_flag_bytes - max_mail_bytes;
/// Keeps the finishing kernel's chains at half of max_chain.
inline constexpr int max_splits = 256 * max_finish_threads;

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
  /// The blocks of max_block_threads that must fit a multiprocessor, which caps the registers.
  int min_blocks;
  int min_tile_blocks;

  constexpr int most_threads() const { return min_blocks * max_block_threads; }
};

/// The greatest power of two that is at most `value` and at most `most`, or else 1.
constexpr int power_of_two_down(std::int64_t value, int most) {
  const auto bounded = std::max<std::int64_t>(std::min<std::int64_t>(value, most), 1);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(bounded)));
}

/// Such a number of things of this size that fit the budget.
constexpr int fitting(int budget, int bytes, int most) {
  return power_of_two_down(budget / bytes, most);
}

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
  return {.pack_width = pack_width,
          .pack_loads = fitting(pack_budget, pack_width * bytes, 4),
          .run_loads = fitting(16, pack_width, state_bytes > max_small_state_bytes ? 2 : 4),
          .wide_columns = wide_columns,
          .wide_column_loads = fitting(column_budget, wide_columns * bytes, 8),
          .columns = columns,
          .column_loads = strided_loads / columns,
          .strided_loads = strided_loads,
          .tile_reads = fitting(64, bytes, 8),
          .min_blocks = state_bytes <= 64 ? 2 : 1,
          .min_tile_blocks = state_bytes > 64                                    ? 1
                             : state_bytes > 32 || footprint.companion_bytes > 0 ? 4
                             : state_bytes > 8                                   ? 6
                                                                                 : 8};
}

/// The strided kernel reads companions better.
constexpr bool has_runs_kernel(const Footprint& footprint) {
  return footprint.companion_bytes == 0 && thread_work(footprint).pack_width > 1;
}

template <class R, class T>
inline constexpr ThreadWork work_for = (check_state_size<R>(), thread_work(footprint_for<R, T>()));

} // namespace truefold::detail::cuda
