// How the lanes that share an output combine their states, without a warp's shuffles.
#pragma once

#include <truefold/backends/kokkos/device/runtime/launch.hpp>
#include <truefold/detail/shape/index_map.hpp>

namespace truefold::detail::kokkos {

/// The shape of a table in a team's scratch, with a row for each lane, and an entry in that for
/// each output.
struct LaneTable {
  /// So many neighbours are combined between two barriers.
  static constexpr int radix_bits = 3;
  static constexpr int radix = 1 << radix_bits;

  int lanes;
  Period<int> entries;
  /// An odd one keeps the lanes of an output in different banks of memory.
  int pitch = entries.size < 8 ? entries.size : entries.size | 1;

  TRUEFOLD_FUNCTION int size() const { return lanes * pitch; }
  TRUEFOLD_FUNCTION int place(int lane, int entry) const { return lane * pitch + entry; }

  /// Calls `finish(entry, state)` with the state of all the lanes, for the first `count` entries.
  template <class Member, class R, class State, class Finish>
  TRUEFOLD_FUNCTION void combine(const Team<Member>& team, const R& reducer, State* table,
                                 int count, const Finish& finish) const {
    int bits = 0;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; radix << bits < lanes; bits += radix_bits) {
      const int rows = ((lanes - 1) >> (bits + radix_bits)) + 1;
      team.together(rows * entries.size, [&](int item) {
        const int row = entries.divide(item);
        const int entry = item - row * entries.size;
        const int lane = row << (bits + radix_bits);
        if (entry < count) {
          table[place(lane, entry)] = combined(reducer, table, entry, lane, bits);
        }
      });
    }
    team.lastly(count, [&](int entry) { finish(entry, combined(reducer, table, entry, 0, bits)); });
  }

private:
  /// Of up to `radix` lanes from this one on, `2^bits` apart.
  template <class R, class State>
  TRUEFOLD_FUNCTION State combined(const R& reducer, const State* table, int entry, int lane,
                                   int bits) const {
    const int end = lane + (radix << bits) < lanes ? lane + (radix << bits) : lanes;
    State state = table[place(lane, entry)];
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (lane += 1 << bits; lane < end; lane += 1 << bits) {
      state = reducer.combine(state, table[place(lane, entry)]);
    }
    return state;
  }
};

} // namespace truefold::detail::kokkos
