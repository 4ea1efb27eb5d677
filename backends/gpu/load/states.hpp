// Reading the partial states that the splits of an earlier kernel left.
#pragma once

#include <truefold/backends/gpu/load/instructions.hpp>
#include <truefold/detail/reducer/reducer.hpp>

namespace truefold::detail::gpu {

/// One lane's share of `count` states.
template <class R, class State>
TRUEFOLD_FUNCTION State fold_states(const R& reducer, const State* states, int count, int lane,
                                    int lanes) {
  constexpr int loads = sizeof(State) <= 16 ? 4 : 1;
  State total = reducer.identity();
  if constexpr (Ordered<R>) {
    const int stretch = (count + lanes - 1) / lanes;
    states += lane * stretch;
    count = lesser(stretch, count - lane * stretch);
    lane = 0;
    lanes = 1;
  }
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (int first = lane; first < count; first += loads * lanes) {
    State loaded[loads];
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < loads; ++i) {
      loaded[i] = first + i * lanes < count ? states[first + i * lanes] : reducer.identity();
    }
    TRUEFOLD_DETAIL_UNROLL
    for (const State& state : loaded) {
      total = reducer.combine(total, state);
    }
  }
  return total;
}

} // namespace truefold::detail::gpu
