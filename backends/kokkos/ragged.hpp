// Segments and runs of keys on any execution space. A task walks one share of the work by itself.
#pragma once

#include <truefold/backends/kokkos/device.hpp>
#include <truefold/backends/kokkos/host_threads.hpp>
#include <truefold/backends/kokkos/run_batch.hpp>
#include <truefold/detail/ragged.hpp>

namespace truefold::detail::portable {

/// The state of the elements from `index` to `stop`, with positions counted from `origin`.
template <Site Where, class R, class T>
TRUEFOLD_FUNCTION typename R::State fold_range(const R& reducer, const Input<T>& input,
                                               std::int64_t index, std::int64_t stop,
                                               std::int64_t origin) {
  // Two levels keep the chains short.
  constexpr std::int64_t leaf = max_chain / 4 * Run<T>::strided_batch;
  const std::int64_t stride = input.reduced.stride();
  auto total = reducer.identity();
  for (const std::int64_t first = index; index < stop; index += leaf) {
    auto state = reducer.identity();
    Run<T> run{input.data + index * stride, stride, 0, index, clamped(index + leaf, index, stop)};
    run.template take_all<Where>(CountingFrom<R>{reducer, origin}, state);
    total = index == first ? state : reducer.combine(total, state);
  }
  return total;
}

template <Site Where, class Job> struct SegmentsTask {
  Job job;
  Piece<typename Job::State>* pieces;
  std::int64_t tasks;

  TRUEFOLD_FUNCTION void operator()(std::int64_t task) const {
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
      piece.tail = fold_range<Where>(job.reducer, job.input, share.index,
                                     ends_here ? end : share.limit(segments), share.origin);
      if (!ends_here) {
        break;
      }
      job.sink.close(piece, share.segment);
      share.index = share.origin = end;
    }
    pieces[task] = piece;
  }
};

/// Leaves in `firsts[task]` the number of runs that end in the tasks before it.
template <class Key> struct RunCounter {
  using value_type = std::int64_t;
  KeyRuns<Key> runs;
  std::int64_t* firsts;
  std::int64_t stretch;

  TRUEFOLD_FUNCTION void operator()(std::int64_t task) const {
    const std::int64_t stop = clamped<std::int64_t>((task + 1) * stretch, 0, runs.length);
    std::int64_t count = 0;
    for (std::int64_t index = task * stretch; index < stop; ++index) {
      count += runs.ends_run(index) ? 1 : 0;
    }
    firsts[task] = count;
  }

  TRUEFOLD_FUNCTION void operator()(std::int64_t task, std::int64_t& sum, bool is_final) const {
    const std::int64_t count = firsts[task];
    if (is_final) {
      firsts[task] = sum;
    }
    sum += count;
  }
};

template <class Exec, class Key>
void sum_earlier_counts(const char* call, const Exec& exec, std::int64_t tasks,
                        const RunCounter<Key>& counter) {
  Kokkos::parallel_scan(
      call, Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, tasks), counter);
}
template <class Key>
void sum_earlier_counts(const char* /*call*/, const HostThreads& /*threads*/, std::int64_t tasks,
                        const RunCounter<Key>& counter) {
  for (std::int64_t task = 0, sum = 0; task < tasks; ++task) {
    counter(task, sum, true);
  }
}

template <Site Where, class Job> struct KeyRunsTask {
  Job job;
  Piece<typename Job::State>* pieces;
  const std::int64_t* firsts;
  std::int64_t stretch;
  std::int64_t tasks;

  TRUEFOLD_FUNCTION void operator()(std::int64_t task) const {
    const auto& runs = job.bounds;
    const std::int64_t stop = clamped<std::int64_t>((task + 1) * stretch, 0, runs.length);
    std::int64_t run = firsts[task];
    auto piece = job.sink.empty_piece();
    if (task == 0) {
      runs.name_run(0, 0, job.sink.capacity);
    }
    for (std::int64_t index = task * stretch; index < stop;) {
      std::int64_t last = index;
      while (last + 1 < stop && !runs.ends_run(last)) {
        ++last;
      }
      piece.tail = fold_range<Where>(job.reducer, job.input, index, last + 1, 0);
      if (runs.ends_run(last)) {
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

template <class Exec, class Sink>
void join_pieces(const char* call, const Exec& exec, JoinTask<Sink> join) {
  for (std::int64_t tasks = 0; tasks != 1; join.spacing *= join.group) {
    tasks = divide_up(join.count, join.group * join.spacing);
    launch_threads(call, exec, tasks, join);
  }
}

/// `exec` is a device's execution space, or HostThreads. `pieces` and `counts` are scratch for as
/// many tasks.
template <Site Where, class Exec, class R, class T, class Out, class Offset>
void reduce_ragged(const char* call, const Exec& exec,
                   const Ragged<R, T, Out, Segments<Offset>>& job, std::int64_t tasks,
                   Piece<typename R::State>* pieces, std::int64_t* /*counts*/) {
  launch_threads(call, exec, tasks,
                 SegmentsTask<Where, Ragged<R, T, Out, Segments<Offset>>>{job, pieces, tasks});
  join_pieces(call, exec, JoinTask<decltype(job.sink)>{job.sink, pieces, tasks, 1});
}

template <Site Where, class Exec, class R, class T, class Out, class Key>
void reduce_ragged(const char* call, const Exec& exec, const Ragged<R, T, Out, KeyRuns<Key>>& job,
                   std::int64_t tasks, Piece<typename R::State>* pieces, std::int64_t* counts) {
  const RunCounter<Key> counter{job.bounds, counts, divide_up(job.bounds.length, tasks)};
  launch_threads(call, exec, tasks, counter);
  sum_earlier_counts(call, exec, tasks, counter);
  launch_threads(call, exec, tasks,
                 KeyRunsTask<Where, Ragged<R, T, Out, KeyRuns<Key>>>{job, pieces, counts,
                                                                     counter.stretch, tasks});
  join_pieces(call, exec, JoinTask<decltype(job.sink)>{job.sink, pieces, tasks, 1});
}

} // namespace truefold::detail::portable
