// Segments and runs of keys on any execution space. A task walks one share of the work by itself.
//
// A launcher runs the tasks. It has `for_each(count, task)`, `scan(count, step)`, `ends_of(runs)`,
// and `walk(count, task)`, which may also give each task its own way to take a long range.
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

struct NoLongRanges {
  template <class... Range> TRUEFOLD_FUNCTION bool operator()(const Range&... /*range*/) const {
    return false;
  }
};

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

template <class Job> struct SegmentsTask {
  Job job;
  Piece<typename Job::State>* pieces;
  std::int64_t tasks;

  template <class TakeLong = NoLongRanges>
  TRUEFOLD_FUNCTION void operator()(std::int64_t task, const TakeLong& take_long = {}) const {
    const auto& segments = job.bounds;
    PathShare share(segments, task, tasks);
    std::int64_t low = 0;
    for (std::int64_t high = segments.count; low < high;) {
      const std::int64_t middle = low + (high - low) / 2;
      if (segments.end_on_path(middle) < share.begin) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    share.enter(segments, low);

    auto piece = job.sink.empty_piece();
    for (; share.has_work(segments); ++share.segment) {
      const std::int64_t end = clamped(segments.start(share.segment + 1), share.index, share.last);
      const bool ends_here = end < share.limit(segments);
      piece.tail = fold_range(job, take_long, share.index, ends_here ? end : share.limit(segments),
                              share.origin);
      if (!ends_here) {
        break;
      }
      job.sink.close(piece, share.segment);
      share.index = share.origin = end;
    }
    pieces[task] = piece;
  }
};

/// Finds the ends of runs. A task's range starts on a multiple of `unit`, and is counted first.
template <class Runs> struct ComparedEnds {
  static constexpr std::int64_t unit = 1;
  Runs runs;

  TRUEFOLD_FUNCTION std::int64_t count(std::int64_t index, std::int64_t stop) const {
    std::int64_t found = 0;
    for (; index < stop; ++index) {
      found += runs.ends_run(index) ? 1 : 0;
    }
    return found;
  }

  /// The first from `index` on, or else `stop`.
  TRUEFOLD_FUNCTION std::int64_t next(std::int64_t index, std::int64_t stop) const {
    while (index < stop && !runs.ends_run(index)) {
      ++index;
    }
    return index;
  }
};

/// Leaves in `firsts[task]` the number of runs that end in the tasks before it.
template <class Ends> struct RunCounter {
  using value_type = std::int64_t;
  Ends ends;
  std::int64_t* firsts;
  std::int64_t stretch;

  TRUEFOLD_FUNCTION void operator()(std::int64_t task) const {
    firsts[task] = ends.count(task * stretch,
                              clamped<std::int64_t>((task + 1) * stretch, 0, ends.runs.length));
  }

  TRUEFOLD_FUNCTION void operator()(std::int64_t task, std::int64_t& sum, bool is_final) const {
    const std::int64_t count = firsts[task];
    if (is_final) {
      firsts[task] = sum;
    }
    sum += count;
  }
};

template <class Job, class Ends> struct KeyRunsTask {
  Job job;
  Ends ends;
  Piece<typename Job::State>* pieces;
  const std::int64_t* firsts;
  std::int64_t stretch;
  std::int64_t tasks;

  template <class TakeLong = NoLongRanges>
  TRUEFOLD_FUNCTION void operator()(std::int64_t task, const TakeLong& take_long = {}) const {
    const auto& runs = job.bounds;
    const std::int64_t stop = clamped<std::int64_t>((task + 1) * stretch, 0, runs.length);
    std::int64_t run = firsts[task];
    auto piece = job.sink.empty_piece();
    if (task == 0) {
      runs.name_run(0, 0, job.sink.capacity);
    }
    for (std::int64_t index = task * stretch; index < stop;) {
      const std::int64_t last = ends.next(index, stop);
      piece.tail = fold_range(job, take_long, index, last < stop ? last + 1 : stop, 0);
      if (last < stop) {
        job.sink.close(piece, run++);
        runs.name_run(run, last + 1, job.sink.capacity);
      }
      index = last + 1;
    }
    pieces[task] = piece;
    if (task + 1 == tasks) {
      *runs.count = run;
    }
  }
};

/// Joins each `group` of the pieces that lie `spacing` apart into its first.
template <class Sink> struct JoinTask {
  static constexpr std::int64_t group = 64;
  Sink sink;
  Piece<typename Sink::State>* pieces;
  std::int64_t count;
  std::int64_t spacing;

  TRUEFOLD_FUNCTION void operator()(std::int64_t task) const {
    const std::int64_t first = task * group * spacing;
    const std::int64_t stop = clamped(first + group * spacing, first, count);
    auto piece = pieces[first];
    for (std::int64_t next = first + spacing; next < stop; next += spacing) {
      sink.append(piece, pieces[next]);
    }
    pieces[first] = piece;
    if (group * spacing >= count) {
      sink.finish(piece);
    }
  }
};

/// `pieces` and `counts` are scratch for as many tasks.
template <class Launcher, class Job>
void run_tasks(const Launcher& launcher, const Job& job, std::int64_t tasks,
               Piece<typename Job::State>* pieces, [[maybe_unused]] std::int64_t* counts) {
  if constexpr (requires { job.bounds.keys; }) {
    const auto ends = launcher.ends_of(job.bounds);
    using Ends = std::remove_const_t<decltype(ends)>;
    const RunCounter<Ends> counter{ends, counts,
                                   divide_up(job.bounds.length, tasks * Ends::unit) * Ends::unit};
    launcher.for_each(tasks, counter);
    launcher.scan(tasks, counter);
    launcher.walk(tasks, KeyRunsTask<Job, Ends>{job, ends, pieces, counts, counter.stretch, tasks});
  } else {
    launcher.walk(tasks, SegmentsTask<Job>{job, pieces, tasks});
  }
  JoinTask<decltype(job.sink)> join{job.sink, pieces, tasks, 1};
  for (std::int64_t groups = 0; groups != 1; join.spacing *= join.group) {
    groups = divide_up(tasks, join.group * join.spacing);
    launcher.for_each(groups, join);
  }
}

} // namespace truefold::detail::kokkos
