// The elements that a thread has loaded for several outputs at once.
#pragma once

#include <truefold/backends/gpu/load/packs.hpp>

namespace truefold::detail::gpu {

/// Bytes stay in the words that they came in. Otherwise nvcc gives each a register.
template <class T, int Width>
using HeldPack =
    std::conditional_t<BytesInWords<T, Width>, Pack<unsigned, (Width + 3) / 4>, Pack<T, Width>>;

/// Element `place` of each of `Loads` packs.
template <class T, int Loads, int Width> struct ColumnBatch : LoadedBatch<T, Loads> {
  HeldPack<T, Width> whole[Loads];
  int place;

  TRUEFOLD_FUNCTION int total() const
    requires BytesInWords<T, Width>
  {
    int sum = 0;
    TRUEFOLD_DETAIL_UNROLL
    for (int step = 0; step < Loads; ++step) {
      sum = add_bytes<T>(sum, whole[step].values[place / 4],
                         step < this->count ? 1U << place % 4 * 8 : 0U);
    }
    return sum;
  }
};

/// `Loads` steps down a thread's columns. `Wide` columns are adjacent and come in one load. The
/// others lie a block's width apart, so that each load of a warp is coalesced.
template <class T, int Columns, int Loads, bool Wide> struct ColumnBatches {
  static constexpr int width = Wide ? Columns : 1;
  static constexpr int packs = Columns / width;
  using Held = HeldPack<T, width>;
  Held loaded[Loads][packs] = {};

  template <class Offset>
  TRUEFOLD_FUNCTION void load(const T* const (&tops)[packs], const Offset (&offsets)[Loads],
                              int count) {
    TRUEFOLD_DETAIL_UNROLL
    for (int step = 0; step < Loads; ++step) {
      TRUEFOLD_DETAIL_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        if (step == 0 || step < count) {
          loaded[step][pack] = from_bits<Held>(load_pack<width>(tops[pack] + offsets[step]));
        }
      }
    }
  }

  /// Loads from `next` on, `pace` apart, at one addition for each address.
  TRUEFOLD_FUNCTION void load_evenly(const T* (&next)[packs], std::int64_t pace, int count) {
    TRUEFOLD_DETAIL_UNROLL
    for (int step = 0; step < Loads; ++step) {
      TRUEFOLD_DETAIL_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        if (step == 0 || step < count) {
          loaded[step][pack] = from_bits<Held>(load_pack<width>(next[pack]));
        }
        next[pack] = opaque(next[pack] + pace);
      }
    }
  }

  TRUEFOLD_FUNCTION auto column(int number, std::int64_t first, int spacing, int count) const {
    ColumnBatch<T, Loads, width> batch{{.first = first, .step = spacing, .count = count}};
    batch.place = number % width;
    TRUEFOLD_DETAIL_UNROLL
    for (int step = 0; step < Loads; ++step) {
      batch.whole[step] = loaded[step][number / width];
      batch.packs[step].values[0] =
          from_bits<Pack<T, width>>(batch.whole[step]).values[batch.place];
    }
    return batch;
  }

  template <class R>
  TRUEFOLD_FUNCTION void accumulate(const R& reducer, typename R::State (&states)[Columns],
                                    std::int64_t first, int spacing, int count) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int number = 0; number < Columns; ++number) {
      reducer.accumulate(states[number], column(number, first, spacing, count));
    }
  }
};

} // namespace truefold::detail::gpu
