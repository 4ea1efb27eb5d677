// What the cards have, and the few sizes that all kernels share. These describe a thread, a warp or
// a block, which are alike on every card. All that depends on a card's size follows from its
// DeviceLimits. The tuning constants, here and beside each kernel, come from sweeps on an H200.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace truefold::detail::gpu {

/// The neighbouring threads whose loads should lie together. Only the CUDA kernels rely on their
/// running in step.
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
/// What every card allows a block that opts in.
inline constexpr int max_opted_shared_bytes = 64 * 1024 - reserved_shared_bytes;

inline constexpr int block_threads = 256;
inline constexpr int max_block_threads = 512;
inline constexpr int max_block_warps = max_block_threads / warp_size;

/// Up to this length, a thread takes a whole output without a loop.
inline constexpr int max_tiny_length = 4;
/// A sum's state, which costs next to nothing to combine.
inline constexpr int max_small_state_bytes = 8;

// Each stream's scratch memory is one 2 MiB page of the allocator.
inline constexpr std::size_t scratch_bytes = std::size_t{2} << 20;
inline constexpr std::size_t max_flag_bytes = 1024;
inline constexpr std::size_t max_block_partials_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_partials_bytes =
    scratch_bytes - max_flag_bytes - max_block_partials_bytes;

/// The greatest power of two that is at most `value` and at most `most`, or else 1.
constexpr int power_of_two_down(std::int64_t value, int most) {
  const auto bounded = std::max<std::int64_t>(std::min<std::int64_t>(value, most), 1);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(bounded)));
}

/// Of the greatest power of two that divides it.
constexpr int log2_of(int number) { return std::countr_zero(static_cast<unsigned>(number)); }

/// Such a number of things of this size that fit the budget.
constexpr int fitting(int budget, int bytes, int most) {
  return power_of_two_down(budget / bytes, most);
}

struct DeviceLimits {
  int multiprocessors;
  int threads_per_multiprocessor;
  int shared_bytes_per_multiprocessor;
  int most_block_shared_bytes = max_block_shared_bytes;

  int block_shared_bytes() const {
    return std::min(most_block_shared_bytes,
                    shared_bytes_per_multiprocessor - reserved_shared_bytes);
  }

  /// The blocks that the card runs at once, if a multiprocessor has registers for `most_threads`.
  std::int64_t resident_blocks(int most_threads, int threads, int shared_bytes) const {
    const int by_warps = std::min(threads_per_multiprocessor, most_threads) / warp_size /
                         ((threads + warp_size - 1) / warp_size);
    const int by_memory = shared_bytes_per_multiprocessor / (shared_bytes + reserved_shared_bytes);
    return std::int64_t{multiprocessors} * std::max(std::min(by_warps, by_memory), 1);
  }

  /// The multiprocessors, rounded down to a power of two.
  int rough_size() const { return power_of_two_down(multiprocessors, multiprocessors); }
};

} // namespace truefold::detail::gpu
