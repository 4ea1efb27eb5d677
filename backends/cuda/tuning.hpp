// The CUDA backend's tuning, in one table. The constants describe a thread, a warp or a block,
// which are alike on every card, and come from sweeps on an H200. All that depends on a card's size
// follows from its DeviceLimits.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace truefold::detail::cuda {

// What every card has.
inline constexpr int warp_size = 32;
/// The widest load that a thread can issue.
inline constexpr int pack_bytes = 16;
/// A register, and a bank of shared memory.
inline constexpr int word_bytes = 4;
/// The least that a load takes from the cache, and a whole line.
inline constexpr int sector_bytes = 32;
inline constexpr int line_bytes = 128;
/// What a block may use without opting in to more, and what the system adds to each block's use.
inline constexpr int max_block_shared_bytes = 48 * 1024;
inline constexpr int reserved_shared_bytes = 1024;

// Block sizes.
inline constexpr int block_threads = 256;
inline constexpr int max_block_threads = 512;
inline constexpr int max_block_warps = max_block_threads / warp_size;
inline constexpr int tile_threads = 256;
inline constexpr int max_finish_threads = 128;
/// A block keeps its registers until its slowest thread has finished a large state.
inline constexpr int large_state_block_threads = 128;
/// Where a thread of the periodic kernel has this many bytes of states, a smaller block is better.
inline constexpr int many_state_bytes = 64;
inline constexpr int many_state_block_threads = 384;

// Which kernel takes a shape.
/// Up to this length, a thread takes a whole output without a loop.
inline constexpr int max_tiny_length = 4;
/// Below this length, storing the results costs wide columns more than their loads save.
inline constexpr int min_wide_length = 64;
/// The same for shifted columns, whose rival loads single bytes.
inline constexpr int min_shifted_length = 32;
/// Up to this length, a thread of a columns kernel takes several outputs even where few lie
/// abreast.
inline constexpr int max_short_length = 16;
/// Runs of up to this many elements are read as columns, if they fit a pack or an output has at
/// least so many. The threads abreast then span this many bytes.
inline constexpr int max_tiny_run = 16;
inline constexpr int min_tiny_runs = 8;
inline constexpr int tiny_runs_span_bytes = 2 * line_bytes;
/// A run of up to this many packs is too short to keep a warp's loads together.
inline constexpr int max_short_run_packs = 4;
/// The runs kernel counts an output's elements and offsets in 32 bits.
inline constexpr std::int64_t max_runs_reach = std::int64_t{1} << 30;
/// A sum's state, which costs next to nothing to combine.
inline constexpr int max_small_state_bytes = 8;
/// From this length on, a row's loose ends cost little.
inline constexpr int min_long_row_bytes = 7 * line_bytes;

// An output whose layout is not the input's.
/// A strip of floats fills a sector. Longer ones make a warp read too many places at once.
inline constexpr int strip_outputs = 8;
/// Where the results are a fifth of the traffic or more, their stores count for more than that.
inline constexpr int tiny_strip_outputs = 16;
/// Beyond this length, scattered results cost less than scattered reads.
inline constexpr int max_length_for_strips = 16;
/// Fewer scattered results cost less than the kernel that takes what the strips leave over.
inline constexpr std::int64_t min_strip_outputs = 1 << 19;

// How many threads share an output.
/// With this many waves of blocks, a partly filled last one costs little.
inline constexpr int many_waves = 8;
/// A single wave that takes this much of the card still saturates its memory.
inline constexpr double min_wave_fill = 0.6;
/// Narrow blocks must take this much, to beat wide ones and their second kernel.
inline constexpr double min_narrow_fill = 0.9;
/// With this many batches, a thread's set-up and its share in combining lanes cost little.
inline constexpr int min_thread_batches = 6;
inline constexpr int min_large_state_batches = 16;
/// The same for a lane of the tiles kernel.
inline constexpr int min_tile_batches = 2;
inline constexpr int min_large_state_tile_batches = 5;

// Ragged data.
/// A warp takes a chunk at a time, in which each lane has this many adjacent elements at most.
inline constexpr int max_lane_items = 16;
/// How many offsets ahead a warp asks for, while it meets many short segments.
inline constexpr int offsets_ahead = 256;
/// Places in a warp's share of the segments are counted in 32 bits.
inline constexpr int max_share = 1 << 29;
inline constexpr int max_join_threads = 1024;

// The second pass of an exact sum.
inline constexpr int max_own_threads = 128;
inline constexpr int min_own_blocks = 6;
inline constexpr int min_shared_blocks = 2;
/// The elements that a thread loads at a time, where they are not adjacent.
inline constexpr int ledger_loads = 8;
inline constexpr int bins_threads = 256;
inline constexpr int bins_blocks = 4;
inline constexpr int bins_loads = 8;
/// Up to this length, a block's set-up and merging cost more than one thread's walk.
inline constexpr std::int64_t max_own_length = 256;
/// From this length on, a block reads a row better than a thread does.
inline constexpr std::int64_t min_ledger_row = 2048;
/// Shorter rows are mostly loose ends, and gain nothing from wide loads.
inline constexpr std::int64_t min_packed_length = 24;
/// A thread of a shared ledger should have this many elements, to outweigh its part in the merging.
inline constexpr std::int64_t min_ledger_elements = 16;

/// A blocking call polls for its result this long. Then it waits as the program has told CUDA to,
/// which also reports a kernel's failure.
inline constexpr int max_polling_us = 100;

// Each stream's scratch memory is one 2 MiB page of the allocator.
inline constexpr std::size_t scratch_bytes = std::size_t{2} << 20;
inline constexpr std::size_t max_flag_bytes = 1024;
inline constexpr std::size_t max_mail_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_partials_bytes = scratch_bytes - max_flag_bytes - max_mail_bytes;
/// Keeps the finishing kernel's chains at half of max_chain.
inline constexpr int max_splits = 256 * max_finish_threads;

/// The greatest power of two that is at most `value` and at most `most`, or else 1.
constexpr int power_of_two_down(std::int64_t value, int most) {
  const auto bounded = std::max<std::int64_t>(std::min<std::int64_t>(value, most), 1);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(bounded)));
}

/// Such a number of things of this size that fit the budget.
constexpr int fitting(int budget, int bytes, int most) {
  return power_of_two_down(budget / bytes, most);
}

struct DeviceLimits {
  int multiprocessors;
  int threads_per_multiprocessor;
  int shared_bytes_per_multiprocessor;

  int block_shared_bytes() const {
    return std::min(max_block_shared_bytes,
                    shared_bytes_per_multiprocessor - reserved_shared_bytes);
  }

  /// The blocks that the card runs at once, if a multiprocessor has registers for `most_threads`.
  std::int64_t resident_blocks(int most_threads, int threads, int shared_bytes) const {
    const int by_warps = std::min(threads_per_multiprocessor, most_threads) / warp_size /
                         ((threads + warp_size - 1) / warp_size);
    const int by_memory = shared_bytes_per_multiprocessor / (shared_bytes + reserved_shared_bytes);
    return std::int64_t{multiprocessors} * std::max(std::min(by_warps, by_memory), 1);
  }

  /// A block that takes runs of keys asks the L2 cache for the tile this far ahead of its own.
  int tiles_ahead() const { return 2 * rough_size(); }
  /// From this many bytes on, a ledger's set-up and its final rounding hardly show in a flat sum.
  std::int64_t min_one_pass_bytes() const { return std::int64_t{rough_size()} << 22; }

private:
  int rough_size() const { return power_of_two_down(multiprocessors, multiprocessors); }
};

} // namespace truefold::detail::cuda
