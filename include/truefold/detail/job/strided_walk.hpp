// One thread's walk over elements of one output, wherever they lie.
#pragma once

#include <truefold/detail/job/input.hpp>

namespace truefold::detail {

/// The state of the elements from `index` up to `end`, `step` apart, `Loads` at a time.
template <int Loads, class R, class T>
TRUEFOLD_FUNCTION typename R::State fold_strided(const R& reducer, const Input<T>& input,
                                                 std::int64_t output, std::int64_t index,
                                                 std::int64_t step, std::int64_t end) {
  const std::int64_t start = input.kept(output);
  auto state = reducer.identity();
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (; index < end; index += Loads * step) {
    LoadedBatch<T, Loads> batch{.first = index, .step = step, .output = output};
    std::int64_t offsets[Loads];
    input.reduced.offsets(index, step, offsets);
    TRUEFOLD_DETAIL_UNROLL
    for (int load = 0; load < Loads; ++load) {
      if (index + load * step < end) {
        batch.packs[load].values[0] = input.data[start + offsets[load]];
        batch.count = load + 1;
      }
    }
    reducer.accumulate(state, batch);
  }
  return state;
}

} // namespace truefold::detail
