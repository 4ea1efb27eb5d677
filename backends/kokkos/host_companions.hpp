// The other arrays of an expression, beside a sweep on a CPU. Whatever their strides, a few rows of
// each are first copied side by side, so that one vectorised loop serves them all.
#pragma once

#include <truefold/detail/input.hpp>
#include <truefold/detail/vector_unit.hpp>

#include <algorithm>

namespace truefold::detail::portable {

/// `count` slots of a sweep, from number `slot` on. Slot s belongs to output `output + s % width`,
/// and takes every `abreast`-th element from number `index + s / width` on.
struct SlotRange {
  std::int64_t output;
  std::int64_t index;
  int width;
  int abreast;
  int slot;
  int count;
  /// How many elements further to prefetch.
  std::int64_t ahead;
};

template <class T, int Depth, int Slots> class CompanionBlock {
public:
  struct Column {
    const T* top;

    TRUEFOLD_FUNCTION T operator[](int i) const { return element_at(top, i * Slots); }
  };

  TRUEFOLD_DETAIL_VECTORISED __attribute__((noinline)) CompanionBlock(const Input<T>& input,
                                                                      const SlotRange& range) {
    const bool is_even =
        input.kept.is_even_between(range.output, range.output + range.width - 1) &&
        (range.abreast == 1 || (input.reduced.is_linear() &&
                                input.reduced.stride() == range.width * input.kept.stride()));
    if (is_even) {
      copy_rows(input, range);
    } else {
      copy_columns(input, range);
    }
  }

  /// Counted from the range's first slot.
  TRUEFOLD_FUNCTION Column column(int number) const { return {values_ + number}; }

private:
  __attribute__((always_inline)) void copy_rows(const Input<T>& input, const SlotRange& range) {
    const std::int64_t stride = input.kept.stride();
    const Address<T> top = input.data + (input.kept(range.output) + range.slot * stride);
    std::int64_t offsets[Depth];
    input.reduced.offsets(range.index, range.abreast, offsets);
    for (int i = 0; i < Depth; ++i) {
      const Address<T> row = top + offsets[i];
      T* const copy = values_ + std::int64_t{i} * Slots;
      if constexpr (Stored<T>) {
        if (stride == 1 && range.count == Slots) {
          prefetch(row, range.ahead * std::int64_t{sizeof(T)}, Slots * sizeof(T));
          std::copy_n(row, Slots, copy);
          continue;
        }
      }
      for (int number = 0, count = range.count; number < count; ++number) {
        copy[number] = row[number * stride];
      }
    }
  }

  __attribute__((always_inline)) void copy_columns(const Input<T>& input, const SlotRange& range) {
    std::int64_t offsets[Depth];
    int lane = range.slot / range.width;
    for (int number = 0, column = range.slot % range.width; number < range.count; column = 0) {
      input.reduced.offsets(range.index + lane++, range.abreast, offsets);
      for (; column < range.width && number < range.count; ++column, ++number) {
        const Address<T> top = input.data + input.kept(range.output + column);
        for (int i = 0; i < Depth; ++i) {
          values_[i * Slots + number] = top[offsets[i]];
        }
      }
    }
  }

  alignas(cache_line_bytes) T values_[Depth * Slots];
};

} // namespace truefold::detail::portable
