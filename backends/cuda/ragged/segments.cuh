// Segments that offsets give. Each warp takes an equal share of the path over elements and ends of
// segments, a chunk at a time. It reads long stretches of one segment as the rows kernel does.
#pragma once

#include <stdexcept>
#include <truefold/backends/cuda/ragged/chunk.cuh>
#include <truefold/backends/cuda/ragged/join.cuh>

namespace truefold::detail::cuda {

/// How many offsets ahead a warp asks for, while it meets many short segments.
inline constexpr int offsets_ahead = 256;
/// Places in a warp's share of the segments are counted in 32 bits.
inline constexpr int max_share = 1 << 29;

/// How many lanes, from the first on, say true.
__device__ __forceinline__ int leading_lanes(bool says) {
  return __clz(__brev(~__ballot_sync(~0U, says)));
}

/// Finds a share's first segment with 32 probes at a time. The first probes lie where equal lengths
/// would put it, and are read together with the ends of the path.
template <class Offset>
__device__ __forceinline__ PathShare enter_share(const Segments<Offset>& segments, int number,
                                                 int shares) {
  const int lane = own_lane();
  const auto guess =
      static_cast<std::int64_t>(static_cast<double>(segments.count) * number / shares);
  const std::int64_t window = max(guess - warp_size / 2, std::int64_t{0});
  const std::int64_t probed = segments.end_on_path(min(window + lane, segments.count - 1));
  PathShare share(segments, number, shares);

  const int passed = leading_lanes(window + lane < segments.count && probed < share.begin);
  std::int64_t low = passed > 0 ? window + passed : 0;
  std::int64_t high = passed < warp_size ? window + passed : segments.count;
  while (low < high) {
    const std::int64_t step = (high - low + warp_size - 1) / warp_size;
    const std::int64_t probe = low + (lane + 1) * step - 1;
    low += step * leading_lanes(probe < high && segments.end_on_path(probe) < share.begin);
    high = min(high, low + step - 1);
  }
  share.enter(segments, low);
  return share;
}

template <class State, int Items> struct SegmentScratch : ChunkScratch<State, Items> {
  /// Each lane's cuts, as the other lanes find them.
  unsigned cuts[warp_size];
};

/// A warp's walk through its share. Segments are counted from the share's first, and elements from
/// an aligned one just before its first.
template <class R, class T, class Out, class Offset, int Items> class SegmentWalk {
public:
  using Job = Ragged<R, T, Out, Segments<Offset>>;
  using State = typename R::State;
  using Scratch = SegmentScratch<State, Items>;

  __device__ __forceinline__ SegmentWalk(const Job& job, const PathShare& share, Scratch& scratch,
                                         Piece<State>& piece)
      : job_(job), scratch_(scratch), piece_(piece),
        index_(static_cast<int>((share.index + phase_of<Items>(job.input)) & (Items - 1))),
        base_(share.index - index_), first_segment_(share.segment), origin_(share.origin),
        segments_(narrowed(job.bounds.count - first_segment_)), last_(narrowed(share.last - base_)),
        limit_(narrowed(share.limit() - base_)), open_(job.reducer.identity()) {}

  __device__ __forceinline__ void run() {
    scratch_.cuts[own_lane()] = 0;
    if (own_lane() == 0) {
      piece_ = job_.sink.empty_piece();
    }
    read_offsets(0);
    while (has_work()) {
      if (const int stop = row_stop(); stop - index_ >= chunk) {
        take_row(stop);
      } else {
        Loaded items = load_items();
        while (take_chunk(items)) {
        }
      }
    }
    if (own_lane() == 0) {
      piece_.tail = open_;
    }
  }

private:
  using Loaded = LaneItems<T, Items>;
  static constexpr int chunk = Items * warp_size;
  static constexpr bool has_rows = Stored<T> && !Ordered<R>;

  /// The segments that end in a chunk.
  struct Ends {
    int count;
    /// Where the last of them ends, and where the chunk's work ends.
    int last;
    int stop;
    /// Whether a chunk follows, and not a row or the end of the share.
    bool goes_on;
  };

  __device__ __forceinline__ static int narrowed(std::int64_t value) {
    return static_cast<int>(clamped<std::int64_t>(value, 0, 2 * max_share));
  }

  __device__ __forceinline__ bool has_work() const {
    return segment_ < segments_ && index_ < limit_;
  }

  /// Lane i gets the end of segment `first + i`.
  __device__ __forceinline__ void read_offsets(int first) {
    offset_ = __ldg(address_of(min(first + 1 + own_lane(), segments_)));
  }
  __device__ __forceinline__ const Offset* address_of(int segment) const {
    return job_.bounds.offsets + (first_segment_ + segment) * job_.bounds.stride;
  }

  /// That end, forced into range. So bad offsets can only cut the values in the wrong places.
  __device__ __forceinline__ int own_end() const {
    const auto end =
        clamped<std::int64_t>(static_cast<std::int64_t>(offset_), base_, base_ + last_);
    return max(static_cast<int>(end - base_), index_);
  }

  __device__ __forceinline__ bool reads_rows() const {
    return has_rows && job_.input.reduced.stride() == 1;
  }
  __device__ __forceinline__ int row_stop() const {
    return reads_rows() ? min(__shfl_sync(~0U, own_end(), 0), limit_) : 0;
  }

  __device__ __forceinline__ void take_row(int stop) {
    if constexpr (has_rows) {
      const std::int64_t first = base_ + index_;
      const Run<T> row{job_.input.data + first, stop - index_, 0, first};
      const State own =
          fold_run(CountingFrom<R>{job_.reducer, origin_}, row, own_lane(), warp_size, 0, 1);
      open_ = job_.reducer.combine(open_, combine_in_warp(job_.reducer, own, warp_size));
    }
    index_ = stop;
  }

  __device__ __forceinline__ Loaded load_items() const {
    return load_chunk<Items, T>(job_.input.data, job_.input.reduced.stride(), job_.bounds.length,
                                base_ + (index_ & -Items));
  }

  /// Returns whether another chunk follows. Its offsets and its items are read as soon as their
  /// registers are free, so that they arrive while this one is finished.
  __device__ __forceinline__ bool take_chunk(Loaded& items) {
    const int start = index_ & -Items;
    __syncwarp();
    const Ends ends = mark_ends(start);
    read_offsets(segment_ + ends.count);
    __syncwarp();
    const unsigned cuts = scratch_.cuts[own_lane()];
    scratch_.cuts[own_lane()] = 0;
    if (ends.stop - index_ < chunk) {
      items.presence &= items_between<Items>(index_ - start, ends.stop - start);
    }
    if (UsesPositions<R> && ends.count > 0 && scratch_.places[0] < 0) {
      // The open segment ends before the first item, so no cut says where the next one starts.
      origin_ = base_ + index_;
    }
    const State own = fold_lane<true>(job_.reducer, items, cuts, scratch_, origin_);
    index_ = ends.stop;
    if (ends.goes_on) {
      items = load_items();
    }
    const State rest = carry_over_lanes(job_.reducer, own, cuts, scratch_);
    store_ended(ends.count);

    open_ = ends.count > 0 ? rest : job_.reducer.combine(open_, rest);
    origin_ = ends.count > 0 ? base_ + ends.last : origin_;
    segment_ += ends.count;
    limit_ -= segment_cost * ends.count;
    return ends.goes_on;
  }

  /// Takes the offsets 32 at a time, until one lies beyond the chunk or the share.
  __device__ __forceinline__ Ends mark_ends(int start) {
    const int lane = own_lane();
    const int left = segments_ - segment_;
    Ends ends{0, index_, index_, false};
#pragma unroll 1
    for (int number = lane; ends.count < chunk; number += warp_size) {
      const int end = own_end();
      const int count = leading_lanes(number < left && end <= start + chunk &&
                                      end + segment_cost * number < limit_);
      const int earlier = __shfl_up_sync(~0U, end, 1);
      const bool has_items = lane < count && end > (lane == 0 ? ends.last : earlier);
      const int place = end - 1 - start;
      scratch_.places[number] = has_items ? place : -1;
      if (has_items) {
        atomicOr(&scratch_.cuts[unsigned(place) / Items], 1U << unsigned(place) % Items);
      }
      const int last_end = __shfl_sync(~0U, end, max(count - 1, 0));
      ends.stop = ends.last = count > 0 ? last_end : ends.last;
      ends.count += count;
      if (count < warp_size) {
        const int limit = limit_ - segment_cost * ends.count;
        const int next_stop = min(__shfl_sync(~0U, end, count), limit);
        if (ends.count < left) {
          ends.stop = max(ends.last, min(next_stop, start + chunk));
          ends.goes_on = ends.stop < limit && !(reads_rows() && next_stop - ends.stop >= chunk);
        }
        break;
      }
      read_offsets(segment_ + ends.count);
      if (number + offsets_ahead < left) {
        ptx::prefetch_to_l2(address_of(segment_ + number + offsets_ahead));
      }
    }
    return ends;
  }

  __device__ __forceinline__ void store_ended(int count) {
#pragma unroll 1
    for (int number = own_lane(); number < count; number += warp_size) {
      const int place = scratch_.places[number];
      State state = place >= 0 ? scratch_.state_at(place) : job_.reducer.identity();
      if (number == 0) {
        state = job_.reducer.combine(open_, state);
      }
      if (segment_ + number == 0) {
        piece_.head = state;
        piece_.segment = first_segment_;
      } else {
        job_.sink.store(first_segment_ + (segment_ + number), state);
      }
    }
  }

  const Job& job_;
  Scratch& scratch_;
  Piece<State>& piece_;
  /// The next element to take.
  int index_;
  std::int64_t base_;
  std::int64_t first_segment_;
  /// The first element of the current segment, counted from the start of the vector.
  std::int64_t origin_;
  int segment_ = 0;
  int segments_;
  /// Where the last segment ends, and where the current one leaves this share.
  int last_;
  int limit_;
  /// In lane 0: the current segment's elements so far.
  State open_;
  Offset offset_;
};

template <class R, class T>
inline constexpr ChunkWork segment_work = chunk_work(kernel_traits<R, T>(), 0);

template <class R, class T> struct SegmentBlockScratch {
  SegmentScratch<typename R::State, segment_work<R, T>.items> warps[segment_work<R, T>.warps];
  Piece<typename R::State> pieces[segment_work<R, T>.warps];
};

template <class R, class T, class Out, class Offset>
__global__ void __launch_bounds__(segment_work<R, T>.threads(),
                                  work_for<R, T>.min_blocks* max_block_threads / block_threads)
    segments_kernel(const __grid_constant__ Ragged<R, T, Out, Segments<Offset>> job,
                    Piece<typename R::State>* joined) {
  constexpr ChunkWork work = segment_work<R, T>;
  ptx::release_next_kernel();
  auto& scratch = *shared_memory<SegmentBlockScratch<R, T>>();
  const int warp = own_warp();
  const PathShare share =
      enter_share(job.bounds, blockIdx.x * work.warps + warp, gridDim.x * work.warps);
  SegmentWalk<R, T, Out, Offset, work.items>(job, share, scratch.warps[warp], scratch.pieces[warp])
      .run();
  join_in_block(job.sink, scratch.pieces, work.warps, joined);
}

template <class R, class T, class Out, class Offset>
void reduce(Workspace& workspace, const Ragged<R, T, Out, Segments<Offset>>& job) {
  using JobPiece = Piece<typename R::State>;
  constexpr ChunkWork work = segment_work<R, T>;
  constexpr int shared_bytes = sizeof(SegmentBlockScratch<R, T>);
  static_assert(shared_bytes <= max_block_shared_bytes);

  // One wave of blocks, or as many waves as keep the chains short.
  const std::int64_t chunks = divide_up(job.bounds.work(), work.warps * work.chunk());
  const std::int64_t resident = workspace.limits().resident_blocks(
      work_for<R, T>.min_blocks * max_block_threads, work.threads(), shared_bytes);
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

} // namespace truefold::detail::cuda
