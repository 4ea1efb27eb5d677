// The Kokkos backend on a device. Kokkos says how wide a vector may be, so no warp width is
// assumed.
#pragma once

#include <truefold/backends/kokkos/device/scratch.hpp>
#include <truefold/detail/job/strided_walk.hpp>

namespace truefold::detail::kokkos {

/// One pass over `input`, in which each output's elements are dealt to `splits * lanes` threads.
template <class R, class T, class Out> struct DevicePass {
  using State = typename R::State;
  R reducer;
  Input<T> input;
  Destination<State, Out> destination;
  std::int64_t outputs;
  std::int64_t length;
  std::int64_t inner;
  int lanes;

  /// Share number `share` of `shares`. They interleave, unless the order matters.
  TRUEFOLD_FUNCTION State fold(std::int64_t output, std::int64_t share, std::int64_t shares) const {
    std::int64_t index = share;
    std::int64_t step = shares;
    std::int64_t end = length;
    if constexpr (Ordered<R>) {
      const std::int64_t stretch = (length + shares - 1) / shares;
      index = share * stretch;
      step = 1;
      end = index + stretch < length ? index + stretch : length;
    }
    // Several large states at a time would only fill the stack.
    constexpr int loads = sizeof(T) > 64 ? 1 : device_loads;
    return fold_strided<loads>(reducer, input, output, index, step, end);
  }

  TRUEFOLD_FUNCTION void store(std::int64_t output, std::int64_t split, const State& state) const {
    const State states[] = {state};
    destination.store(reducer, output, 1, 1, split, states);
  }

  /// Columns: a thread for each (outer, split, inner), so that neighbours read neighbours.
  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t splits = destination.splits;
    std::int64_t output = thread;
    std::int64_t split = 0;
    if (splits > 1) {
      split = thread / inner % splits;
      output = thread / (inner * splits) * inner + thread % inner;
    }
    store(output, split, fold(output, split, splits));
  }
};

/// One of our reducers, in the form that Kokkos::parallel_reduce takes.
template <class R> class KokkosReducer {
  static constexpr std::size_t alignment =
      std::max<std::size_t>(alignof(typename R::State), sizeof(typename R::State) > 4 ? 8 : 4);

public:
  using reducer = KokkosReducer;
  /// Kokkos passes a value between vector lanes in whole words, and drops any bytes beyond them.
  struct alignas(alignment) value_type {
    typename R::State state;
  };
  using result_view_type = Kokkos::View<value_type, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  TRUEFOLD_FUNCTION KokkosReducer(const R& ours, value_type& result)
      : ours_(&ours), result_(&result) {}

  TRUEFOLD_FUNCTION void init(value_type& value) const { value.state = ours_->identity(); }
  TRUEFOLD_FUNCTION void join(value_type& into, const value_type& other) const {
    into.state = ours_->combine(into.state, other.state);
  }
  TRUEFOLD_FUNCTION value_type& reference() const { return *result_; }
  TRUEFOLD_FUNCTION bool references_scalar() const { return true; }
  result_view_type view() const { return result_view_type(result_); }

private:
  const R* ours_;
  value_type* result_;
};

/// Rows: each thread of a team takes one split of one output, with its vector lanes.
template <class Pass> struct DeviceRows {
  Pass pass;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Member& team) const {
    const std::int64_t splits = pass.destination.splits;
    const std::int64_t task =
        std::int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    if (task >= pass.outputs * splits) {
      return;
    }
    const std::int64_t output = splits > 1 ? task / splits : task;
    const std::int64_t split = task - output * splits;
    using Joining = KokkosReducer<decltype(pass.reducer)>;
    typename Joining::value_type total{pass.reducer.identity()};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, pass.lanes),
        [&](int lane, typename Joining::value_type& value) {
          value.state = pass.reducer.combine(
              value.state, pass.fold(output, split * pass.lanes + lane, splits * pass.lanes));
        },
        Joining(pass.reducer, total));
    Kokkos::single(Kokkos::PerThread(team), [&] { pass.store(output, split, total.state); });
  }
};

/// Reduces the states that an earlier pass left.
template <class R> struct Merging : R {
  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(typename R::State& state, const Batch& batch) const {
    state = R::combine(state, fold_batch(*this, batch));
  }

  TRUEFOLD_FUNCTION auto neutral() const { return R::identity(); }
  TRUEFOLD_FUNCTION auto term(const typename R::State& state) const { return state; }
  TRUEFOLD_FUNCTION auto join(const typename R::State& a, const typename R::State& b) const {
    return R::combine(a, b);
  }
};

template <class Exec> DeviceLimits limits_of(const Exec& exec) {
  return {exec.concurrency(), Kokkos::TeamPolicy<Exec>::vector_length_max()};
}

template <class Exec, class Pass>
void launch_rows(const char* call, const Exec& exec, const Pass& pass) {
  // Passed as a kernel argument, the functor does not wait for a turn in constant memory.
  const auto light = Kokkos::Experimental::WorkItemProperty::HintLightWeight;
  const DeviceRows<Pass> rows{pass};
  const auto probe =
      Kokkos::Experimental::require(Kokkos::TeamPolicy<Exec>(exec, 1, 1, pass.lanes), light);
  const int team_size =
      std::min(probe.team_size_max(rows, Kokkos::ParallelForTag{}), std::max(256 / pass.lanes, 1));
  const auto teams = static_cast<int>(divide_up(pass.outputs * pass.destination.splits, team_size));
  const Kokkos::TeamPolicy<Exec> policy(exec, teams, team_size, pass.lanes);
  Kokkos::parallel_for(call, Kokkos::Experimental::require(policy, light), rows);
}

/// A thread for each number below `count`.
template <class Exec, class Functor>
void launch_threads(const char* call, const Exec& exec, std::int64_t count,
                    const Functor& functor) {
  const Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>> policy(exec, 0, count);
  Kokkos::parallel_for(call,
                       Kokkos::Experimental::require(
                           policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                       functor);
}

template <class Exec, class R, class T, class Out>
void reduce_on_device(const char* call, const Exec& exec, const DeviceScratch<Exec>& scratch,
                      const Reduction<R, T, Out>& job) {
  using State = typename R::State;
  const std::int64_t outputs = job.shape.outputs();
  DevicePlan plan(job.shape, kernel_traits_of(job), limits_of(exec));
  const auto destination_of = [&](int pass) {
    return Destination<State, Out>{plan.splits > 1 ? static_cast<State*>(scratch.partials(pass))
                                                   : job.states,
                                   plan.splits, job.output};
  };
  Destination<State, Out> destination = destination_of(0);

  const DevicePass<R, T, Out> first{job.reducer,        job.input,         destination, outputs,
                                    job.shape.length(), job.shape.inner(), plan.lanes};
  if (!plan.takes_rows) {
    launch_threads(call, exec, outputs * plan.splits, first);
  } else if constexpr (!Ordered<R>) {
    launch_rows(call, exec, first);
  }

  using Merge = Merging<CoreOf<R>>;
  for (int pass = 1; plan.splits > 1; ++pass) {
    const std::int64_t length = plan.splits;
    const Shape shape{{.dims = {{{outputs, length}}}, .start = 0, .size = outputs},
                      {.dims = {{{length, 1}}}, .start = 0, .size = length}};
    const Input<State> partials{destination.partials, IndexMap(shape.kept),
                                IndexMap(shape.reduced)};
    plan = DevicePlan(shape, kernel_traits<Merge, State>(), limits_of(exec));
    destination = destination_of(pass);
    const DevicePass<Merge, State, Out> merge{
        {core_of(job.reducer)}, partials, destination, outputs, length, 1, plan.lanes};
    if constexpr (Ordered<R>) {
      launch_threads(call, exec, outputs * plan.splits, merge);
    } else {
      launch_rows(call, exec, merge);
    }
  }
}

} // namespace truefold::detail::kokkos
