// Segments on a Kokkos device. A tile is a stretch of their path.
#pragma once

#include <truefold/backends/kokkos/device/ragged/tile.hpp>

namespace truefold::detail::kokkos {

/// Stands for Segments, with the `Room` offsets from number `first` on in a team's scratch.
template <int Room, int Cost> struct HeldSegments {
  static constexpr int segment_cost = Cost;
  std::int64_t* starts;
  std::int64_t first;
  std::int64_t count;

  TRUEFOLD_FUNCTION std::int64_t start(std::int64_t segment) const {
    return starts[gpu::lesser<std::int64_t>(segment - first, Room - 1)];
  }
  TRUEFOLD_FUNCTION std::int64_t end_on_path(std::int64_t segment) const {
    return start(segment + 1) + Cost * segment;
  }

  /// The part of a share between these two places, which lie in the tile.
  TRUEFOLD_FUNCTION PathShare part(PathShare share, std::int64_t begin, std::int64_t end) const {
    share.begin = gpu::lesser(begin, share.end);
    share.end = gpu::lesser(end, share.end);
    share.enter(*this, segment_at(*this, share.begin, first, gpu::lesser(first + Room - 1, count)));
    return share;
  }
};

template <class Job> struct SegmentsKernel {
  using OwnTile = Tile<Job>;
  static constexpr int cost = decltype(Job::bounds)::segment_cost;
  /// The segments that can end in a tile, the one after them, and its end.
  static constexpr int room = OwnTile::size / cost + 3;
  static constexpr int bytes = OwnTile::bytes + scratch_bytes<std::int64_t>(room);

  Job job;
  Signal wanted;
  typename OwnTile::OwnPiece* pieces;
  std::int64_t teams;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    const auto& segments = job.bounds;
    const PathShare share(segments, team.number, teams);
    OwnTile tile(team, job);
    HeldSegments<room, cost> held{team.template scratch<std::int64_t>(room),
                                  segment_at(segments, share.begin, 0, segments.count),
                                  segments.count};
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (std::int64_t begin = share.begin; begin < share.end; begin += OwnTile::size) {
      team.together(room, [&](int i) {
        held.starts[i] = segments.start(gpu::lesser(held.first + i, segments.count));
      });
      const PathShare rest = held.part(share, begin + OwnTile::size, share.end);
      tile.hold(
          clamped(begin - cost * held.first, gpu::lesser(held.starts[0], share.last), share.last),
          rest.index);
      team.together(OwnTile::threads, [&](int thread) { tile.copy(thread); });
      tile.append(team, [&](int thread) {
        const std::int64_t own = begin + std::int64_t{thread} * OwnTile::stretch;
        return walk_segments(job, held, held.part(share, own, own + OwnTile::stretch), tile);
      });
      held.first = rest.segment;
    }
    tile.leave(team, pieces);
  }
};

} // namespace truefold::detail::kokkos
