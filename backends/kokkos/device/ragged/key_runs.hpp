// Runs of keys on a Kokkos device. One kernel counts the runs that end in each team's share, and so
// the next knows their numbers.
#pragma once

#include <truefold/backends/kokkos/device/ragged/tile.hpp>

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

/// Each team takes `stretch` keys.
template <class Runs> struct CountRunsKernel {
  Runs runs;
  Signal wanted;
  std::int64_t* counts;
  std::int64_t stretch;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    const std::int64_t first = team.number * stretch;
    const std::int64_t count =
        sum_in(team, clamped<std::int64_t>(runs.length - first, 0, stretch),
               [&](std::int64_t i) { return runs.ends_run(first + i) ? 1 : 0; });
    team.lastly(1, [&](int /*thread*/) { counts[team.number] = count; });
  }
};

/// Whether each element from number `first` on ends a run, in a team's scratch.
struct HeldEnds {
  bool* marks;
  std::int64_t first;

  TRUEFOLD_FUNCTION std::int64_t next(std::int64_t index, std::int64_t stop) const {
    auto place = static_cast<int>(index - first);
    while (place < static_cast<int>(stop - first) && !marks[place]) {
      ++place;
    }
    return first + place;
  }
};

template <class Job> struct KeyRunsKernel {
  using OwnTile = Tile<Job>;
  static constexpr int threads = OwnTile::threads;
  static constexpr int bytes =
      OwnTile::bytes + scratch_bytes<bool>(OwnTile::size) + scratch_bytes<int>(2 * threads);

  Job job;
  Signal wanted;
  typename OwnTile::OwnPiece* pieces;
  const std::int64_t* counts;
  std::int64_t stretch;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    const auto& runs = job.bounds;
    const std::int64_t stop = gpu::lesser((team.number + 1) * stretch, runs.length);
    OwnTile tile(team, job);
    HeldEnds ends{team.template scratch<bool>(OwnTile::size), team.number * stretch};
    // For each thread: the runs that end in its stretch, and in those before it.
    int* const own = team.template scratch<int>(2 * threads);
    int* const before = own + threads;
    std::int64_t run = sum_in(team, team.number, [&](std::int64_t other) { return counts[other]; });

    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; ends.first < stop; ends.first += OwnTile::size) {
      tile.hold(ends.first, stop);
      team.together(threads, [&](int thread) {
        tile.copy(thread);
        for (int place = thread; place < OwnTile::size; place += threads) {
          ends.marks[place] = place < tile.count && runs.ends_run(ends.first + place);
        }
      });
      team.together(threads, [&](int thread) {
        int count = 0;
        for (int place = 0; place < OwnTile::stretch; ++place) {
          count += ends.marks[thread * OwnTile::stretch + place] ? 1 : 0;
        }
        own[thread] = count;
      });
      Kokkos::parallel_scan(Kokkos::TeamThreadRange(team.member, +threads),
                            [&](int thread, int& sum, bool is_final) {
                              if (is_final) {
                                before[thread] = sum;
                              }
                              sum += own[thread];
                            });
      team.member.team_barrier();
      const std::int64_t first_run = run;
      run += before[threads - 1] + own[threads - 1];
      tile.append(team, [&](int thread) {
        const std::int64_t index = ends.first + std::int64_t{thread} * OwnTile::stretch;
        std::int64_t number = first_run + before[thread];
        return walk_runs(job, ends, index, gpu::lesser(index + OwnTile::stretch, stop), number,
                         tile);
      });
    }
    tile.leave(team, pieces);
    if (stop == runs.length) {
      team.lastly(1, [&](int /*thread*/) { *runs.count = run; });
    }
  }
};

} // namespace truefold::detail::kokkos
