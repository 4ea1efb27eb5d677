// The one kernel for dense jobs. Each thread takes its share of a few outputs, and the team then
// combines the shares in its scratch. How a thread reads is left to a walk, which has:
//
//   columns                       the outputs that a thread takes together: a bundle
//   take(reducer, states, place)  adds the thread's share to its bundle's states
//   output(bundle, column)        the number of that output, or -1 if there is none
#pragma once

#include <truefold/backends/gpu/plan/plan.hpp>
#include <truefold/backends/kokkos/device/runtime/launch.hpp>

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

/// A Divisor that may be 1.
template <class Integer> struct Period {
  Integer size;
  Divisor divisor = size > 1 ? Divisor(size) : Divisor{};

  TRUEFOLD_FUNCTION Integer divide(Integer dividend) const {
    using Unsigned = std::make_unsigned_t<Integer>;
    return size > 1 ? static_cast<Integer>(divisor.divide(static_cast<Unsigned>(dividend)))
                    : dividend;
  }
};

/// A Plan's block. Its scratch is a table with a row for each lane, and an entry in that for each
/// output.
struct TeamShape {
  int threads;
  Period<int> sharers;
  Period<int> abreast;
  int lane_bits;
  int lanes;
  Period<int> bundles;
  Period<int> entries;
  /// An odd one keeps the lanes of a bundle in different banks of memory.
  int pitch;
  Period<std::int64_t> blocks;
  int splits;

  TeamShape(const gpu::Plan& plan, int columns)
      : threads(plan.threads()), sharers{plan.sharers}, abreast{plan.width / plan.sharers},
        lane_bits(std::countr_zero(static_cast<unsigned>(plan.lanes))),
        lanes(plan.lanes * plan.sharers), bundles{plan.groups * abreast.size},
        entries{bundles.size * columns}, pitch(entries.size < 8 ? entries.size : entries.size | 1),
        blocks{plan.blocks}, splits(plan.splits) {}
};

template <class Reader, class R, class Out> struct TeamKernel {
  using State = typename R::State;
  /// So many neighbours are combined between two barriers.
  static constexpr int radix_bits = 3;
  static constexpr int radix = 1 << radix_bits;

  TeamShape shape;
  Reader walk;
  R reducer;
  Destination<State, Out> destination;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    State* const table = team.template scratch<State>(shape.lanes * shape.pitch);
    const std::int64_t split = shape.blocks.divide(team.number);
    const std::int64_t first = (team.number - split * shape.blocks.size) * shape.bundles.size;

    team.together(shape.threads,
                  [&](int thread) { take(table, thread, first, static_cast<int>(split)); });
    int bits = 0;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; radix << bits < shape.lanes; bits += radix_bits) {
      const int rows = ((shape.lanes - 1) >> (bits + radix_bits)) + 1;
      team.together(rows * shape.entries.size, [&](int item) {
        const int row = shape.entries.divide(item);
        const int entry = item - row * shape.entries.size;
        const int lane = row << (bits + radix_bits);
        table[lane * shape.pitch + entry] = combined(table + entry, lane, bits);
      });
    }
    team.lastly(shape.entries.size, [&](int entry) {
      const int column = shape.bundles.divide(entry);
      const int bundle = entry - column * shape.bundles.size;
      const std::int64_t output = walk.output(first + bundle, column);
      if (output >= 0) {
        const State state[] = {combined(table + entry, 0, bits)};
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
    walk.take(reducer, states, Place{first + bundle, lane, shape.lanes, split, shape.splits});
    TRUEFOLD_DETAIL_UNROLL
    for (int column = 0; column < Reader::columns; ++column) {
      table[lane * shape.pitch + column * shape.bundles.size + bundle] = states[column];
    }
  }

  /// Of up to `radix` lanes from this one on, `2^bits` apart.
  TRUEFOLD_FUNCTION State combined(const State* entry, int lane, int bits) const {
    const int end = lane + (radix << bits) < shape.lanes ? lane + (radix << bits) : shape.lanes;
    const auto state_of = [&](int number) -> const State& {
      const int offset = number * shape.pitch;
      return entry[offset];
    };
    State state = state_of(lane);
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (lane += 1 << bits; lane < end; lane += 1 << bits) {
      state = reducer.combine(state, state_of(lane));
    }
    return state;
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
       scratch_bytes<typename R::State>(shape.lanes * shape.pitch)},
      TeamKernel<Reader, R, Out>{shape, walk, reducer, destination});
}

} // namespace truefold::detail::kokkos
