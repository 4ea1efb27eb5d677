// The second pass over segments and runs of keys. A thread redoes a short one by itself, and lists
// any other: a long one for a block, and a giant for several.
#pragma once

#include <truefold/backends/cuda/exact/kernels.cuh>

#ifdef __CUDACC__
#include <truefold/detail/job/ragged.hpp>
#endif

namespace truefold::detail::cuda {

struct Span {
  std::int64_t output;
  std::int64_t begin;
  std::int64_t end;
};

/// The long segments and the giants. The lengths that part them from each other, and from the short
/// ones, are such that no vector has more of either than there is room for.
struct SpanLists {
  /// Of a short segment, and of a long one.
  std::int64_t longest[2];
  unsigned room[2];
  Span* spans[2] = {};
};

struct RaggedExactPlan {
  ExactPlan short_spans;
  ExactPlan listed_spans;
  SpanLists lists;
};

/// `shares` is how many threads could take short segments at once.
inline RaggedExactPlan make_ragged_exact_plan(std::int64_t length, std::int64_t shares, int words,
                                              const DeviceLimits& device) {
  // Half of the scratch memory lists the long segments, and the rest counts runs of keys.
  constexpr std::int64_t max_long_spans = max_partials_bytes / 2 / sizeof(Span);
  constexpr std::int64_t max_short_shares = max_partials_bytes / 4 / sizeof(std::int64_t);
  const std::int64_t max_giants =
      std::int64_t{max_block_partials_bytes} / superaccumulator_bytes(words);
  const std::int64_t longest_short = std::max(max_own_length, divide_up(length, max_long_spans));
  const std::int64_t longest_long = std::max(64 * max_own_length, divide_up(length, max_giants));
  RaggedExactPlan plan{
      PerThreadKernel::geometry({std::min(shares, max_short_shares), length}, words, device),
      PerBlockKernel::geometry({1, std::int64_t{block_threads} * min_thread_elements}, words,
                               device),
      {{longest_short, longest_long},
       {static_cast<unsigned>(length / longest_short),
        static_cast<unsigned>(length / longest_long)}}};
  plan.listed_spans.blocks =
      at_most(divide_up(length, longest_short),
              plan.listed_spans.resident(PerBlockKernel::most_threads, device));
  plan.listed_spans.record_bytes = plan.lists.room[1] * std::size_t(superaccumulator_bytes(words));
  return plan;
}

#ifdef __CUDACC__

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
  ThreadDigits<typename R::Format>().clear();
  Spans<Bounds> spans(bounds);
#pragma unroll 1
  for (Span span; spans.next(span) && span.output < capacity;) {
    if (!results.wants(span.output)) {
      continue;
    }
    if (span.end - span.begin <= lists.longest[0]) {
      results[span.output] =
          R::settle(fold_strided<exact_loads>(reducer, input, 0, span.begin, 1, span.end));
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
                        Superaccumulator<typename R::Format>* records) {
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
    const BlockSuperaccumulators<typename R::Format> block_sums(1);
    const Tally tally =
        fold_strided<exact_loads>(reducer, input, 0, span.begin + split * blockDim.x + threadIdx.x,
                                  splits * blockDim.x, span.end);
    if (block_sums.settle(tally, 1, is_long ? nullptr : records + (giant - 1), splits) &&
        threadIdx.x == 0) {
      results.store(span.output, *block_sums.sums());
    }
  }
}

template <class Offset> std::int64_t shares_in(const Segments<Offset>& segments) {
  return segments.count;
}
template <class Key> std::int64_t shares_in(const KeyRuns<Key>& runs) {
  return divide_up(runs.length, warp_size);
}

/// What `Spans` walks. `scratch` has a number for each of the threads, and one more.
template <class Offset>
Segments<Offset> walkable(const Workspace& /*workspace*/, const Segments<Offset>& segments,
                          int /*threads*/, std::int64_t* /*scratch*/, const Doubts* /*doubts*/) {
  return segments;
}
template <class Key>
CountedRuns<Key> walkable(const Workspace& workspace, const KeyRuns<Key>& runs, int threads,
                          std::int64_t* scratch, const Doubts* doubts) {
  const CountedRuns<Key> keys{runs, divide_up(runs.length, threads), threads, scratch};
  const auto blocks =
      static_cast<unsigned>(std::min(threads / warp_size, 4 * workspace.limits().multiprocessors));
  launch_early<count_runs_kernel<Key>>(workspace, "count runs", {dim3(blocks), dim3(block_threads)},
                                       keys, doubts);
  launch_early<total_runs_kernel<Key>>(workspace, "total runs", {dim3(1), dim3(block_threads)},
                                       keys, doubts);
  return keys;
}

template <class Job, class R, class T, class Out, class Bounds>
void launch_second_pass(Workspace& workspace, const Job& job,
                        const Ragged<R, T, Out, Bounds>& shared, int part, Doubts* doubts) {
  const auto own = kernel_form_by<ThreadAdder>(job);
  auto [short_spans, listed_spans, lists] = make_ragged_exact_plan(
      shared.bounds.length, shares_in(shared.bounds), R::Format::words, workspace.limits());
  const int threads = short_spans.blocks * short_spans.threads;
  const std::size_t entries = lists.room[0] + lists.room[1];
  lists.spans[0] = static_cast<Span*>(
      workspace.partials(entries * sizeof(Span) + (threads + 1) * sizeof(std::int64_t)));
  lists.spans[1] = lists.spans[0] + lists.room[0];
  auto bounds = walkable(workspace, shared.bounds, threads,
                         reinterpret_cast<std::int64_t*>(lists.spans[0] + entries), doubts);

  const PartResultsOf<R, Out> results{shared.sink.results, part, doubts};
  launch_early<short_spans_kernel<decltype(own.reducer), T, Out, decltype(bounds)>>(
      workspace, "short spans", grid_of(short_spans), bounds, shared.sink.capacity, lists,
      own.input, for_part(own.reducer, part), results);
  launch_early<listed_spans_kernel<R, T, Out>>(
      workspace, "listed spans", grid_of(listed_spans), lists, shared.input,
      for_part(shared.reducer, part), results,
      records_for<typename R::Format>(workspace, listed_spans));
}

#endif

} // namespace truefold::detail::cuda
