// Reading bytes that start off a word's boundary.
#pragma once

#include <truefold/backends/cuda/warp/shuffle.cuh>
#include <truefold/backends/gpu/load/packs.hpp>

namespace truefold::detail::cuda {

/// The `Width` bytes that begin `lead` bytes into `word(0)`. It asks for no word that has none.
template <class T, int Width, class Words>
__device__ __forceinline__ Pack<T, Width> shift_out(unsigned lead, const Words& word) {
  constexpr int count = Width / word_bytes;
  unsigned words[count + 1];
#pragma unroll
  for (int i = 0; i <= count; ++i) {
    words[i] = i < count || lead > 0 ? word(i) : 0;
  }
  Pack<unsigned, count> shifted;
#pragma unroll
  for (int i = 0; i < count; ++i) {
    shifted.values[i] = __funnelshift_r(words[i], words[i + 1], 8 * lead);
  }
  return from_bits<Pack<T, Width>>(shifted);
}

} // namespace truefold::detail::cuda
