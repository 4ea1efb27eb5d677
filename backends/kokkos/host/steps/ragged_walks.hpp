// A CPU thread's walk over its share of segments or of runs of keys.
//
// `take_long(&state, index, stop, origin)` is a faster way to take a range of elements, and returns
// whether it has.
#pragma once

#include <truefold/detail/job/ragged.hpp>

namespace truefold::detail::kokkos {

/// Takes whole batches of a vector's elements from `index` on, and returns the first that is left.
template <int Size, class R, class T>
TRUEFOLD_FUNCTION std::int64_t take_batches(const R& reducer, typename R::State& state,
                                            const Input<T>& input, std::int64_t index,
                                            std::int64_t stop) {
  for (; index + Size <= stop; index += Size) {
    LoadedBatch<T, Size> batch{.first = index, .step = 1, .count = Size};
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      batch.packs[i].values[0] = input.data[(index + i) * input.reduced.stride()];
    }
    reducer.accumulate(state, batch);
  }
  return index;
}

/// The state of the elements from `index` to `stop`, with positions counted from `origin`.
template <class Job, class TakeLong>
TRUEFOLD_FUNCTION typename Job::State fold_range(const Job& job, const TakeLong& take_long,
                                                 std::int64_t index, std::int64_t stop,
                                                 std::int64_t origin) {
  // Two levels keep the chains short.
  constexpr int batch = 8;
  constexpr std::int64_t leaf = std::int64_t{max_chain} / 4 * batch;
  const CountingFrom<decltype(job.reducer)> reducer{job.reducer, origin};
  auto total = reducer.identity();
  for (const std::int64_t first = index; index < stop; index += leaf) {
    auto state = reducer.identity();
    const std::int64_t end = clamped(index + leaf, index, stop);
    if (!take_long(&state, index, end, origin)) {
      take_batches<1>(reducer, state, job.input,
                      take_batches<batch>(reducer, state, job.input, index, end), end);
    }
    total = index == first ? state : job.reducer.combine(total, state);
  }
  return total;
}

template <class Job, class TakeLong>
TRUEFOLD_FUNCTION Piece<typename Job::State> walk_segments(const Job& job, PathShare share,
                                                           const TakeLong& take_long) {
  const auto& segments = job.bounds;
  share.enter(segments, segments.segment_at(share.begin));
  auto piece = job.sink.empty_piece();
  // nvcc takes `share.index <` for the start of a template's arguments.
  for (; share.segment < segments.count && share.limit() > share.index; ++share.segment) {
    const std::int64_t end = clamped(segments.start(share.segment + 1), share.index, share.last);
    const bool ends_here = end < share.limit();
    piece.tail =
        fold_range(job, take_long, share.index, ends_here ? end : share.limit(), share.origin);
    if (!ends_here) {
      break;
    }
    job.sink.close(piece, share.segment);
    share.index = share.origin = end;
  }
  return piece;
}

/// Element `index` lies in run number `run`, which is counted on. `ends.next(index, stop)` is the
/// first element from `index` on that ends a run, or else `stop`.
template <class Job, class Ends, class TakeLong>
TRUEFOLD_FUNCTION Piece<typename Job::State>
walk_runs(const Job& job, const Ends& ends, std::int64_t index, std::int64_t stop,
          std::int64_t& run, const TakeLong& take_long) {
  auto piece = job.sink.empty_piece();
  if (index == 0) {
    job.bounds.name_run(0, 0, job.sink.capacity);
  }
  while (index < stop) {
    const std::int64_t last = ends.next(index, stop);
    piece.tail = fold_range(job, take_long, index, last < stop ? last + 1 : stop, 0);
    if (last < stop) {
      job.sink.close(piece, run++);
      job.bounds.name_run(run, last + 1, job.sink.capacity);
    }
    index = last + 1;
  }
  return piece;
}

} // namespace truefold::detail::kokkos
