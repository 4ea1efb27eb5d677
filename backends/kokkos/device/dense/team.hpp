// The kernel for most dense jobs. Each thread takes its share of a few outputs, and the team then
// combines the shares in its scratch. How a thread reads is left to a walk, which has:
//
//   columns                       the outputs that a thread takes together: a bundle
//   take(reducer, states, place)  adds the thread's share to its bundle's states
//   output(bundle, column)        the number of that output, or -1 if there is none
#pragma once

#include <truefold/backends/gpu/plan/plan.hpp>
#include <truefold/backends/kokkos/device/dense/lanes.hpp>

namespace truefold::detail::kokkos {

/// A thread is one of the `lanes` that share a bundle in its team, and `splits` teams share it.
struct Place {
  std::int64_t bundle;
  int lane;
  int lanes;
  int split;
  int splits;

  TRUEFOLD_FUNCTION int share() const { return split * lanes + lane; }
  TRUEFOLD_FUNCTION int shares() const { return splits * lanes; }
};

/// A Plan's block.
struct TeamShape {
  int threads;
  Period<int> sharers;
  Period<int> abreast;
  int lane_bits;
  Period<int> bundles;
  LaneTable table;
  Period<std::int64_t> blocks;
  int splits;

  TeamShape(const gpu::Plan& plan, int columns)
      : threads(plan.threads()), sharers{plan.sharers}, abreast{plan.width / plan.sharers},
        lane_bits(gpu::log2_of(plan.lanes)), bundles{plan.groups * abreast.size},
        table{plan.lanes * plan.sharers, {bundles.size * columns}}, blocks{plan.blocks},
        splits(plan.splits) {}
};

/// R comes first. nvcc misspells a user's type in an unnamed namespace if one that is nested in it,
/// such as its state, stands earlier in a kernel's name.
template <class R, class Reader, class Out> struct TeamKernel {
  using State = typename R::State;

  TeamShape shape;
  Reader walk;
  R reducer;
  Destination<State, Out> destination;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    State* const table = team.template scratch<State>(shape.table.size());
    const std::int64_t split = shape.blocks.divide(team.number);
    const std::int64_t first = (team.number - split * shape.blocks.size) * shape.bundles.size;

    team.together(shape.threads,
                  [&](int thread) { take(table, thread, first, static_cast<int>(split)); });
    shape.table.combine(team, reducer, table, shape.table.entries.size,
                        [&](int entry, const State& all) {
                          const int column = shape.bundles.divide(entry);
                          const int bundle = entry - column * shape.bundles.size;
                          const std::int64_t output = walk.output(first + bundle, column);
                          if (output >= 0) {
                            const State state[] = {all};
                            destination.store(reducer, output, 1, 1, split, state);
                          }
                        });
  }

private:
  TRUEFOLD_FUNCTION void take(State* table, int thread, std::int64_t first, int split) const {
    const int place = shape.sharers.divide(thread);
    const int row = shape.abreast.divide(place);
    const int bundle = place + ((row >> shape.lane_bits) - row) * shape.abreast.size;
    const int lane = thread + ((row & ((1 << shape.lane_bits) - 1)) - place) * shape.sharers.size;

    State states[Reader::columns];
    TRUEFOLD_DETAIL_UNROLL
    for (State& state : states) {
      state = reducer.identity();
    }
    walk.take(reducer, states, Place{first + bundle, lane, shape.table.lanes, split, shape.splits});
    TRUEFOLD_DETAIL_UNROLL
    for (int column = 0; column < Reader::columns; ++column) {
      table[shape.table.place(lane, column * shape.bundles.size + bundle)] = states[column];
    }
  }
};

/// `MinBlocks` is as in ThreadWork.
template <int MinBlocks, class Exec, class Reader, class R, class Out>
void launch_walk(const char* call, const Exec& exec, const gpu::Plan& plan, const Reader& walk,
                 const R& reducer, const Destination<typename R::State, Out>& destination) {
  const TeamShape shape(plan, Reader::columns);
  launch_teams<Kokkos::LaunchBounds<gpu::max_block_threads, MinBlocks>>(
      call, exec,
      {plan.blocks * plan.splits, shape.threads,
       scratch_bytes<typename R::State>(shape.table.size())},
      TeamKernel<R, Reader, Out>{shape, walk, reducer, destination});
}

} // namespace truefold::detail::kokkos
