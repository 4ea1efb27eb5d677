// A float, a double or a product of two, as a whole number of the least unit that its format has.
// Only integer operations touch it, so no compiler flag and no mode of the CPU can change a bit.
#pragma once

#include <truefold/detail/arch/intrinsics.hpp>
#include <truefold/detail/numeric/element.hpp>

namespace truefold::detail {

/// Terms that are products of `Factors` numbers, which is 1 or 2.
template <class Float, int Factors> struct TermFormat {
  using Number = Float;
  using Binary = FloatFormat<Number>;
  static constexpr int factors = Factors;
  static constexpr int precision = Factors * (Binary::fraction_bits + 1);
  /// Half of the least subnormal, for each factor. So an exponent field is itself a bit position.
  static constexpr int unit_exponent = -Factors * (Binary::bias + Binary::fraction_bits);
  /// The 32-bit words that one term can touch, and those of a sum of 2^64 terms.
  static constexpr int term_words = (precision + 62) / 32;
  static constexpr int words = (Factors * Binary::top_field + precision + 64) / 32 + 1;
};

template <class Format> struct Summand {
  typename Format::Number factors[Format::factors];
};

/// Both sums of a weighted mean as one number, so that whatever adds or merges sums serves it too.
/// The weights' digits lie above those of the products, which never carry so far.
template <class Float> struct QuotientFormat : TermFormat<Float, 2> {
  using Dividend = TermFormat<Float, 2>;
  using Divisor = TermFormat<Float, 1>;
  /// A GPU reads digits in groups, which reach a little beyond the last.
  static constexpr int words = Dividend::words + Divisor::words + 3;
};
template <class Format> inline constexpr bool is_quotient = false;
template <class Float> inline constexpr bool is_quotient<QuotientFormat<Float>> = true;

template <class Float> struct Summand<QuotientFormat<Float>> {
  Float factors[2];
  /// Then the second factor is 1.
  bool is_weight = false;
};

/// What a sum must know of its terms besides their finite values.
enum Marks : std::uint8_t {
  /// A NaN counts as both infinities.
  plus_infinity = 1,
  minus_infinity = 2,
  /// Without such a term, a sum of zero is -0.
  plus_sign = 4,
};

/// Its magnitude is `words * 2^(32 * first)` units, least word first. That fits a sum even if the
/// term is not finite, but then means nothing.
template <class Format> struct Term {
  std::uint32_t words[Format::term_words];
  unsigned first;
  /// 1 if it is negative, or else 0.
  unsigned sign;
  bool finite;
};

template <class Format> TRUEFOLD_FUNCTION Term<Format> term_of(const Summand<Format>& summand) {
  using Binary = typename Format::Binary;
  using Bits = typename Binary::Bits;
  constexpr unsigned top_shift = 8 * sizeof(Bits) - 32;
  std::uint64_t significands[Format::factors];
  unsigned position = 0;
  Term<Format> term{.sign = 0, .finite = true};
  TRUEFOLD_DETAIL_UNROLL
  for (int i = 0; i < Format::factors; ++i) {
    const auto bits = from_bits<Bits>(summand.factors[i]);
    const auto top = static_cast<std::uint32_t>(bits >> top_shift);
    const unsigned field = top >> (Binary::fraction_bits - top_shift) & Binary::top_field;
    significands[i] = (bits & Binary::fraction_mask) | (field > 0 ? Binary::fraction_mask + 1 : 0);
    position += field > 0 ? field : 1;
    term.sign ^= top >> 31U;
    term.finite &= field != Binary::top_field;
  }

  std::uint64_t low = significands[0];
  std::uint64_t high = 0;
  if constexpr (Format::factors == 2) {
    high = Format::precision > 64 ? multiply_high(low, significands[1]) : 0;
    low *= significands[1];
  }
  const std::uint64_t halves[] = {low, low >> 32U, high, high >> 32U, 0};
  TRUEFOLD_DETAIL_UNROLL
  for (int i = 0; i < Format::term_words; ++i) {
    term.words[i] = shift_in(static_cast<std::uint32_t>(halves[i]),
                             i > 0 ? static_cast<std::uint32_t>(halves[i - 1]) : 0, position);
  }
  term.first = position / 32;
  return term;
}

template <class Float>
TRUEFOLD_FUNCTION Term<QuotientFormat<Float>>
term_of(const Summand<QuotientFormat<Float>>& summand) {
  using Format = QuotientFormat<Float>;
  const auto placed = [&]<class Own>(const Term<Own>& own, unsigned offset) {
    Term<Format> term{{}, own.first + offset, own.sign, own.finite};
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Own::term_words; ++i) {
      term.words[i] = own.words[i];
    }
    return term;
  };
  const auto [x, y] = summand.factors;
  return summand.is_weight
             ? placed(term_of(Summand<typename Format::Divisor>{{x}}), Format::Dividend::words)
             : placed(term_of(Summand<typename Format::Dividend>{{x, y}}), 0);
}

/// The marks of a summand that is not finite.
template <class Format>
TRUEFOLD_FUNCTION unsigned infinities_of(const Summand<Format>& summand, unsigned sign) {
  bool is_nan = false;
  TRUEFOLD_DETAIL_UNROLL
  for (const auto factor : summand.factors) {
    // Beside an infinite factor, a zero makes a NaN.
    is_nan |= magnitude_bits(factor) > Format::Binary::infinity || magnitude_bits(factor) == 0;
  }
  return is_nan ? plus_infinity | minus_infinity : (sign != 0 ? minus_infinity : plus_infinity);
}

} // namespace truefold::detail
