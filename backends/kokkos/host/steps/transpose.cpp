#include <truefold/backends/kokkos/host/steps/transpose.hpp>
#include <truefold/detail/arch/vector_unit.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace truefold::detail::kokkos {
namespace {

/// Takes the rows from number `first` on.
template <int Bytes> void transpose_singly(const Rows& rows, int first, void* to) {
  constexpr std::int64_t bytes = Bytes;
  const std::int64_t step = rows.count * bytes;
  for (int row = first; row < rows.count; ++row) {
    const std::byte* const source =
        static_cast<const std::byte*>(rows.data) + row * rows.pitch * bytes;
    std::byte* const target = static_cast<std::byte*>(to) + row * bytes;
    for (int i = 0, length = rows.length; i < length; ++i) {
      std::memcpy(target + i * step, source + i * bytes, bytes);
    }
  }
}

#ifdef __x86_64__

/// Transposes 16 bytes of each of as many rows as fill a vector.
template <int Bytes>
TRUEFOLD_DETAIL_VECTORISED inline void transpose_block(const std::byte* source, std::int64_t pitch,
                                                       std::byte* target, std::int64_t step) {
  constexpr int half = 16 / Bytes;
  // Each half of a vector is transposed by itself.
  __m256 v[half];
  for (int i = 0; i < half; ++i) {
    v[i] = _mm256_loadu2_m128(reinterpret_cast<const float*>(source + (i + half) * pitch),
                              reinterpret_cast<const float*>(source + i * pitch));
  }
  for (int i = 0; i < half; i += 2) {
    __m256 upper = v[0];
    __m256 lower = v[1];
    if constexpr (half == 4) {
      upper = i == 0 ? _mm256_unpacklo_ps(v[0], v[1]) : _mm256_unpackhi_ps(v[0], v[1]);
      lower = i == 0 ? _mm256_unpacklo_ps(v[2], v[3]) : _mm256_unpackhi_ps(v[2], v[3]);
    }
    _mm256_storeu_ps(reinterpret_cast<float*>(target + i * step),
                     _mm256_shuffle_ps(upper, lower, 0x44));
    _mm256_storeu_ps(reinterpret_cast<float*>(target + (i + 1) * step),
                     _mm256_shuffle_ps(upper, lower, 0xee));
  }
}

/// Returns how many rows it has taken.
template <int Bytes> TRUEFOLD_DETAIL_VECTORISED int transpose_blocks(Rows rows, void* to) {
  constexpr int block_rows = 32 / Bytes;
  constexpr int block_columns = 16 / Bytes;
  const std::int64_t pitch = rows.pitch * Bytes;
  const std::int64_t step = std::int64_t{rows.count} * Bytes;
  const std::int64_t last = rows.length - block_columns;
  // The next tile most likely follows this one.
  const std::int64_t ahead = rows.count * pitch + prefetch_distance / 2;
  int row = 0;
  for (; row + block_rows <= rows.count; row += block_rows) {
    const std::byte* const source = static_cast<const std::byte*>(rows.data) + row * pitch;
    std::byte* const target = static_cast<std::byte*>(to) + std::int64_t{row} * Bytes;
    for (std::int64_t next = 0; next < rows.length; next += block_columns) {
      // The last block may overlap the one before it.
      const std::int64_t column = std::min(next, last);
      prefetch(source, ahead + column * 32, block_columns * 32);
      transpose_block<Bytes>(source + column * Bytes, pitch, target + column * step, step);
    }
  }
  return row;
}

template <int Bytes> int transpose_vectors(const Rows& rows, void* to) {
  return has_vector_unit() && rows.length * Bytes >= 16 ? transpose_blocks<Bytes>(rows, to) : 0;
}

#else

template <int Bytes> int transpose_vectors(const Rows& /*rows*/, void* /*to*/) { return 0; }

#endif

} // namespace

void transpose(const Rows& rows, void* to) {
  switch (rows.element_bytes) {
  case 1:
    return transpose_singly<1>(rows, 0, to);
  case 2:
    return transpose_singly<2>(rows, 0, to);
  case 4:
    return transpose_singly<4>(rows, transpose_vectors<4>(rows, to), to);
  default:
    return transpose_singly<8>(rows, transpose_vectors<8>(rows, to), to);
  }
}

} // namespace truefold::detail::kokkos
