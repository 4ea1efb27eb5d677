// Segments on a Kokkos device. Each team takes an equal share of their path, a tile at a time.
#pragma once

#include <truefold/backends/kokkos/device/ragged/tile.hpp>
#include <truefold/backends/kokkos/device/runtime/launch.hpp>
#include <truefold/backends/kokkos/device/runtime/scratch.hpp>

namespace truefold::detail::kokkos {

template <class Job> struct SegmentsKernel {
  using OwnTile = Tile<Job, 1024>;
  static constexpr int bytes =
      scratch_bytes<typename OwnTile::Scratch>(1) + scratch_bytes<PathShare>(2);

  Job job;
  Signal wanted;
  Piece<typename Job::State>* pieces;
  std::int64_t teams;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    OwnTile tile(team, job);
    // This team's, and the next one's, where it stops.
    auto* const shares = team.template scratch<PathShare>(2);
    team.together(2, [&](int i) {
      PathShare share(job.bounds, team.number + i, teams);
      share.enter(job.bounds, segment_at(job.bounds, share.begin, 0, job.bounds.count));
      shares[i] = share;
    });
    tile.first = shares[0].index;
    tile.segment = shares[0].segment;
    tile.origin = shares[0].origin;
    const PathShare& next = shares[1];

    TRUEFOLD_DETAIL_KEEP_LOOP
    while (tile.first < next.index || tile.segment < next.segment) {
      tile.hold(next.index);
      const std::int64_t left = next.segment - tile.segment;
      const auto held = static_cast<int>(gpu::lesser<std::int64_t>(left, OwnTile::room));
      team.together(OwnTile::threads, [&](int thread) {
        tile.copy(thread);
        read_ends(tile, thread, held, next.index);
      });
      tile.cuts = tile.ended_by(tile.count, 0, held);
      if (tile.cuts == held && held < left) {
        tile.count = gpu::lesser<int>(tile.scratch.ends[held - 1], tile.count);
      }
      tile.reduce(team);
    }
    tile.leave(team, pieces);
  }

private:
  /// An end beyond the tile counts as the next place after it.
  TRUEFOLD_FUNCTION void read_ends(const OwnTile& tile, int thread, int held,
                                   std::int64_t stop) const {
    constexpr int loads = 4;
    const std::int64_t most = clamped<std::int64_t>(stop - tile.first, 0, OwnTile::size + 1);
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int number = thread; number < held; number += loads * OwnTile::threads) {
      std::int64_t ends[loads];
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < loads; ++i) {
        ends[i] =
            job.bounds.start(tile.segment + gpu::lesser(number + i * OwnTile::threads + 1, held));
      }
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < loads; ++i) {
        if (number + i * OwnTile::threads < held) {
          tile.scratch.ends[number + i * OwnTile::threads] =
              static_cast<std::uint16_t>(clamped<std::int64_t>(ends[i] - tile.first, 0, most));
        }
      }
    }
  }
};

} // namespace truefold::detail::kokkos
