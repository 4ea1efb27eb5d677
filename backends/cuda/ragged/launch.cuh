// Runs the ragged kernels, and joins the pieces that their blocks leave.
#pragma once

#include <truefold/backends/cuda/launch.cuh>
#include <truefold/backends/cuda/ragged/key_runs.cuh>
#include <truefold/backends/cuda/ragged/segments.cuh>

namespace truefold::detail::cuda {

/// Each level of the tree of joins has at most half as many pieces as the one before, and lies
/// behind it in memory.
inline constexpr std::size_t room_for_joins = 2;

/// Joins the pieces into `*whole`, or completes the output if that is null.
template <class Sink, class State>
void launch_joins(const Workspace& workspace, const Sink& sink, Piece<State>* pieces, int count,
                  Piece<State>* whole) {
  for (int blocks = 0; blocks != 1; pieces += count, count = blocks) {
    const int threads = std::min(count, join_threads<State>);
    blocks = static_cast<int>(divide_up(count, threads));
    const Grid grid{dim3(blocks), dim3(threads), threads * sizeof(Piece<State>),
                    can_overlap<join_kernel<Sink>>(workspace)};
    launch(workspace, "join", grid, join_kernel<Sink>, sink, pieces, count,
           blocks == 1 ? whole : pieces + count);
  }
}

template <class R, class T, class Out, class Offset>
void reduce(Workspace& workspace, const Ragged<R, T, Out, Segments<Offset>>& job,
            strategy::Automatic /*strategy*/) {
  using JobPiece = Piece<typename R::State>;
  constexpr ChunkWork work = segment_work<R, T>;
  constexpr int shared_bytes = sizeof(SegmentBlockScratch<R, T>);
  static_assert(shared_bytes <= max_block_shared_bytes);

  // One wave of blocks, or as many waves as keep the chains short.
  const std::int64_t chunks = divide_up(job.bounds.work(), work.warps * work.chunk());
  const std::int64_t resident = workspace.limits().resident_blocks(work_for<R, T>.most_threads(),
                                                                   work.threads(), shared_bytes);
  const auto blocks = static_cast<int>(
      std::min({chunks, resident * divide_up(chunks, resident * max_chain),
                std::int64_t{max_partials_bytes / room_for_joins / sizeof(JobPiece)}}));

  if (job.bounds.work() / (blocks * work.warps) > max_share) {
    throw std::length_error("truefold::reduce_segments: too many values for a state of this size");
  }
  auto* const pieces =
      blocks == 1
          ? nullptr
          : static_cast<JobPiece*>(workspace.partials(room_for_joins * blocks * sizeof(JobPiece)));
  launch(workspace, "segments", {dim3(blocks), dim3(work.threads()), shared_bytes},
         segments_kernel<R, T, Out, Offset>, job, pieces);
  if (blocks > 1) {
    launch_joins(workspace, job.sink, pieces, blocks, static_cast<JobPiece*>(nullptr));
  }
}

template <class R, class T, class Out, class Key>
void reduce(Workspace& workspace, const Ragged<R, T, Out, KeyRuns<Key>>& job,
            strategy::Automatic /*strategy*/) {
  using JobPiece = Piece<typename R::State>;
  constexpr ChunkWork work = key_work<R, T, Key>;
  constexpr int shared_bytes = sizeof(KeyBlockScratch<R, T, Key>);
  static_assert(shared_bytes <= max_block_shared_bytes);
  constexpr int tile = work.warps * work.chunk();
  constexpr std::size_t tile_bytes = room_for_joins * sizeof(JobPiece) + sizeof(TileCount);

  const int phase = phase_of<work.items>(job.input);
  const std::int64_t tiles = std::max<std::int64_t>(divide_up(job.bounds.length + phase, tile), 1);
  const std::int64_t slice_tiles =
      std::min<std::int64_t>(tiles, max_partials_bytes / tile_bytes - 1);

  // The first piece and the last count are for the slices so far.
  auto* const earlier = static_cast<JobPiece*>(workspace.partials((slice_tiles + 1) * tile_bytes));
  auto* const counts = reinterpret_cast<TileCount*>(earlier + room_for_joins * (slice_tiles + 1));
  auto* const earlier_runs = reinterpret_cast<std::int64_t*>(counts + slice_tiles);

  for (std::int64_t first = 0; first < tiles; first += slice_tiles) {
    const auto blocks = static_cast<int>(std::min(slice_tiles, tiles - first));
    const bool is_last = first + blocks == tiles;
    workspace.check(cudaMemsetAsync(counts, 0, blocks * sizeof(TileCount), workspace.stream()),
                    "cudaMemsetAsync");
    const Slice slice{first * tile - phase, counts, first > 0 ? earlier_runs : nullptr,
                      is_last ? job.bounds.count : earlier_runs,
                      std::int64_t{workspace.limits().tiles_ahead()} * tile};
    launch(workspace, "key runs", {dim3(blocks), dim3(work.threads()), shared_bytes},
           key_runs_kernel<R, T, Out, Key>, job, slice, earlier + 1);
    const int carried = first > 0 ? 1 : 0;
    launch_joins(workspace, job.sink, earlier + 1 - carried, blocks + carried,
                 is_last ? nullptr : earlier);
  }
}

} // namespace truefold::detail::cuda
