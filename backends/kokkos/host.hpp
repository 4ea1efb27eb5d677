// The fallback on a CPU: threads share out the tasks of a HostPlan.
#pragma once

#include <truefold/backends/kokkos/host_columns.hpp>
#include <truefold/backends/kokkos/host_rows.hpp>
#include <truefold/backends/kokkos/host_threads.hpp>
#include <truefold/backends/kokkos/host_tiny.hpp>
#include <truefold/backends/kokkos/transpose.hpp>
#include <truefold/detail/traps.hpp>

#include <atomic>

namespace truefold::detail::portable {

/// One thread's tasks.
template <class R, class T, class Out> class HostTasks {
public:
  using State = typename R::State;

  HostTasks(const Reduction<R, T, Out>& job, const HostPlan& plan, State* partials)
      : job_(job), plan_(plan), partials_(partials) {}

  /// Tasks are numbered in memory order, so that each thread reads one stretch.
  void run(std::int64_t task) {
    const bool tiles_abreast = plan_.kernel == Kernel::columns && job_.shape.kept.rank == 1;
    const std::int64_t piece = tiles_abreast ? task / plan_.tiles : task % plan_.pieces;
    const std::int64_t first =
        (tiles_abreast ? task % plan_.tiles : task / plan_.pieces) * plan_.tile_outputs;
    const std::int64_t last = std::min(first + plan_.tile_outputs, job_.shape.outputs());
    if (plan_.kernel == Kernel::columns) {
      return reduce_columns(first, last, piece);
    }
    if constexpr (!Lean<R>) {
      if (plan_.kernel == Kernel::short_rows) {
        return reduce_short_rows(first, last);
      }
    }
    if constexpr (has_host_tiles(footprint_for<R, T>())) {
      if (plan_.kernel == Kernel::tiles) {
        return reduce_tiles(first, last);
      }
    }
    reduce_rows(first, last, piece);
  }

private:
  using Result = typename R::Result;
  using Columns = HostColumns<R, T>;
  using Sink = HostResults<Result, Out>;

  std::int64_t start_of(std::int64_t piece) const {
    return std::min(piece * plan_.piece_length, job_.shape.length());
  }

  __attribute__((noinline)) void reduce_rows(std::int64_t begin, std::int64_t end,
                                             std::int64_t piece) {
    State whole;
    for (std::int64_t output = begin; output < end; ++output) {
      const HostRow<R, T> row(job_.reducer, job_.input, job_.shape.reduced.fastest(), output);
      row.fold(start_of(piece), start_of(piece + 1), buffers_,
               plan_.pieces > 1 ? partials_[output * plan_.pieces + piece] : whole);
      if (plan_.pieces == 1) {
        job_.output.store(job_.reducer, output, whole);
      }
    }
  }

  /// Calls `take(first, width)` for parts of a range of outputs, none of which leaves its run.
  template <class Take>
  void for_each_sweep(std::int64_t first, std::int64_t last, std::int64_t run,
                      const Take& take) const {
    for (std::int64_t run_end = (first / run + 1) * run; first < last;
         run_end += first == run_end ? run : 0) {
      const std::int64_t width = std::min({last - first, run_end - first, plan_.sweep_outputs});
      take(first, static_cast<int>(width));
      first += width;
    }
  }

  void reduce_columns(std::int64_t begin, std::int64_t end, std::int64_t piece) {
    auto& states = buffers_.sweeps->states;
    Sink sink(job_.output, buffers_.sweeps->results);
    for_each_sweep(begin, end, job_.shape.kept.fastest().extent,
                   [&](std::int64_t first, int width) {
                     const Columns columns(buffers_, job_.reducer, job_.input, first, width);
                     if (plan_.pieces == 1) {
                       return sink.store(first, width, 1, [&](Result* results) {
                         columns.finish(job_.shape.length(), results);
                       });
                     }
                     columns.fold(start_of(piece), start_of(piece + 1), states);
                     for (int column = 0; column < width; ++column) {
                       partials_[(first + column) * plan_.pieces + piece] = states[column];
                     }
                   });
  }

  void reduce_short_rows(std::int64_t begin, std::int64_t end) {
    const std::int64_t length = job_.shape.length();
    const Dim rows = job_.shape.kept.fastest();
    auto& states = buffers_.sweeps->states;
    Sink sink(job_.output, buffers_.sweeps->results);
    for_each_sweep(begin, end, rows.extent, [&](std::int64_t first, int count) {
      std::fill_n(states.begin(), count, job_.reducer.identity());
      const Run<T> run{job_.input.data + job_.input.kept(first), 1, first, 0, length};
      run.take_rows(job_.reducer, states.data(), count, rows.stride);
      sink.store(first, count, 1, [&](Result* results) {
        finalize_each(job_.reducer, states.data(), count, length, results);
      });
    });
  }

  /// Transposed, a few (length, inner) slabs are one array of adjacent columns.
  void reduce_tiles(std::int64_t begin, std::int64_t end) {
    const auto inner = static_cast<int>(job_.shape.inner());
    const auto length = static_cast<int>(job_.shape.length());
    const Dim slabs = slabs_of(job_.shape);
    const bool is_tiny = inner == 1 && length > 1 && length <= max_tiny_length &&
                         slabs.stride == length && suits_tiny_rows(job_.reducer);
    auto& buffers = *buffers_.sweeps;
    Input<T> columns{buffers.tile, IndexMap(1), {}};
    Sink sink(job_.output, buffers.results);
    for_each_sweep(begin, end, slabs.extent * inner, [&](std::int64_t first, int width) {
      const T* const top = job_.input.data + job_.input.kept(first);
      if (is_tiny) {
        return sink.store(first, width, 1, [&](Result* results) {
          finish_tiny_rows(job_.reducer, top, length, width, results);
        });
      }
      transpose({top, slabs.stride, width / inner, length * inner, sizeof(T)}, buffers.tile);
      if (columns.reduced.stride() != width) {
        columns.reduced = IndexMap(width);
      }
      const Sweep<R, T> sweep{buffers, job_.reducer, columns, 0, width, 1, 0, length, true};
      sink.store(first, width, inner, [&](Result* results) { sweep.finish(results); });
    });
  }

  const Reduction<R, T, Out>& job_;
  const HostPlan& plan_;
  State* partials_;
  HostBuffers<R, T> buffers_;
};

/// Each thread calls `at_end()` after its work, while its floating-point flags are those of that
/// work.
template <class R, class T, class Out>
void run_host_plan(const HostThreads& threads, const Reduction<R, T, Out>& job,
                   FunctionRef<> at_end) {
  using State = typename R::State;
  const HostPlan plan = make_host_plan(job.shape, footprint_of(job), threads.count);
  const std::int64_t outputs_in_pieces = plan.pieces > 1 ? job.shape.outputs() : 0;
  const auto partials = new_array<State>(threads.call, outputs_in_pieces * plan.pieces);

  threads.run(plan.tasks(), [&](std::int64_t first, std::int64_t last) {
    HostTasks tasks(job, plan, partials.get());
    for (std::int64_t task = first; task < last; ++task) {
      tasks.run(task);
    }
    at_end();
  });
  if (outputs_in_pieces == 0) {
    return;
  }
  without_traps([&] {
    for (std::int64_t output = 0; output < outputs_in_pieces; ++output) {
      const State* const own = &partials[output * plan.pieces];
      State total = own[0];
      for (std::int64_t piece = 1; piece < plan.pieces; ++piece) {
        total = job.reducer.combine(total, own[piece]);
      }
      job.output.store(job.reducer, output, total);
    }
    at_end();
  });
}

template <class R> struct Leanly : R {
  static constexpr bool lean = true;
};

template <class R, class T, class Out>
void reduce_on_host(const HostThreads& threads, const Reduction<R, T, Out>& job) {
  if constexpr (HasOptimisticForm<R>) {
    std::atomic<bool> has_failed = false;
    run_host_plan(threads, job.with(Optimistic<R>::from(job.reducer)), [&] {
      if (has_overflowed() || (Optimistic<R>::fails_on_underflow && has_underflowed())) {
        has_failed = true;
      }
    });
    if (has_failed) {
      run_host_plan(threads, job.with(Leanly<R>{job.reducer}), [] {});
    }
  } else {
    run_host_plan(threads, job, [] {});
  }
}

template <class R, class T, class Out>
HostPlan first_host_plan(const HostThreads& threads, const Reduction<R, T, Out>& job) {
  if constexpr (HasOptimisticForm<R>) {
    return make_host_plan(job.shape, footprint_of(job.with(Optimistic<R>::from(job.reducer))),
                          threads.count);
  } else {
    return make_host_plan(job.shape, footprint_of(job), threads.count);
  }
}

} // namespace truefold::detail::portable
