// How a loop reads one operand: as it lies, or if it is a mask, widened a batch at a time.
#pragma once

#include <truefold/backends/kokkos/host/loops/loops.hpp>

#include <cstring>

namespace truefold::detail::kokkos {

/// Evenly spaced elements, read straight from memory. `Adjacent` tells the compiler that the step
/// is 1.
template <class T, int Size, bool Adjacent, int WordBytes = 0> struct RowBatch {
  static constexpr int size = Size;
  static constexpr int word_bytes = WordBytes;

  const T* data;
  std::int64_t step;
  std::int64_t first;

  TRUEFOLD_FUNCTION T operator[](int i) const { return element_at(data, Adjacent ? i : i * step); }
  TRUEFOLD_FUNCTION bool present(int /*i*/) const { return true; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return first + i; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }

  TRUEFOLD_FUNCTION const T* in_place() const
    requires Adjacent
  {
    return data;
  }
};

/// A few rows of up to band_slots columns.
template <class T, int Depth> struct Band {
  const T* data;
  std::int64_t step;

  TRUEFOLD_FUNCTION RowBatch<T, Depth, false> column(int slot) const { return {data + slot, step}; }
};

template <class T> struct Cursor {
  const T* next;

  TRUEFOLD_FUNCTION explicit Cursor(const Strided& array)
      : next(static_cast<const T*>(array.data)) {}

  TRUEFOLD_FUNCTION void advance(std::int64_t elements) { next += elements; }
  __attribute__((always_inline)) void ask(std::int64_t place, std::int64_t ahead, int count) const {
    prefetch(next + place, ahead, count * sizeof(T));
  }

  template <int Size, bool Adjacent, int WordBytes>
  TRUEFOLD_FUNCTION RowBatch<T, Size, Adjacent, WordBytes> batch(std::int64_t step,
                                                                 std::int64_t index) const {
    return {next, step, index};
  }
  /// The `count` slots from number `first` on.
  template <int Depth>
  TRUEFOLD_FUNCTION Band<T, Depth> band(const Strided& array, int first, int /*count*/) const {
    return {next + first * array.spacing, array.step};
  }
};

/// A mask of bytes or of Flags, which a reducer gets as Words. A vector unit chooses fastest by a
/// mask that is as wide as the values.
template <class Word> struct MaskOf {
  Word word;
};

template <class Word, int Size> struct MaskBatch {
  Word words[Size];
  TRUEFOLD_FUNCTION Word operator[](int i) const { return words[i]; }
};

template <class Word, int Depth> struct MaskBand {
  struct Column {
    const Word* top;
    TRUEFOLD_FUNCTION Word operator[](int i) const { return top[std::ptrdiff_t{i} * band_slots]; }
  };
  Word words[Depth * band_slots];

  TRUEFOLD_FUNCTION Column column(int slot) const { return {words + slot}; }
};

template <class Word> struct Cursor<MaskOf<Word>> {
  const std::int8_t* next;
  int bytes;

  TRUEFOLD_FUNCTION explicit Cursor(const Strided& array)
      : next(static_cast<const std::int8_t*>(array.data)), bytes(array.bytes) {}

  TRUEFOLD_FUNCTION void advance(std::int64_t elements) { next += elements * bytes; }
  __attribute__((always_inline)) void ask(std::int64_t place, std::int64_t ahead, int count) const {
    bytes == 1 ? prefetch(next + place, ahead, count)
               : prefetch(next + place * bytes, ahead, count * int{sizeof(Flag)});
  }

  template <int Size, bool Adjacent, int WordBytes>
  __attribute__((always_inline)) MaskBatch<Word, Size> batch(std::int64_t step,
                                                             std::int64_t /*index*/) const {
    MaskBatch<Word, Size> own;
    if constexpr (Adjacent && Size >= unit) {
      widen<Size>(0, own.words);
    } else {
      for (int i = 0; i < Size; ++i) {
        own.words[i] = word_at(i * step);
      }
    }
    return own;
  }
  template <int Depth>
  __attribute__((always_inline)) MaskBand<Word, Depth> band(const Strided& array, int first,
                                                            int count) const {
    MaskBand<Word, Depth> own;
    std::int64_t place = first * array.spacing;
    TRUEFOLD_DETAIL_LANES
    for (Word* to = own.words; to < own.words + Depth * band_slots;
         to += band_slots, place += array.step) {
      if (count == band_slots) {
        widen<band_slots>(place, to);
        continue;
      }
      int slot = 0;
      TRUEFOLD_DETAIL_LANES
      for (; slot + unit <= count; slot += unit) {
        widen<unit>(place + slot, to + slot);
      }
      TRUEFOLD_DETAIL_LANES
      for (; slot < count; ++slot) {
        to[slot] = word_at(place + slot);
      }
    }
    return own;
  }

private:
  static constexpr int unit = 8;

  TRUEFOLD_FUNCTION Word word_at(std::int64_t place) const {
    return bytes == 1 ? next[place] : narrowed(reinterpret_cast<const Flag*>(next)[place]);
  }
  TRUEFOLD_FUNCTION static Word narrowed(Flag flag) {
    return static_cast<Word>(sizeof(Word) < sizeof(Flag) ? Flag{flag != 0} : flag);
  }

  template <int Count>
  __attribute__((always_inline)) void widen(std::int64_t place, Word* __restrict to) const {
    if (bytes != 1) {
      const Flag* const flags = reinterpret_cast<const Flag*>(next) + place;
      TRUEFOLD_DETAIL_INDEPENDENT
      TRUEFOLD_DETAIL_LANES
      for (int i = 0; i < Count; ++i) {
        to[i] = narrowed(flags[i]);
      }
    } else if constexpr (sizeof(Word) < 4 || std::endian::native != std::endian::little) {
      std::copy_n(next + place, Count, to);
    } else {
      spread<Count>(next + place, to);
    }
  }

  /// Four lanes get the same four bytes, and each keeps one. That takes no shuffles, and no
  /// narrow stores for a wide load to wait on.
  template <int Count>
  TRUEFOLD_DETAIL_VECTORISED static void spread(const std::int8_t* from, Word* to) {
    using Vector [[gnu::vector_size(32)]] = std::int32_t;
    constexpr int top = ~0xffffff;
    for (int i = 0; i < Count; i += sizeof(Vector) / sizeof(Word)) {
      std::int32_t first = 0;
      std::memcpy(&first, from + i, sizeof(first));
      Vector words = Vector{} + first;
      if constexpr (sizeof(Word) == 8) {
        words &= Vector{0xff, 0, 0xff00, 0, 0xff0000, 0, top, 0};
      } else {
        std::int32_t second = 0;
        std::memcpy(&second, from + i + 4, sizeof(second));
        words = (words & Vector{0xff, 0xff00, 0xff0000, top}) |
                ((Vector{} + second) & Vector{0, 0, 0, 0, 0xff, 0xff00, 0xff0000, top});
      }
      std::memcpy(to + i, &words, sizeof(words));
    }
  }
};

} // namespace truefold::detail::kokkos
