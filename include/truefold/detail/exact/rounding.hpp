// The one rounding of an exact sum, or of its quotient by a count.
//
// It reads `Digits`: signed digits in base 2^32, each less than that in magnitude. So the digits
// below any place add up to less than one unit of it, with the sign of the first that is not zero.
//
//   digits[i]        digit number i, counted from the least
//   digits.below(i)  the next lower number whose digit is not zero, or -1
#pragma once

#include <truefold/detail/exact/quotient.hpp>

namespace truefold::detail {

/// The upper end of a magnitude, greatest word first.
template <int Count> struct LeadingWords {
  std::uint32_t words[Count];
  /// The number of the digit that the last word stands for.
  int last;
  bool negative;
  /// Whether the magnitude is greater than these words say.
  bool inexact;

  /// The digits' sum must not be zero, and `index` is its first digit that is not.
  template <class Digits> TRUEFOLD_FUNCTION LeadingWords(const Digits& digits, int index) {
    const auto digit = [&](int number) { return number >= 0 ? digits[number] : 0; };
    // The lower digits could cancel a head of 1 all the way down.
    std::int64_t head = digits[index];
    while (head == 1 || head == -1) {
      head = head * (std::int64_t{1} << 32) + digit(--index);
    }
    negative = head < 0;
    last = index - (Count - 2);

    const std::int64_t rest = last > 0 ? digit(digits.below(last)) : 0;
    inexact = rest != 0;
    std::int64_t carry = inexact && (rest < 0) != negative ? -1 : 0;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = Count - 1; i > 0; --i) {
      const std::int64_t own = i == 1 ? head : digit(index + 1 - i);
      carry += negative ? -own : own;
      words[i] = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    words[0] = static_cast<std::uint32_t>(carry);
  }

  TRUEFOLD_FUNCTION void divide(std::uint64_t divisor) {
    std::uint64_t remainder = 0;
    TRUEFOLD_DETAIL_UNROLL
    for (std::uint32_t& word : words) {
      if (divisor >> 32U == 0) {
        remainder = remainder << 32U | word;
        word = static_cast<std::uint32_t>(remainder / divisor);
        remainder -= word * divisor;
        continue;
      }
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (int bit = 0; bit < 32; ++bit) {
        remainder = remainder << 1U | word >> 31U;
        word = word << 1U | (remainder >= divisor ? 1U : 0U);
        remainder -= remainder >= divisor ? divisor : 0;
      }
    }
    inexact |= remainder != 0;
  }

  /// The words must come to 2^64 or more. A digit of number 0 is worth `2^unit_exponent`.
  template <class Binary> TRUEFOLD_FUNCTION typename Binary::Bits nearest(int unit_exponent) {
    int exponent = unit_exponent + 32 * (last + Count - 1);
    for (; words[0] == 0; exponent -= 32) {
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Count; ++i) {
        words[i] = i + 1 < Count ? words[i + 1] : 0;
      }
    }
    const int top_bit = highest_set_bit(words[0]);
    const unsigned shift = 31 - top_bit;
    const std::uint64_t top = std::uint64_t{shift_in(words[0], words[1], shift)} << 32U |
                              shift_in(words[1], words[2], shift);
    std::uint32_t lost = words[2] << shift | static_cast<std::uint32_t>(top & 1U);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 3; i < Count; ++i) {
      lost |= words[i];
    }
    const auto bits =
        nearest_bits<Binary>(top >> 1U | (inexact || lost != 0 ? 1U : 0U), exponent + top_bit);
    return negative ? bits | Binary::sign : bits;
  }
};

template <class Binary, bool Mean, class Format, class Digits>
TRUEFOLD_FUNCTION typename Binary::Bits rounded_bits(const Digits& digits, unsigned marks,
                                                     std::int64_t count) {
  const unsigned infinities = marks & (plus_infinity | minus_infinity);
  if (infinities == (plus_infinity | minus_infinity) || (Mean && count <= 0)) {
    return Binary::quiet_nan;
  }
  if (infinities != 0) {
    return Binary::infinity | (infinities == minus_infinity ? Binary::sign : 0);
  }
  const int index = digits.below(Format::words);
  if (index < 0) {
    return count > 0 && (marks & plus_sign) == 0 ? Binary::sign : 0;
  }
  // A count has up to two words.
  LeadingWords<Mean ? 6 : 4> leading(digits, index);
  if constexpr (Mean) {
    leading.divide(count);
  }
  return leading.template nearest<Binary>(Format::unit_exponent);
}

/// The sum of `count` elements with these Marks, or their mean.
template <class Result, bool Mean, class Format, class Digits>
TRUEFOLD_FUNCTION Result round_sum(const Digits& digits, unsigned marks,
                                   [[maybe_unused]] std::int64_t count) {
  typename FloatFormat<Result>::Bits bits = 0;
  if constexpr (is_quotient<Format>) {
    bits = quotient_bits<FloatFormat<Result>, Format>(digits, marks);
  } else {
    bits = rounded_bits<FloatFormat<Result>, Mean, Format>(digits, marks, count);
  }
#ifndef TRUEFOLD_DETAIL_ON_DEVICE
  // With -ffast-math, a compiler that sees a -0, an infinity or a NaN may put another number there.
  asm("" : "+r"(bits));
#endif
  return from_bits<Result>(bits);
}

} // namespace truefold::detail
