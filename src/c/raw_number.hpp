// A result whose type is known only at run time, and an output of such results.
#pragma once

#include <truefold/detail/lowering.hpp>

namespace truefold::detail {

/// A number's bits, as an unsigned integer of its size, widened.
struct RawNumber {
  std::uint64_t bits;
};

template <class T> TRUEFOLD_FUNCTION RawNumber raw_number(T value) {
  if constexpr (Floating<T>) {
    return RawNumber{from_bits<typename FloatFormat<T>::Bits>(value)};
  } else {
    return RawNumber{static_cast<std::uint64_t>(value)};
  }
}

struct RawTarget {
  void* address;
  int bytes;
};

template <class Word> TRUEFOLD_FUNCTION void put_word(void* address, RawNumber number) {
  const auto word = static_cast<Word>(number.bits);
  std::memcpy(__builtin_assume_aligned(address, sizeof(Word)), &word, sizeof(Word));
}

TRUEFOLD_FUNCTION void put(RawTarget target, RawNumber number) {
  if (target.bytes == 8) {
    put_word<std::uint64_t>(target.address, number);
  } else if (target.bytes == 4) {
    put_word<std::uint32_t>(target.address, number);
  } else if (target.bytes == 2) {
    put_word<std::uint16_t>(target.address, number);
  } else {
    put_word<std::uint8_t>(target.address, number);
  }
}

template <> struct Results<RawNumber> {
  RawNumber* data;
  IndexMap kept;
  int bytes = sizeof(RawNumber);

  TRUEFOLD_FUNCTION RawTarget target(std::int64_t output) const {
    return {reinterpret_cast<char*>(data) + kept(output) * bytes, bytes};
  }
  template <int Count>
  TRUEFOLD_FUNCTION void targets(std::int64_t first, int step, RawTarget (&result)[Count]) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      result[i] = target(first + std::int64_t{i} * step);
    }
  }
};

/// Its elements, and the unit of its strides, have `bytes` bytes.
template <class Exec> struct RawOutput : PlainArrayOn<Exec, RawNumber> {
  int bytes;
};

template <class Exec> Argument lower(const RawOutput<Exec>& out) {
  return {out.data(), out.bytes, layout_of(out)};
}

template <class Exec>
Results<RawNumber> results_of(const RawOutput<Exec>& out, const Traversal& traversal) {
  const Dims dims = traversal.output(layout_of(out));
  auto* const first = reinterpret_cast<char*>(out.data()) + dims.start * out.bytes;
  return {reinterpret_cast<RawNumber*>(first), IndexMap(dims), out.bytes};
}

} // namespace truefold::detail
