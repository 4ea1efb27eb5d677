// Sorts a chunk's entries by their keys, and keeps the order of those with one key. No thread talks
// to another, so each step is a launch of its own.
#pragma once

#include <truefold/backends/gpu/labels/elements.hpp>

namespace truefold::detail::gpu {

/// A key, and below it a place in the chunk.
using Entry = std::uint64_t;

TRUEFOLD_FUNCTION std::int64_t key_of(Entry entry) {
  return static_cast<std::int64_t>(entry >> chunk_bits);
}
TRUEFOLD_FUNCTION std::int64_t place_of(Entry entry) {
  return static_cast<std::int64_t>(entry & ((Entry{1} << chunk_bits) - 1));
}
TRUEFOLD_FUNCTION Entry entry_of(std::int64_t key, std::int64_t place) {
  return static_cast<Entry>(key) << chunk_bits | static_cast<Entry>(place);
}

/// For a few entries: each counts those that are less.
struct RankEntries {
  const Entry* from;
  Entry* to;
  int count;

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    const Entry own = from[number];
    int rank = 0;
    for (int other = 0; other < count; ++other) {
      rank += from[other] < own ? 1 : 0;
    }
    to[rank] = own;
  }
};

/// One pass of a radix sort. A thread first counts the digits of its stretch. Once those counts
/// have become offsets, it `Moves` the entries there.
struct Radix {
  static constexpr int bits = 4;
  static constexpr int digits = 1 << bits;
  static constexpr int stretch = 64;
};

template <bool Moves> struct RadixPass : Radix {
  const Entry* from;
  Entry* to;
  std::uint32_t* counts;
  std::int64_t count;
  std::int64_t threads;
  int shift;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    // A byte for each digit.
    std::uint64_t lower = 0;
    std::uint64_t upper = 0;
    const auto seen = [&](unsigned digit) {
      return static_cast<std::uint32_t>((digit < 8 ? lower : upper) >> digit % 8 * 8 & 0xffU);
    };
    for (std::int64_t i = thread * stretch, end = lesser(i + stretch, count); i < end; ++i) {
      const Entry entry = from[i];
      const auto digit = static_cast<unsigned>(entry >> shift) % digits;
      if constexpr (Moves) {
        to[counts[digit * threads + thread] + seen(digit)] = entry;
      }
      const std::uint64_t one = std::uint64_t{1} << digit % 8 * 8;
      lower += digit < 8 ? one : 0;
      upper += digit < 8 ? 0 : one;
    }
    for (unsigned digit = 0; digit < digits && !Moves; ++digit) {
      counts[digit * threads + thread] = seen(digit);
    }
  }
};

/// Sums each stretch of values into `sums`. Once those have become offsets, it `Replaces` each
/// value by the sum of all before it.
template <bool Replaces> struct ScanPass {
  std::uint32_t* values;
  /// Null for a single stretch.
  std::uint32_t* sums;
  std::int64_t count;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    std::uint32_t sum = Replaces && sums != nullptr ? sums[thread] : 0;
    for (std::int64_t i = thread * Radix::stretch, end = lesser(i + Radix::stretch, count); i < end;
         ++i) {
      const std::uint32_t value = values[i];
      if constexpr (Replaces) {
        values[i] = sum;
      }
      sum += value;
    }
    if constexpr (!Replaces) {
      sums[thread] = sum;
    }
  }
};

/// The memory behind the values takes the sums.
template <class Launcher> void scan(Launcher& launcher, std::uint32_t* values, std::int64_t count) {
  const std::int64_t threads = divide_up(count, Radix::stretch);
  std::uint32_t* const sums = threads > 1 ? values + count : nullptr;
  if (threads > 1) {
    launcher.each(threads, ScanPass<false>{values, sums, count});
    scan(launcher, sums, threads);
  }
  launcher.each(threads, ScanPass<true>{values, sums, count});
}

/// For `count` entries, which start at the beginning.
constexpr std::int64_t sort_bytes(std::int64_t count) {
  return (2 * count + divide_up(count, Radix::stretch) * Radix::digits) *
         std::int64_t{sizeof(Entry)};
}

/// Returns where the sorted entries lie. No key is greater than `last_key`.
template <class Launcher>
const Entry* sort(Launcher& launcher, Entry* from, std::int64_t count, std::int64_t last_key) {
  Entry* to = from + count;
  if (count <= 2048) {
    launcher.each(count, RankEntries{from, to, static_cast<int>(count)});
    return to;
  }
  auto* const counts = reinterpret_cast<std::uint32_t*>(to + count);
  const std::int64_t threads = divide_up(count, Radix::stretch);
  for (int shift = chunk_bits; last_key > 0; shift += Radix::bits, last_key >>= Radix::bits) {
    launcher.each(threads, RadixPass<false>{{}, from, to, counts, count, threads, shift});
    scan(launcher, counts, Radix::digits * threads);
    launcher.each(threads, RadixPass<true>{{}, from, to, counts, count, threads, shift});
    std::swap(from, to);
  }
  return from;
}

} // namespace truefold::detail::gpu
