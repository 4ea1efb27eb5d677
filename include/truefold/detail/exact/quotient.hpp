// The one rounding of a quotient of two exact sums, by long division. rounding.hpp describes the
// digits that it reads.
#pragma once

#include <truefold/detail/exact/terms.hpp>

namespace truefold::detail {

/// A magnitude, least word first. It reads as zeros outside `[first, end)`.
template <int Size> struct WideMagnitude {
  std::uint32_t words[Size];
  int first = 0;
  int end = 0;
  bool negative = false;

  /// Of the `count` digits from number `from` on, which go to the words from `place` on.
  template <class Digits>
  TRUEFOLD_FUNCTION WideMagnitude(const Digits& digits, int from, int count, int place) {
    const int top = digits.below(from + count) - from;
    negative = top >= 0 && digits[from + top] < 0;
    std::int64_t carry = 0;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int i = 0; i <= top; ++i, carry >>= 32) {
      carry += negative ? -digits[from + i] : digits[from + i];
      words[place + i] = static_cast<std::uint32_t>(carry);
      if (words[place + i] != 0) {
        first = end == 0 ? place + i : first;
        end = place + i + 1;
      }
    }
  }

  TRUEFOLD_FUNCTION bool is_zero() const { return end == 0; }
  TRUEFOLD_FUNCTION std::uint32_t operator[](int i) const {
    return i >= first && i < end ? words[i] : 0;
  }
};

/// The digits hold the two sums of a QuotientFormat.
template <class Binary, class Format, class Digits>
TRUEFOLD_DETAIL_LONG_FUNCTION typename Binary::Bits quotient_bits(const Digits& digits,
                                                                  unsigned marks) {
  constexpr int dividend_words = Format::Dividend::words;
  constexpr int divisor_words = Format::Divisor::words;
  const WideMagnitude<divisor_words> divisor(digits, dividend_words, divisor_words, 0);
  const unsigned infinities = marks & (plus_infinity | minus_infinity);
  if (infinities == (plus_infinity | minus_infinity) || divisor.is_zero()) {
    return Binary::quiet_nan;
  }
  if (infinities != 0) {
    return Binary::infinity |
           ((infinities == minus_infinity) != divisor.negative ? Binary::sign : 0);
  }
  // It has room for the divisor to start two words above it and to end far below it.
  WideMagnitude<dividend_words + divisor_words + 2> rest(digits, 0, dividend_words, divisor_words);
  if (rest.is_zero()) {
    return 0;
  }
  const int shift = rest.end + 1 - divisor.end;
  const int low = rest.first < divisor.first + shift ? rest.first : divisor.first + shift;
  const int top = rest.end + 1;
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (int i = low; i <= top; ++i) {
    rest.words[i] = rest[i];
  }

  // Each step finds one bit, and doubles what is left. That stays under twice the divisor.
  constexpr unsigned wanted_bits = Binary::fraction_bits + 2;
  std::uint64_t quotient = 0;
  std::uint32_t left = 0;
  int exponent = Format::Dividend::unit_exponent - Format::Divisor::unit_exponent +
                 32 * (shift - divisor_words) + int{wanted_bits};
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (; quotient >> (wanted_bits - 1) == 0; --exponent) {
    int unlike = top;
    while (unlike > low && rest.words[unlike] == divisor[unlike - shift]) {
      --unlike;
    }
    const bool fits = rest.words[unlike] >= divisor[unlike - shift];
    quotient = 2 * quotient + (fits ? 1 : 0);
    left = 0;
    std::int64_t carry = 0;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int i = low; i <= top; ++i, carry >>= 32) {
      carry += 2 * (std::int64_t{rest.words[i]} - (fits ? divisor[i - shift] : 0));
      rest.words[i] = static_cast<std::uint32_t>(carry);
      left |= rest.words[i];
    }
  }
  const auto bits =
      nearest_bits<Binary>(quotient << (63 - wanted_bits) | (left != 0 ? 1U : 0U), exponent);
  return rest.negative != divisor.negative ? bits | Binary::sign : bits;
}

} // namespace truefold::detail
