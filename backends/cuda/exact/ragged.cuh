// The second pass over segments and runs of keys. A thread redoes a short one by itself, and lists
// any other: a long one for a block, and a giant for several.
#pragma once

#include <truefold/backends/cuda/exact/own_columns.cuh>
#include <truefold/backends/cuda/exact/shared_ledger.cuh>
#include <truefold/detail/ragged.hpp>

namespace truefold::detail::cuda {

/// The keys, cut into tiles, with the number of runs that end before each tile and before the end.
template <class Key> struct CountedRuns {
  KeyRuns<Key> runs;
  std::int64_t tile_length;
  std::int64_t tiles;
  std::int64_t* ended;

  __device__ __forceinline__ std::int64_t start_of(std::int64_t tile) const {
    return min(tile * tile_length, runs.length);
  }

  /// Where run number `run` ends, which has begun by `tile`.
  __device__ __forceinline__ std::int64_t end_of(std::int64_t run, std::int64_t tile) const {
    for (std::int64_t last = tiles - 1; tile < last;) {
      const std::int64_t middle = (tile + last) / 2;
      tile = ended[middle + 1] > run ? tile : middle + 1;
      last = ended[middle + 1] > run ? middle : last;
    }
    std::int64_t index = start_of(tile);
    while (!runs.ends_run(index)) {
      ++index;
    }
    return index + 1;
  }
};

/// Leaves in `ended[tile + 1]` the runs that end in that tile. A warp takes a tile.
template <class Key>
__global__ void count_runs_kernel(const __grid_constant__ CountedRuns<Key> keys,
                                  const Doubts* doubts) {
  if (!has_doubts(doubts)) {
    return;
  }
  for (std::int64_t tile = (blockIdx.x * blockDim.x + threadIdx.x) / warp_size; tile < keys.tiles;
       tile += gridDim.x * blockDim.x / warp_size) {
    std::int64_t count = 0;
    const std::int64_t stop = keys.start_of(tile + 1);
    for (std::int64_t first = keys.start_of(tile); first < stop; first += warp_size) {
      const std::int64_t index = first + threadIdx.x % warp_size;
      count += __popc(__ballot_sync(~0U, index < stop && keys.runs.ends_run(index)));
    }
    if (threadIdx.x % warp_size == 0) {
      keys.ended[tile + 1] = count;
    }
  }
}

/// Turns those counts into running totals, in one block.
template <class Key>
__global__ void total_runs_kernel(const __grid_constant__ CountedRuns<Key> keys,
                                  const Doubts* doubts) {
  __shared__ std::int64_t totals[block_threads];
  if (!has_doubts(doubts)) {
    return;
  }
  const std::int64_t stretch = keys.tiles / block_threads + 1;
  const std::int64_t first = threadIdx.x * stretch;
  const std::int64_t stop = min(first + stretch, keys.tiles + 1);
  std::int64_t total = 0;
  for (std::int64_t tile = max(first, std::int64_t{1}); tile < stop; ++tile) {
    total += keys.ended[tile];
  }
  totals[threadIdx.x] = total;
  __syncthreads();
  total = 0;
  for (unsigned earlier = 0; earlier < threadIdx.x; ++earlier) {
    total += totals[earlier];
  }
  for (std::int64_t tile = first; tile < stop; ++tile) {
    keys.ended[tile] = total += tile > 0 ? keys.ended[tile] : 0;
  }
}

/// Gives a thread's share of the segments one by one.
template <class Bounds> class Spans;

template <class Offset> class Spans<Segments<Offset>> {
public:
  __device__ __forceinline__ explicit Spans(const Segments<Offset>& segments)
      : segments_(segments) {}

  __device__ __forceinline__ bool next(Span& span) {
    if (segment_ >= segments_.count) {
      return false;
    }
    span = {segment_, segments_.start(segment_), segments_.start(segment_ + 1)};
    segment_ += gridDim.x * blockDim.x;
    return true;
  }

private:
  const Segments<Offset>& segments_;
  std::int64_t segment_ = blockIdx.x * blockDim.x + threadIdx.x;
};

/// The runs that begin in the thread's tile.
template <class Key> class Spans<CountedRuns<Key>> {
public:
  __device__ __forceinline__ explicit Spans(const CountedRuns<Key>& keys) : keys_(keys) {
    if (index_ < stop_) {
      run_ = keys.ended[tile_];
      if (index_ > 0 && !keys.runs.ends_run(index_ - 1)) {
        pass_run();
      }
    }
  }

  __device__ __forceinline__ bool next(Span& span) {
    if (index_ >= stop_) {
      return false;
    }
    span = {run_, index_, 0};
    pass_run();
    span.end = index_ <= stop_ ? index_ : keys_.end_of(span.output, tile_ + 1);
    return true;
  }

private:
  /// Goes to the start of the next run, or past the tile if this one does not end there.
  __device__ __forceinline__ void pass_run() {
    while (index_ < stop_ && !keys_.runs.ends_run(index_)) {
      ++index_;
    }
    ++index_;
    ++run_;
  }

  const CountedRuns<Key>& keys_;
  std::int64_t tile_ = blockIdx.x * blockDim.x + threadIdx.x;
  std::int64_t index_ = keys_.start_of(tile_);
  std::int64_t stop_ = keys_.start_of(tile_ + 1);
  std::int64_t run_ = 0;
};

template <class R, class T, class Out, class Bounds>
__global__ void __launch_bounds__(max_own_threads, min_own_blocks)
    short_spans_kernel(const __grid_constant__ Bounds bounds, std::int64_t capacity,
                       const __grid_constant__ SpanLists lists,
                       const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                       const __grid_constant__ PartResultsOf<R, Out> results) {
  if (!has_doubts(results.doubts)) {
    return;
  }
  OwnColumn<typename R::Format>().clear();
  Spans<Bounds> spans(bounds);
#pragma unroll 1
  for (Span span; spans.next(span) && span.output < capacity;) {
    if (!results.wants(span.output)) {
      continue;
    }
    if (span.end - span.begin <= lists.longest[0]) {
      results[span.output] =
          R::settle(fold_strided<ledger_loads>(reducer, input, 0, span.begin, 1, span.end));
      continue;
    }
    const int kind = span.end - span.begin <= lists.longest[1] ? 0 : 1;
    // Only offsets that fall can make more spans than the lists hold.
    if (const unsigned entry = atomicAdd(&results.doubts->listed[kind], 1);
        entry < lists.room[kind]) {
      lists.spans[kind][entry] = span;
    }
  }
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, min_shared_blocks)
    listed_spans_kernel(const __grid_constant__ SpanLists lists,
                        const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                        const __grid_constant__ PartResultsOf<R, Out> results,
                        WideSum<typename R::Format>* records) {
  if (!has_doubts(results.doubts)) {
    return;
  }
  const unsigned long_count = min(results.doubts->listed[0], lists.room[0]);
  const unsigned giant_count = min(results.doubts->listed[1], lists.room[1]);
  retire_doubts(results.doubts);

  // Each giant's splits go to the blocks that follow those of the one before.
  unsigned taken = 0;
  unsigned giant = 0;
#pragma unroll 1
  for (unsigned entry = blockIdx.x; entry < long_count || giant < giant_count; entry += gridDim.x) {
    const bool is_long = entry < long_count;
    const Span span = is_long ? lists.spans[0][entry] : lists.spans[1][giant++];
    const auto splits = static_cast<unsigned>(
        min((span.end - span.begin - 1) / lists.longest[1] + 1, std::int64_t{gridDim.x}));
    const unsigned split = is_long ? 0 : (blockIdx.x + gridDim.x - taken) % gridDim.x;
    taken = is_long ? 0 : (taken + splits) % gridDim.x;
    if (split >= splits) {
      continue;
    }
    const SharedLedger<typename R::Format> ledger(1);
    const Tally tally =
        fold_strided<ledger_loads>(reducer, input, 0, span.begin + split * blockDim.x + threadIdx.x,
                                   splits * blockDim.x, span.end);
    if (ledger.settle(tally, 1, is_long ? nullptr : records + (giant - 1), splits) &&
        threadIdx.x == 0) {
      results.store(span.output, *ledger.sums());
    }
  }
}

} // namespace truefold::detail::cuda
