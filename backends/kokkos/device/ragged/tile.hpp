// What the ragged kernels share. A team takes its share of the work a tile at a time. Its threads
// copy the tile's elements to scratch side by side, and each then walks a stretch of its own there.
#pragma once

#include <truefold/backends/gpu/load/packs.hpp>
#include <truefold/backends/kokkos/device/runtime/launch.hpp>
#include <truefold/backends/kokkos/device/runtime/scratch.hpp>
#include <truefold/backends/kokkos/ragged/walks.hpp>

namespace truefold::detail::kokkos {

template <class Job> struct Tile {
  using T = typename decltype(Job::input)::Value;
  using OwnPiece = Piece<typename Job::State>;
  static constexpr int threads = gpu::fitting(8 << 10, sizeof(OwnPiece), 128);
  static constexpr bool copies = Stored<T> && sizeof(T) <= 32;
  /// An odd stretch keeps the threads' reads in different banks of memory.
  static constexpr int stretch =
      copies ? gpu::fitting((16 << 10) / threads, std::max<int>(sizeof(T), 4), 256) - 1 : 7;
  static constexpr int size = threads * stretch;
  static constexpr int bytes =
      scratch_bytes<T>(copies ? size : 1) + scratch_bytes<OwnPiece>(threads + 1);
  /// A thread joins this many pieces between two barriers. Its square is at least `threads`.
  static constexpr int group = 12;
  using Bounds = Kokkos::LaunchBounds<128>;

  const Job& job;
  T* elements;
  /// One for each thread, and then that of all the team's tiles so far.
  OwnPiece* pieces;
  /// The elements that it holds.
  std::int64_t first = 0;
  int count = 0;

  template <class Member>
  TRUEFOLD_FUNCTION Tile(const Team<Member>& team, const Job& own)
      : job(own), elements(team.template scratch<T>(copies ? size : 1)),
        pieces(team.template scratch<OwnPiece>(threads + 1)) {
    team.lastly(1, [&](int /*thread*/) { pieces[threads] = job.sink.empty_piece(); });
  }

  TRUEFOLD_FUNCTION void hold(std::int64_t index, std::int64_t stop) {
    first = index;
    count = static_cast<int>(clamped<std::int64_t>(stop - index, 0, size));
  }

  /// Each thread calls this. It issues several loads before it uses the first.
  TRUEFOLD_FUNCTION void copy([[maybe_unused]] int thread) const {
    if constexpr (copies) {
      constexpr int loads = sizeof(T) <= 8 ? 8 : 2;
      const std::int64_t stride = job.input.reduced.stride();
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (int place = thread; place < count; place += loads * threads) {
        T loaded[loads];
        TRUEFOLD_DETAIL_UNROLL
        for (int i = 0; i < loads; ++i) {
          const int own = gpu::lesser(place + i * threads, count - 1);
          loaded[i] = gpu::load_pack<1>(job.input.data + (first + own) * stride).values[0];
        }
        TRUEFOLD_DETAIL_UNROLL
        for (int i = 0; i < loads; ++i) {
          if (place + i * threads < count) {
            elements[place + i * threads] = loaded[i];
          }
        }
      }
    }
  }

  /// A walk's `take_long`. Offsets that fall may ask for elements that it does not hold.
  TRUEFOLD_FUNCTION bool operator()([[maybe_unused]] typename Job::State* state,
                                    [[maybe_unused]] std::int64_t index,
                                    [[maybe_unused]] std::int64_t stop,
                                    [[maybe_unused]] std::int64_t origin) const {
    if constexpr (copies) {
      constexpr int loads = sizeof(typename Job::State) > 64 ? 2 : 8;
      const CountingFrom<decltype(job.reducer)> reducer{job.reducer, origin};
      const auto end = static_cast<int>(clamped<std::int64_t>(stop - first, 0, count));
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (auto place = static_cast<int>(clamped<std::int64_t>(index - first, 0, count));
           place < end; place += loads) {
        LoadedBatch<T, loads> batch{{}, first + place, 1, gpu::lesser(end - place, loads), 0};
        TRUEFOLD_DETAIL_UNROLL
        for (int i = 0; i < loads; ++i) {
          batch.packs[i].values[0] = elements[gpu::lesser(place + i, end - 1)];
        }
        reducer.accumulate(*state, batch);
      }
    }
    return copies;
  }

  /// Appends `piece_of(thread)`, for each thread in turn, to the team's piece.
  template <class Member, class PieceOf>
  TRUEFOLD_FUNCTION void append(const Team<Member>& team, const PieceOf& piece_of) const {
    team.together(threads, [&](int thread) { pieces[thread] = piece_of(thread); });
    team.together((threads + group - 1) / group, [&](int number) {
      const int from = number * group;
      pieces[from] = joined_pieces(job.sink, pieces, from, 1, gpu::lesser(from + group, +threads));
    });
    team.lastly(1, [&](int /*thread*/) {
      job.sink.append(pieces[threads], joined_pieces(job.sink, pieces, 0, group, threads));
    });
  }

  template <class Member>
  TRUEFOLD_FUNCTION void leave(const Team<Member>& team, OwnPiece* of_teams) const {
    team.lastly(1, [&](int /*thread*/) { of_teams[team.number] = pieces[threads]; });
  }
};

/// One team joins the pieces that the others left.
template <class Job> struct JoinKernel {
  using OwnTile = Tile<Job>;
  Job job;
  Signal wanted;
  const typename OwnTile::OwnPiece* pieces;
  std::int64_t count;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    const OwnTile tile(team, job);
    const std::int64_t stretch = (count + OwnTile::threads - 1) / OwnTile::threads;
    tile.append(team, [&](int thread) {
      const std::int64_t first = thread * stretch;
      return first < count
                 ? joined_pieces(job.sink, pieces, first, 1, gpu::lesser(first + stretch, count))
                 : job.sink.empty_piece();
    });
    team.lastly(1, [&](int /*thread*/) { job.sink.finish(tile.pieces[OwnTile::threads]); });
  }
};

} // namespace truefold::detail::kokkos
