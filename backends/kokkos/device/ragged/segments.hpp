// Segments on a Kokkos device. Each team takes an equal share of their path, a tile at a time.
#pragma once

#include <truefold/backends/kokkos/device/ragged/tile.hpp>
#include <truefold/backends/kokkos/device/runtime/launch.hpp>
#include <truefold/backends/kokkos/device/runtime/scratch.hpp>

namespace truefold::detail::kokkos {

template <class Job> struct SegmentsKernel {
  static constexpr int offsets_each = 8;
  using OwnTile = Tile<Job, offsets_each>;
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
      share.enter(job.bounds, job.bounds.segment_at(share.begin));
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
      team.together(OwnTile::threads, [&](int thread) { fill(tile, thread, held, next.index); });
      tile.cuts = tile.ended_by(tile.count, 0, held);
      if (tile.cuts == held && held < left) {
        tile.count = gpu::lesser<int>(tile.scratch.ends[held - 1], tile.count);
      }
      tile.reduce(team);
    }
    tile.leave(team, pieces);
  }

private:
  /// The offsets arrive while the elements do. An end beyond the tile counts as the next place
  /// after it.
  TRUEFOLD_FUNCTION void fill(const OwnTile& tile, int thread, int held, std::int64_t stop) const {
    const auto* const offsets = job.bounds.offsets;
    std::remove_cvref_t<decltype(*offsets)> ends[offsets_each] = {};
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < offsets_each; ++i) {
      if (const int number = thread + i * OwnTile::threads; number < held) {
        ends[i] = offsets[(tile.segment + number + 1) * job.bounds.stride];
      }
    }
    tile.copy(thread);
    const std::int64_t last = clamped(stop, tile.first, tile.first + OwnTile::size + 1);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < offsets_each; ++i) {
      if (const int number = thread + i * OwnTile::threads; number < held) {
        tile.scratch.ends[number] = static_cast<std::uint16_t>(
            clamped(static_cast<std::int64_t>(ends[i]), tile.first, last) - tile.first);
      }
    }
  }
};

} // namespace truefold::detail::kokkos
