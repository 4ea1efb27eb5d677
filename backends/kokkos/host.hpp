// The fallback on a CPU: threads share out the tasks of a HostPlan.
#pragma once

#include <truefold/backends/kokkos/host_columns.hpp>
#include <truefold/backends/kokkos/host_rows.hpp>
#include <truefold/backends/kokkos/host_tiny.hpp>
#include <truefold/backends/kokkos/transpose.hpp>
#include <truefold/detail/kokkos_compat.hpp>

#include <vector>

namespace truefold::detail::portable {

template <class R, class T, class Out> class HostTasks {
public:
  using State = typename R::State;

  HostTasks(const Reduction<R, T, Out>& job, const HostPlan& plan, State* partials)
      : job_(job), plan_(plan), partials_(partials) {}

  /// Tasks are numbered in memory order, so that each thread reads one stretch.
  void operator()(std::int64_t task) const {
    const bool tiles_abreast = plan_.kernel == Kernel::columns && job_.shape.kept.rank == 1;
    const std::int64_t piece = tiles_abreast ? task / plan_.tiles : task % plan_.pieces;
    const std::int64_t first =
        (tiles_abreast ? task % plan_.tiles : task / plan_.pieces) * plan_.tile_outputs;
    const std::int64_t last = std::min(first + plan_.tile_outputs, job_.shape.outputs());
    if (plan_.kernel == Kernel::columns) {
      return reduce_columns(first, last, piece);
    }
    if (plan_.kernel == Kernel::short_rows) {
      return reduce_short_rows(first, last);
    }
    if constexpr (has_host_tiles(footprint_for<R, T>())) {
      if (plan_.kernel == Kernel::tiles) {
        return reduce_tiles(first, last);
      }
    }
    for (std::int64_t output = first; output < last; ++output) {
      const State state = row_piece(output, piece);
      if (plan_.pieces > 1) {
        partials_[output * plan_.pieces + piece] = state;
      } else {
        job_.output.store(job_.reducer, output, state);
      }
    }
  }

  /// The pieces of a single output, for Kokkos::parallel_reduce.
  void operator()(std::int64_t piece, State& state) const {
    state = job_.reducer.combine(state, row_piece(0, piece));
  }

private:
  using Result = typename R::Result;
  using Columns = HostColumns<R, T>;
  using Sink = HostResults<Result, Out, Columns::max_width>;

  std::int64_t start_of(std::int64_t piece) const {
    return std::min(piece * plan_.piece_length, job_.shape.length());
  }

  State row_piece(std::int64_t output, std::int64_t piece) const {
    const HostRow<R, T> row(job_.reducer, job_.input, job_.shape.reduced.fastest(), output);
    return row.fold(start_of(piece), start_of(piece + 1));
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

  void reduce_columns(std::int64_t begin, std::int64_t end, std::int64_t piece) const {
    typename Columns::States states;
    Sink sink(job_.output);
    for_each_sweep(begin, end, job_.shape.kept.fastest().extent,
                   [&](std::int64_t first, int width) {
                     const Columns columns(job_.reducer, job_.input, first, width);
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

  void reduce_short_rows(std::int64_t begin, std::int64_t end) const {
    const std::int64_t length = job_.shape.length();
    const Dim rows = job_.shape.kept.fastest();
    typename Columns::States states;
    Sink sink(job_.output);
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
  void reduce_tiles(std::int64_t begin, std::int64_t end) const {
    const auto inner = static_cast<int>(job_.shape.inner());
    const auto length = static_cast<int>(job_.shape.length());
    const Dim slabs = slabs_of(job_.shape);
    const bool is_tiny = inner == 1 && length > 1 && length <= max_tiny_length &&
                         slabs.stride == length && suits_tiny_rows(job_.reducer);
    alignas(cache_line_bytes) T tile[max_tile_bytes / sizeof(T)];
    Input<T> columns{tile, IndexMap(1), {}};
    Sink sink(job_.output);
    for_each_sweep(begin, end, slabs.extent * inner, [&](std::int64_t first, int width) {
      const T* const top = job_.input.data + job_.input.kept(first);
      if (is_tiny) {
        return sink.store(first, width, 1, [&](Result* results) {
          finish_tiny_rows(job_.reducer, top, length, width, results);
        });
      }
      transpose({top, slabs.stride, width / inner, length * inner, sizeof(T)}, tile);
      if (columns.reduced.stride() != width) {
        columns.reduced = IndexMap(width);
      }
      const Sweep<R, T> sweep{job_.reducer, columns, 0, width, 1, 0, length, true};
      sink.store(first, width, inner, [&](Result* results) { sweep.finish(results); });
    });
  }

  const Reduction<R, T, Out>& job_;
  const HostPlan& plan_;
  State* partials_;
};

template <class Exec, class R, class T, class Out>
void reduce_on_host(const char* call, const Exec& exec, const Reduction<R, T, Out>& job) {
  using State = typename R::State;
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  const HostPlan plan = make_host_plan(job.shape, footprint_of(job), exec.concurrency());

  if (plan.tasks() == 1) {
    // Too little to wake the other threads for. Earlier work on `exec` must end first all the same.
    exec.fence();
    return HostTasks(job, plan, static_cast<State*>(nullptr))(0);
  }
  // Kokkos promises no order for its joins.
  if (job.shape.outputs() == 1 && !Ordered<R>) {
    State total = job.reducer.identity();
    Kokkos::parallel_reduce(call, Policy(exec, 0, plan.pieces),
                            HostTasks(job, plan, static_cast<State*>(nullptr)),
                            KokkosReducer<R>(job.reducer, total));
    exec.fence();
    return job.output.store(job.reducer, 0, total);
  }

  std::vector<State> partials(plan.pieces > 1 ? job.shape.outputs() * plan.pieces : 0);
  Kokkos::parallel_for(call, Policy(exec, 0, plan.tasks()), HostTasks(job, plan, partials.data()));
  exec.fence();
  for (std::size_t first = 0; first < partials.size(); first += plan.pieces) {
    State total = partials[first];
    for (std::int64_t piece = 1; piece < plan.pieces; ++piece) {
      total = job.reducer.combine(total, partials[first + piece]);
    }
    job.output.store(job.reducer, static_cast<std::int64_t>(first) / plan.pieces, total);
  }
}

} // namespace truefold::detail::portable
