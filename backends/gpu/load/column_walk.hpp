// A thread's walk down several columns at once.
#pragma once

#include <truefold/backends/gpu/load/column_batches.hpp>

namespace truefold::detail::gpu {

/// The outputs of a thread: `first + i * spacing`, where `i * spacing` is less than `limit`.
struct OwnOutputs {
  std::int64_t first;
  int spacing;
  int limit;

  /// A column past the last output rereads the first, which costs less than a test at every load.
  template <int Count, class T, class Map>
  TRUEFOLD_FUNCTION void find_tops(const Input<T, Map>& input, const T* (&tops)[Count]) const {
    std::int64_t starts[Count];
    input.kept.offsets(first, spacing, starts);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      tops[i] = opaque(input.data + (i * spacing < limit ? starts[i] : starts[0]));
    }
  }
};

/// A thread's walk down its columns: `left` elements, from number `index` on, `step` apart.
template <class T, int Columns, bool Wide> struct ColumnWalk {
  const T* tops[Wide ? 1 : Columns];
  std::int64_t index;
  int step;
  std::int64_t left;

  template <int Loads, class R, class Map>
  TRUEFOLD_FUNCTION void take_all(const R& reducer, typename R::State (&states)[Columns],
                                  const Map& map) {
    if (map.is_linear()) {
      take_linear<Loads>(reducer, states, map.stride());
    } else if (map.is_narrow()) {
      take_mapped<Loads, std::int32_t>(reducer, states, map);
    } else {
      // 64-bit offsets take twice the registers.
      take_mapped<(Loads + 1) / 2, std::int64_t>(reducer, states, map);
    }
  }

  /// Takes evenly spaced elements.
  template <int Loads, class R>
  TRUEFOLD_FUNCTION void take_linear(const R& reducer, typename R::State (&states)[Columns],
                                     std::int64_t stride) {
    TRUEFOLD_DETAIL_UNROLL
    for (const T*& top : tops) {
      top = top + index * stride;
    }
    const std::int64_t pace = opaque(step * stride);
    const auto take = [&](int count) {
      ColumnBatches<T, Columns, Loads, Wide> batches;
      batches.load_evenly(tops, pace, count);
      batches.accumulate(reducer, states, index, step, count);
    };
    const int advance = Loads * step;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; left >= Loads; left -= Loads, index += advance) {
      take(Loads);
    }
    if (left > 0) {
      take(static_cast<int>(left));
    }
  }

  /// Takes elements wherever the map puts them.
  template <int Loads, class Offset, class R, class Map>
  TRUEFOLD_FUNCTION void take_mapped(const R& reducer, typename R::State (&states)[Columns],
                                     const Map& map) {
    const int advance = Loads * step;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (auto count = static_cast<Offset>(left); count > 0; count -= Loads, index += advance) {
      const auto present = static_cast<int>(lesser(count, Offset{Loads}));
      Offset offsets[Loads];
      map.offsets(index, step, offsets);
      ColumnBatches<T, Columns, Loads, Wide> batches;
      batches.load(tops, offsets, present);
      batches.accumulate(reducer, states, index, step, present);
    }
  }
};

} // namespace truefold::detail::gpu
