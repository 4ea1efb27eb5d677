// Runs of keys on a Kokkos device. One kernel counts the runs that end in each team's share, and so
// the next knows their numbers.
#pragma once

#include <truefold/backends/kokkos/device/ragged/tile.hpp>
#include <truefold/backends/kokkos/device/runtime/launch.hpp>
#include <truefold/backends/kokkos/device/runtime/scratch.hpp>

namespace truefold::detail::kokkos {

/// The sum of `term(i)` for each i below `count`. Every thread gets it.
template <class Member, class Term>
TRUEFOLD_FUNCTION std::int64_t sum_in(const Team<Member>& team, std::int64_t count,
                                      const Term& term) {
  std::int64_t total = 0;
  Kokkos::parallel_reduce(
      Kokkos::TeamThreadRange(team.member, count),
      [&](std::int64_t i, std::int64_t& sum) { sum += term(i); }, total);
  return total;
}

/// Bit i says whether element `index + i * Spacing` lies before `stop`, and ends a run. No load
/// waits for a test. The first element must exist.
template <int Loads, int Spacing, class Key>
TRUEFOLD_FUNCTION std::uint32_t ends_among(const KeyRuns<Key>& runs, std::int64_t index,
                                           std::int64_t stop) {
  const Key* const keys = runs.keys + index * runs.stride;
  const auto last =
      static_cast<int>(gpu::lesser(runs.length - 1 - index, std::int64_t{Loads} * Spacing));
  const auto present = static_cast<int>(gpu::lesser(stop - index, std::int64_t{Loads} * Spacing));
  std::uint32_t bits = 0;
  TRUEFOLD_DETAIL_UNROLL
  for (int i = 0; i < Loads; ++i) {
    const int place = i * Spacing;
    const bool goes_on = keys[gpu::lesser(place, last) * runs.stride] ==
                         keys[gpu::lesser(place + 1, last) * runs.stride];
    bits |= (place < present && (place == last || !goes_on) ? 1U : 0U) << i;
  }
  return bits;
}

/// Each team takes `stretch` keys.
template <class Runs> struct CountRunsKernel {
  static constexpr int bytes = 0;

  Runs runs;
  Signal wanted;
  std::int64_t* counts;
  std::int64_t stretch;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    const std::int64_t first = team.number * stretch;
    const std::int64_t stop = gpu::lesser(first + stretch, runs.length);
    const std::int64_t count = sum_in(team, gpu::block_threads, [&](std::int64_t thread) {
      constexpr int loads = 8;
      std::int64_t own = 0;
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (auto index = first + thread; index < stop;
           index += std::int64_t{loads} * gpu::block_threads) {
        own += count_set_bits(ends_among<loads, gpu::block_threads>(runs, index, stop));
      }
      return own;
    });
    team.lastly(1, [&](int /*thread*/) { counts[team.number] = count; });
  }
};

template <class Job> struct KeyRunsKernel {
  /// Every element may end a run.
  using OwnTile = Tile<Job, std::numeric_limits<int>::max()>;
  static constexpr int threads = OwnTile::threads;
  /// The runs that end in a thread's stretch, with a bit for each element.
  struct Marks {
    std::uint32_t bits;
    /// In the stretches before it.
    std::uint16_t before;
  };
  static_assert(OwnTile::stretch <= 32);
  static constexpr int bytes =
      scratch_bytes<typename OwnTile::Scratch>(1) + scratch_bytes<Marks>(threads);

  Job job;
  Signal wanted;
  Piece<typename Job::State>* pieces;
  const std::int64_t* counts;
  std::int64_t stretch;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    const auto& runs = job.bounds;
    const std::int64_t stop = gpu::lesser((team.number + 1) * stretch, runs.length);
    OwnTile tile(team, job);
    auto* const marks = team.template scratch<Marks>(threads);
    tile.first = team.number * stretch;
    tile.segment = sum_in(team, team.number, [&](std::int64_t other) { return counts[other]; });
    if (team.number == 0) {
      team.lastly(1, [&](int /*thread*/) { runs.name_run(0, 0, job.sink.capacity); });
    }

    TRUEFOLD_DETAIL_KEEP_LOOP
    while (tile.first < stop) {
      tile.hold(stop);
      team.together(threads, [&](int thread) {
        tile.copy(thread);
        compare_keys(tile, thread);
      });
      list_ends(team, tile, marks);
      team.lastly(tile.cuts, [&](int number) {
        runs.name_run(tile.segment + number + 1, tile.first + tile.scratch.ends[number],
                      job.sink.capacity);
      });
      tile.reduce(team);
    }
    tile.leave(team, pieces);
    if (stop == runs.length) {
      team.lastly(1, [&](int /*thread*/) { *runs.count = tile.segment; });
    }
  }

private:
  /// For now, the tile's `ends` say of each element whether it ends a run.
  TRUEFOLD_FUNCTION void compare_keys(const OwnTile& tile, int thread) const {
    constexpr int loads = 8;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int place = thread; place < OwnTile::size; place += loads * threads) {
      const std::uint32_t bits =
          place < tile.count
              ? ends_among<loads, threads>(job.bounds, tile.first + place, tile.first + tile.count)
              : 0;
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < loads; ++i) {
        if (place + i * threads < OwnTile::size) {
          tile.scratch.ends[place + i * threads] = bits >> i & 1U;
        }
      }
    }
  }

  template <class Member>
  TRUEFOLD_FUNCTION void list_ends(const Team<Member>& team, OwnTile& tile, Marks* marks) const {
    team.together(threads, [&](int thread) {
      Marks own{};
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < OwnTile::stretch; ++i) {
        const std::uint16_t mark = tile.scratch.ends[thread * OwnTile::stretch + i];
        own.bits |= std::uint32_t{mark} << i;
      }
      marks[thread] = own;
    });
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team.member, +threads),
                          [&](int thread, int& sum, bool is_final) {
                            if (is_final) {
                              marks[thread].before = static_cast<std::uint16_t>(sum);
                            }
                            sum += count_set_bits(marks[thread].bits);
                          });
    team.member.team_barrier();
    team.together(threads, [&](int thread) {
      std::uint16_t* end = tile.scratch.ends + marks[thread].before;
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (std::uint32_t bits = marks[thread].bits; bits != 0; bits &= bits - 1) {
        *end++ = static_cast<std::uint16_t>(thread * OwnTile::stretch + lowest_set_bit(bits) + 1);
      }
    });
    tile.cuts = marks[threads - 1].before + count_set_bits(marks[threads - 1].bits);
  }
};

} // namespace truefold::detail::kokkos
