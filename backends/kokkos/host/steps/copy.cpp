#include <truefold/backends/kokkos/host/loops/loops.hpp>
#include <truefold/backends/kokkos/host/steps/copy.hpp>
#include <truefold/detail/arch/vector_unit.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace truefold::detail::kokkos {
namespace {

constexpr int vector_bytes = 32;
constexpr int max_spread = 15;

Copy transposed(const Copy& c) {
  return {c.from, c.spacing, c.step, c.to, c.to_spacing, c.to_step, c.length, c.rows};
}

/// The rows from number `first` on. `Bytes` is `bytes` as a constant, or 0.
template <int Bytes> void copy_singly(Copy c, int first = 0, std::int64_t bytes = Bytes) {
  bytes = Bytes > 0 ? Bytes : bytes;
  c.from = static_cast<const std::byte*>(c.from) + first * c.spacing * bytes;
  c.to = static_cast<std::byte*>(c.to) + first * c.to_spacing * bytes;
  c.rows -= first;
  c = c.length < 8 && c.rows > c.length ? transposed(c) : c;
  for (int row = 0; row < c.rows; ++row) {
    const std::byte* from = static_cast<const std::byte*>(c.from) + row * c.spacing * bytes;
    std::byte* to = static_cast<std::byte*>(c.to) + row * c.to_spacing * bytes;
#ifndef __NVCC__
#pragma GCC unroll 4
#endif
    for (int left = c.length; left > 0; --left, from += c.step * bytes, to += c.to_step * bytes) {
      std::memcpy(to, from, bytes);
    }
  }
}

// These return how many rows they have taken.

/// Each row repeats one element.
template <class Word> TRUEFOLD_DETAIL_VECTORISED int fill_rows(const Copy c) {
  constexpr int lanes = vector_bytes / sizeof(Word);
  using Vector [[gnu::vector_size(vector_bytes)]] = Word;
  // A short row spills over into the next ones, which are written later.
  const int spared = c.length >= lanes ? 0 : (c.to_spacing == c.length ? lanes : c.rows);
  const int last = std::max(c.length - lanes, 0);
  int row = 0;
  for (; row < c.rows - spared; ++row) {
    Word word;
    std::memcpy(
        &word, static_cast<const std::byte*>(c.from) + row * c.spacing * std::int64_t{sizeof(Word)},
        sizeof(Word));
    const Vector words = Vector{} + word;
    Word* const to = static_cast<Word*>(c.to) + row * c.to_spacing;
    for (int place = 0; place < last; place += lanes) {
      std::memcpy(to + place, &words, vector_bytes);
    }
    std::memcpy(to + last, &words, vector_bytes);
  }
  return row;
}

/// Rows of adjacent elements, of `Piece` bytes or more.
template <int Piece> TRUEFOLD_DETAIL_VECTORISED int copy_rows(const Copy c, std::int64_t bytes) {
  using Vector [[gnu::vector_size(Piece)]] = char;
  const std::int64_t last = c.length * bytes - Piece;
  if (last < 0) {
    if constexpr (Piece > 4) {
      return copy_rows<Piece / 2>(c, bytes);
    }
    return 0;
  }
  const std::int64_t ahead = rows_ahead(c.spacing * bytes);
  for (int row = 0; row < c.rows; ++row) {
    const std::byte* const from = static_cast<const std::byte*>(c.from) + row * c.spacing * bytes;
    prefetch(from, ahead, ahead != 0 ? static_cast<int>(last + Piece) : 0);
    std::byte* const to = static_cast<std::byte*>(c.to) + row * c.to_spacing * bytes;
    for (std::int64_t next = 0; next < last + Piece; next += Piece) {
      Vector piece;
      std::memcpy(&piece, from + std::min(next, last), Piece);
      std::memcpy(to + std::min(next, last), &piece, Piece);
    }
  }
  return c.rows;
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

/// Rows of adjacent elements become columns.
template <int Bytes> TRUEFOLD_DETAIL_VECTORISED int transpose_rows(const Copy c) {
  constexpr int block_rows = vector_bytes / Bytes;
  constexpr int block_columns = 16 / Bytes;
  const std::int64_t pitch = c.spacing * Bytes;
  const std::int64_t step = c.to_step * Bytes;
  const std::int64_t last = c.length - block_columns;
  // The next tile most likely follows this one.
  const std::int64_t ahead = c.rows * pitch + prefetch_distance / 2;
  int row = 0;
  for (; row + block_rows <= c.rows && last >= 0; row += block_rows) {
    const std::byte* const source = static_cast<const std::byte*>(c.from) + row * pitch;
    std::byte* const target = static_cast<std::byte*>(c.to) + std::int64_t{row} * Bytes;
    for (std::int64_t next = 0; next < c.length; next += block_columns) {
      // The last block may overlap the one before it.
      const std::int64_t column = std::min(next, last);
      prefetch(source, ahead + column * 32, block_columns * 32);
      transpose_block<Bytes>(source + column * Bytes, pitch, target + column * step, step);
    }
  }
  return row;
}

/// The same for short rows of bytes without gaps. Each column picks its own from every vector.
template <> TRUEFOLD_DETAIL_VECTORISED int transpose_rows<1>(const Copy c) {
  constexpr int block_rows = 16;
  constexpr int max_length = 9;
  if (c.spacing != c.length || c.length > max_length) {
    return 0;
  }
  const __m128i numbers = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  __m128i starts = _mm_setzero_si128();
  for (int i = 0; i < c.length; ++i) {
    starts = _mm_add_epi8(starts, numbers);
  }
  const int rows = c.rows / block_rows * block_rows;
  prefetch(c.from, std::int64_t{c.rows} * c.length, c.rows * c.length);
  for (int column = 0; column < c.length; ++column) {
    __m128i picks[max_length];
    for (int i = 0; i < c.length; ++i) {
      // A place outside this vector gets its top bit set, and so picks 0.
      const __m128i places =
          _mm_add_epi8(starts, _mm_set1_epi8(static_cast<char>(column - i * block_rows)));
      picks[i] = _mm_adds_epu8(places, _mm_set1_epi8(0x70));
    }
    const auto* from = static_cast<const __m128i*>(c.from);
    std::byte* const to = static_cast<std::byte*>(c.to) + column * c.to_step;
    for (int row = 0; row < rows; row += block_rows) {
      __m128i own = _mm_setzero_si128();
      for (int i = 0; i < c.length; ++i) {
        own = _mm_or_si128(own, _mm_shuffle_epi8(_mm_loadu_si128(from++), picks[i]));
      }
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to + row), own);
    }
  }
  return rows;
}

/// Adjacent elements, each of which fills a short row. The rows have no gaps between them.
template <int Bytes> TRUEFOLD_DETAIL_VECTORISED int spread_rows(const Copy c) {
  constexpr int block_rows = vector_bytes / Bytes;
  // For each length, the lanes that its vectors take.
  static constexpr auto lanes = [] {
    std::array<std::array<int, 8 * max_spread>, max_spread + 1> all{};
    for (int length = 1; length <= max_spread; ++length) {
      for (int lane = 0, each = Bytes / 4; lane < 8 * length; ++lane) {
        all[length][lane] = lane / each / length * each + lane % each;
      }
    }
    return all;
  }();
  auto* to = static_cast<__m256i*>(c.to);
  const auto* from = static_cast<const __m256i*>(c.from);
  const auto* const own = reinterpret_cast<const __m256i*>(lanes[c.length].data());
  for (int left = c.rows / block_rows; left > 0; --left, ++from) {
    prefetch(from, prefetch_distance / 2, 1);
    const __m256i elements = _mm256_loadu_si256(from);
    for (int i = 0; i < c.length; ++i) {
      _mm256_storeu_si256(to++, _mm256_permutevar8x32_epi32(elements, _mm256_loadu_si256(own + i)));
    }
  }
  return c.rows / block_rows * block_rows;
}
#else
template <int Bytes> int spread_rows(const Copy& /*c*/) { return 0; }
template <int Bytes> int transpose_rows(const Copy& /*c*/) { return 0; }
#endif

template <class Word> void copy_words(Copy c) {
  constexpr int bytes = sizeof(Word);
  int done = 0;
  if (!has_vector_unit()) {
    return copy_singly<bytes>(c);
  }
  if (c.to_step == 1 && c.step == 0) {
    if constexpr (bytes >= 4) {
      done = c.spacing == 1 && c.to_spacing == c.length && c.length <= max_spread
                 ? spread_rows<bytes>(c)
                 : 0;
    }
    done = done > 0 ? done : fill_rows<Word>(c);
  } else if (c.to_step == 1 && c.step == 1) {
    done = copy_rows<vector_bytes>(c, bytes);
  } else if constexpr (bytes != 2) {
    if (c.to_step == 1 && c.spacing == 1) {
      c = transposed(c);
      done = transpose_rows<bytes>(c);
    }
  }
  if (done < c.rows) {
    copy_singly<bytes>(c, done);
  }
}

} // namespace

void copy(Copy table, int element_bytes) {
  table = table.to_step != 1 && table.to_spacing == 1 ? transposed(table) : table;
  switch (element_bytes) {
  case 1:
    return copy_words<std::uint8_t>(table);
  case 2:
    return copy_words<std::uint16_t>(table);
  case 4:
    return copy_words<std::uint32_t>(table);
  case 8:
    return copy_words<std::uint64_t>(table);
  default:
    return copy_singly<0>(table, 0, element_bytes);
  }
}

} // namespace truefold::detail::kokkos
