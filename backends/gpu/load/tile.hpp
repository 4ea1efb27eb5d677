// A block's copy of adjacent elements to its shared memory.
#pragma once

#include <truefold/backends/gpu/load/packs.hpp>

namespace truefold::detail::gpu {

/// How many elements lie before this one in its pack.
template <int Width, class T> TRUEFOLD_FUNCTION int lead_of(const T* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) / sizeof(T) % Width);
}

/// One thread's part in copying `count` of an array's elements, from number `first` on. They land
/// `lead_of` places into the tile, which has room for `Loads` packs of each thread. The packs at
/// the two ends are copied whole, neighbours' elements and all, unless that would leave the array.
template <int Threads, int Width, int Loads, class T>
TRUEFOLD_FUNCTION void copy_to_tile(T* tile, unsigned thread, const T* data, std::int64_t elements,
                                    std::int64_t first, int count) {
  const T* const source = data + first;
  const int lead = lead_of<Width>(source);
  const auto packs = static_cast<unsigned>(lead + count + Width - 1) / Width;
  if (const unsigned copied = packs * Width; first >= lead && first - lead + copied <= elements) {
    const T* const own = source - lead + thread * Width;
    Pack<T, Width> loaded[Loads] = {};
    TRUEFOLD_DETAIL_UNROLL
    for (int load = 0; load < Loads; ++load) {
      if (thread + load * Threads < packs) {
        loaded[load] = load_pack<Width>(own + load * Threads * Width);
      }
    }
    TRUEFOLD_DETAIL_UNROLL
    for (int load = 0; load < Loads; ++load) {
      store_word(reinterpret_cast<Word<T, Width>*>(tile) + (thread + load * Threads),
                 from_bits<Word<T, Width>>(loaded[load]));
    }
  } else {
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
#pragma unroll 4
#endif
    for (auto i = static_cast<int>(thread); i < count; i += Threads) {
      tile[lead + i] = source[i];
    }
  }
}

} // namespace truefold::detail::gpu
