// Finds the ends of runs on a CPU. It compares the keys once, with the vector unit, and keeps a bit
// for each. A range starts on a multiple of `unit`, and is counted before it is walked.
#pragma once

#include <truefold/detail/arch/side.hpp>
#include <truefold/detail/arch/vector_unit.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

namespace truefold::detail::kokkos {

template <class Runs> struct MarkedEnds {
  static constexpr std::int64_t unit = 64;
  Runs runs;
  std::shared_ptr<std::uint64_t[]> marks;

  TRUEFOLD_DETAIL_HOST_ONLY
  TRUEFOLD_FUNCTION std::int64_t count(std::int64_t index, std::int64_t stop) const {
    std::int64_t found = 0;
    if (runs.stride == 1 && has_vector_unit()) {
      // The last key has none to be compared with.
      const std::int64_t words =
          std::max<std::int64_t>(std::min(stop, runs.length - 1) - index, 0) / unit;
      found = words > 0 ? mark_adjacent(runs.keys + index, words, &marks[index / unit]) : 0;
      index += words * unit;
    }
    for (; index < stop; index += unit) {
      std::uint64_t word = 0;
      for (std::int64_t i = 0; i < unit && index + i < stop; ++i) {
        word |= std::uint64_t{runs.ends_run(index + i)} << i;
      }
      marks[index / unit] = word;
      found += std::popcount(word);
    }
    return found;
  }

  TRUEFOLD_DETAIL_HOST_ONLY
  TRUEFOLD_FUNCTION std::int64_t next(std::int64_t index, std::int64_t stop) const {
    for (; index < stop; index = (index | (unit - 1)) + 1) {
      if (const std::uint64_t word = marks[index >> 6] >> (index & (unit - 1)); word != 0) {
        index += std::countr_zero(word);
        // Each run's first key is read again, so those of some later runs are asked for.
        const std::int64_t later = std::min(index + 16 * unit, stop - 1) & -unit;
        const std::uint64_t ends = marks[later >> 6];
        ask_for_key(later + std::countr_zero(ends) + 1);
        ask_for_key(later + unit - std::countl_zero(ends));
        return index;
      }
    }
    return stop;
  }

private:
  void ask_for_key(std::int64_t index) const {
    prefetch(runs.keys, index * runs.stride * std::int64_t{sizeof(*runs.keys)}, 1);
  }

  template <class Key>
  TRUEFOLD_DETAIL_VECTORISED static std::int64_t mark_adjacent(const Key* keys, std::int64_t words,
                                                               std::uint64_t* to) {
    using Lane = std::conditional_t<sizeof(Key) >= 8, std::uint64_t, std::uint32_t>;
    constexpr int lane_bits = 8 * sizeof(Lane);
    static constexpr std::array<Lane, lane_bits> bits = [] {
      std::array<Lane, lane_bits> each{};
      for (int i = 0; i < lane_bits; ++i) {
        each[i] = Lane{1} << i;
      }
      return each;
    }();
    std::int64_t found = 0;
    for (; words > 0; --words) {
      std::uint64_t word = 0;
      for (int first = 0; first < unit; first += lane_bits, keys += lane_bits) {
        Lane part = 0;
        prefetch(keys, prefetch_distance / 2, lane_bits * sizeof(Key));
        TRUEFOLD_DETAIL_LANES
        for (int i = 0; i < lane_bits; ++i) {
          part |= (Lane{keys[i] == keys[i + 1]} - 1) & bits[i];
        }
        word |= std::uint64_t{part} << first;
      }
      *to++ = word;
      found += std::popcount(word);
    }
    return found;
  }
};

} // namespace truefold::detail::kokkos
