// The fallback on a CPU: threads share out the tasks of a HostPlan.
#pragma once

#include <truefold/backends/kokkos/host_columns.hpp>
#include <truefold/backends/kokkos/host_rows.hpp>
#include <truefold/detail/kokkos_compat.hpp>

#include <vector>

namespace truefold::detail::portable {

template <class R, class T, class Out> class HostTasks {
public:
  using State = typename R::State;

  HostTasks(const Reduction<R, T, Out>& job, const HostPlan& plan, State* partials)
      : job_(job), plan_(plan), destination_{partials, plan.pieces, job.output} {}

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
    for (std::int64_t output = first; output < last; ++output) {
      store(output, piece, row_piece(output, piece));
    }
  }

  /// The pieces of a single output, for Kokkos::parallel_reduce.
  void operator()(std::int64_t piece, State& state) const {
    state = job_.reducer.combine(state, row_piece(0, piece));
  }

private:
  std::int64_t start_of(std::int64_t piece) const {
    return std::min(piece * plan_.piece_length, job_.shape.length());
  }

  State row_piece(std::int64_t output, std::int64_t piece) const {
    const HostRow<R, T> row(job_.reducer, job_.input, job_.shape.reduced.fastest(), output);
    return row.fold(start_of(piece), start_of(piece + 1));
  }

  void reduce_columns(std::int64_t first, std::int64_t last, std::int64_t piece) const {
    using Columns = HostColumns<R, T>;
    const std::int64_t run = job_.shape.kept.fastest().extent;
    typename Columns::States states;
    for (std::int64_t run_end = (first / run + 1) * run; first < last;
         run_end += first == run_end ? run : 0) {
      const auto width = static_cast<int>(
          std::min({last - first, run_end - first, std::int64_t{Columns::max_width}}));
      Columns(job_.reducer, job_.input, first, width)
          .fold(start_of(piece), start_of(piece + 1), states);
      for (int column = 0; column < width; ++column) {
        store(first + column, piece, states[column]);
      }
      first += width;
    }
  }

  __attribute__((always_inline)) void store(std::int64_t output, std::int64_t piece,
                                            const State& state) const {
    const State states[] = {state};
    destination_.store(job_.reducer, output, 1, 1, piece, states);
  }

  const Reduction<R, T, Out>& job_;
  const HostPlan& plan_;
  Destination<State, Out> destination_;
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
