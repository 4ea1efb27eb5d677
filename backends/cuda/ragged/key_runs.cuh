// Runs of equal keys, in one pass. A block takes a tile, of one chunk for each warp, and learns
// from the blocks before it how many runs they hold. Only those counts pass between running blocks,
// so timing cannot change a result.
#pragma once

#include <truefold/backends/cuda/ragged/chunk.cuh>
#include <truefold/backends/cuda/ragged/join.cuh>

namespace truefold::detail::cuda {

/// What a block has made known: nothing while this is 0, then the runs of its own tile, then those
/// of all tiles up to it.
struct TileCount {
  std::uint64_t word;

  __device__ __forceinline__ static TileCount of(std::int64_t runs, bool is_total) {
    return {static_cast<std::uint64_t>(runs << 2 | (is_total ? 2 : 1))};
  }
  __device__ __forceinline__ static void post(TileCount* place, std::int64_t runs, bool is_total) {
    ptx::store_relaxed(&place->word, of(runs, is_total).word);
  }
  __device__ __forceinline__ static TileCount await(const TileCount* place) {
    TileCount count;
    do {
      ptx::load_relaxed(&place->word, count.word);
    } while (count.word == 0);
    return count;
  }
  __device__ __forceinline__ std::int64_t runs() const { return word >> 2; }
  __device__ __forceinline__ bool is_total() const { return (word & 2) != 0; }
};

/// The tiles of one launch. A long vector takes several launches, to bound the scratch memory.
struct Slice {
  /// Of the first tile. It may lie before the vector, to align the loads.
  std::int64_t base;
  TileCount* counts;
  /// The runs of the earlier slices, or null, and where those with this slice's go.
  const std::int64_t* runs_before;
  std::int64_t* runs_after;
  /// How many elements further on a block prefetches.
  std::int64_t ahead;
};

template <class R, class T, class Key>
inline constexpr ChunkWork key_work = chunk_work(kernel_traits<R, T>(), sizeof(Key));

/// A block idles while it looks back, so where registers allow, one more than usual shares a
/// multiprocessor.
template <class R, class T, class Key>
inline constexpr int min_key_blocks =
    work_for<R, T>.min_blocks * max_block_threads / block_threads +
    (sizeof(typename R::State) <= max_small_state_bytes && secondary_bytes_of<R> == 0 &&
             sizeof(Key) <= word_bytes
         ? 1
         : 0);

template <class R, class T, class Key> struct KeyBlockScratch {
  static constexpr int warps = key_work<R, T, Key>.warps;
  ChunkScratch<typename R::State, key_work<R, T, Key>.items> chunks[warps];
  /// Of what follows each chunk's last cut.
  typename R::State tails[warps];
  TileCount seen[warps];
  int runs[warps];
};

/// The runs in the tiles before this block's. Each thread looks at one, because the card finishes
/// more than a warp's worth of tiles in the time of one read. Blocks start in the order of their
/// numbers, so this waits only for running ones.
template <int Warps>
__device__ __forceinline__ std::int64_t runs_before_tile(const TileCount* counts,
                                                         TileCount (&seen)[Warps]) {
  std::int64_t runs = 0;
  for (int tile = blockIdx.x - 1 - threadIdx.x;; tile -= Warps * warp_size) {
    const TileCount count = tile >= 0 ? TileCount::await(counts + tile) : TileCount::of(0, true);
    const unsigned totals = __ballot_sync(~0U, count.is_total());
    // Lanes beyond the nearest total add nothing.
    std::int64_t sum = (totals & bits_below(own_lane())) == 0 ? count.runs() : 0;
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      sum += shuffle_down(sum, distance);
    }
    if (own_lane() == 0) {
      seen[threadIdx.x / warp_size] = TileCount::of(sum, totals != 0);
    }
    __syncthreads();
    for (const TileCount& part : seen) {
      runs += part.runs();
      if (part.is_total()) {
        return runs;
      }
    }
    __syncthreads();
  }
}

/// The bits of this lane's keys that end a run.
template <int Items, class Key>
__device__ __forceinline__ unsigned
run_ends(const KeyRuns<Key>& runs, const LaneItems<Key, Items>& keys, const Key& after_chunk) {
  const Key from_next_lane = shuffle_down(keys[0], 1);
  const Key following = own_lane() == warp_size - 1 ? after_chunk : from_next_lane;
  unsigned ends = 0;
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    ends |= keys[i] == (i + 1 < Items ? keys[(i + 1) % Items] : following) ? 0 : 1U << i;
  }
  if (const std::int64_t last = runs.length - 1 - keys.first; last >= 0 && last < Items) {
    ends |= 1U << last;
  }
  return ends & keys.presence;
}

/// The sum over this lane and those before it.
__device__ __forceinline__ int running_sum(int value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int earlier = __shfl_up_sync(~0U, value, distance);
    value += own_lane() >= distance ? earlier : 0;
  }
  return value;
}

/// Completes the first run of a warp's chunk with the chunks before it, and writes that warp's part
/// of the tile's piece. One lane calls this.
template <class Sink, class Scratch, class State>
__device__ __forceinline__ void join_chunks(const Sink& sink, Scratch& scratch, int warp,
                                            int runs_before_warp, std::int64_t first_run,
                                            Piece<State>& piece) {
  State carried = sink.reducer.identity();
#pragma unroll 1
  for (int other = warp - 1; other >= 0; other = scratch.runs[other] > 0 ? -1 : other - 1) {
    carried = sink.reducer.combine(scratch.tails[other], carried);
  }
  const bool is_last = warp + 1 == Scratch::warps;
  if (auto& own = scratch.chunks[warp]; scratch.runs[warp] > 0) {
    State& first = own.state_at(own.places[0]);
    carried = first = sink.reducer.combine(carried, first);
  }
  if (runs_before_warp == 0 && (scratch.runs[warp] > 0 || is_last)) {
    piece.head = carried;
    piece.segment = scratch.runs[warp] > 0 ? first_run : -1;
  }
  if (is_last) {
    const State& tail = scratch.tails[warp];
    piece.tail = scratch.runs[warp] > 0 ? tail : sink.reducer.combine(carried, tail);
  }
}

template <class R, class T, class Out, class Key>
__global__ void __launch_bounds__(key_work<R, T, Key>.threads(),
                                  bounded_blocks(block_threads, min_key_blocks<R, T, Key>))
    key_runs_kernel(const __grid_constant__ Ragged<R, T, Out, KeyRuns<Key>> job,
                    const __grid_constant__ Slice slice, Piece<typename R::State>* pieces) {
  constexpr ChunkWork work = key_work<R, T, Key>;
  ptx::release_next_kernel();
  auto& scratch = *shared_memory<KeyBlockScratch<R, T, Key>>();
  const KeyRuns<Key>& runs = job.bounds;
  const int warp = own_warp();
  auto& own = scratch.chunks[warp];
  const std::int64_t base =
      slice.base + (std::int64_t{blockIdx.x} * work.warps + warp) * work.chunk();

  const auto keys = load_chunk<work.items, Key>(runs.keys, runs.stride, runs.length, base);
  const Key after_chunk = base + work.chunk() < runs.length ? runs.key(base + work.chunk()) : Key{};
  const auto items =
      load_chunk<work.items, T>(job.input.data, job.input.reduced.stride(), runs.length, base);
  const std::int64_t later = base + slice.ahead;
  prefetch_chunk<work.items, Key>(runs.keys, runs.stride, runs.length, later);
  prefetch_chunk<work.items, T>(job.input.data, job.input.reduced.stride(), runs.length, later);
  const unsigned cuts = run_ends(runs, keys, after_chunk);
  const int runs_to_lane = running_sum(__popc(cuts));
  const int chunk_runs = __shfl_sync(~0U, runs_to_lane, warp_size - 1);

  std::int64_t earlier_runs =
      blockIdx.x == 0 && slice.runs_before != nullptr ? *slice.runs_before : 0;
  if (own_lane() == 0) {
    scratch.runs[warp] = chunk_runs;
  }
  __syncthreads();
  int tile_runs = 0;
  int runs_before_warp = 0;
#pragma unroll
  for (int other = 0; other < work.warps; ++other) {
    runs_before_warp = other == warp ? tile_runs : runs_before_warp;
    tile_runs += scratch.runs[other];
  }
  if (threadIdx.x == 0) {
    TileCount::post(slice.counts + blockIdx.x, earlier_runs + tile_runs, blockIdx.x == 0);
  }

  // This needs no run numbers, and gives the other blocks time to post their counts.
  std::int16_t* place = own.places + runs_to_lane - __popc(cuts);
  for (unsigned ends = cuts; ends != 0; ends &= ends - 1) {
    *place++ = own_lane() * work.items + __ffs(ends) - 1;
  }
  __syncwarp();
  // The end of a run names the next one. The vector's last run has none.
  const int named_runs = chunk_runs - (base + work.chunk() >= runs.length ? 1 : 0);
  const auto key_after_run = [&](int number) {
    return number < named_runs ? runs.key(base + own.places[number] + 1) : Key{};
  };
  Key key = key_after_run(own_lane());
  const auto tail =
      carry_over_lanes(job.reducer, fold_lane<false>(job.reducer, items, cuts, own, 0), cuts, own);
  if (own_lane() == 0) {
    scratch.tails[warp] = tail;
  }

  earlier_runs += runs_before_tile(slice.counts, scratch.seen);
  if (threadIdx.x == 0) {
    TileCount::post(slice.counts + blockIdx.x, earlier_runs + tile_runs, true);
    if (blockIdx.x + 1 == gridDim.x) {
      *slice.runs_after = earlier_runs + tile_runs;
    }
    if (base <= 0) {
      runs.name_run(0, 0, job.sink.capacity);
    }
  }

  const std::int64_t first_run = earlier_runs + runs_before_warp;
  if (own_lane() == 0) {
    join_chunks(job.sink, scratch, warp, runs_before_warp, first_run, pieces[blockIdx.x]);
  }
  for (int number = own_lane(); number < chunk_runs; number += warp_size) {
    if (const std::int64_t next = first_run + number + 1;
        number < named_runs && next < job.sink.capacity) {
      runs.unique[next * runs.unique_stride] = key;
    }
    key = key_after_run(number + warp_size);
    if (number > 0 || runs_before_warp > 0) {
      job.sink.store(first_run + number, own.state_at(own.places[number]));
    }
  }
}

template <class R, class T, class Out, class Key>
void reduce(Workspace& workspace, const Ragged<R, T, Out, KeyRuns<Key>>& job) {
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
                      std::int64_t{2} * workspace.limits().rough_size() * tile};
    launch(workspace, "key runs", {dim3(blocks), dim3(work.threads()), shared_bytes},
           key_runs_kernel<R, T, Out, Key>, job, slice, earlier + 1);
    const int carried = first > 0 ? 1 : 0;
    launch_joins(workspace, job.sink, earlier + 1 - carried, blocks + carried,
                 is_last ? nullptr : earlier);
  }
}

} // namespace truefold::detail::cuda
