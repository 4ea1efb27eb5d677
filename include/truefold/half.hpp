#pragma once

#include <truefold/detail/element.hpp>

namespace truefold {
namespace detail {

/// The nearest value of a 16-bit format, ties to even.
template <class Format> TRUEFOLD_FUNCTION std::uint16_t round_to_16_bits(double value) {
  using Double = FloatFormat<double>;
  constexpr int bias = Format::infinity >> (Format::fraction_bits + 1);
  const auto bits = from_bits<std::uint64_t>(value);
  const auto sign = static_cast<std::uint16_t>((bits >> 63U) << 15U);
  if ((bits & Double::magnitude_mask) > Double::infinity) {
    return sign | Format::quiet_nan;
  }
  const int exponent = static_cast<int>((bits & Double::magnitude_mask) >> 52U) - 1023 + bias;
  const int dropped = 52 - Format::fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > 53) {
    return sign;
  }
  const std::uint64_t significand = (bits & Double::fraction_mask) + Double::fraction_mask + 1;
  const std::uint64_t nudge = (1ULL << (dropped - 1)) - 1 + ((significand >> dropped) & 1U);
  // The significand's leading one, or a carry out of it, completes the exponent field.
  const auto below = static_cast<std::uint64_t>(exponent < 1 ? 0 : exponent - 1);
  const std::uint64_t rounded =
      (below << Format::fraction_bits) + ((significand + nudge) >> dropped);
  return sign | static_cast<std::uint16_t>(rounded < Format::infinity ? rounded : Format::infinity);
}

template <class Format> class Float16;
template <class Format> struct FloatFormat<Float16<Format>> : Format {};

template <class Format> class Float16 {
public:
  Float16() = default;
  TRUEFOLD_FUNCTION explicit Float16(double value) : bits_(round_to_16_bits<Format>(value)) {}
  TRUEFOLD_FUNCTION operator float() const { return to_native(*this); }

private:
  std::uint16_t bits_;
};

} // namespace detail

/// Storage for 16-bit floats on every backend. They are made from a double and convert to float.
using half = detail::Float16<detail::Binary16>;
using bfloat16 = detail::Float16<detail::BrainFloat16>;

} // namespace truefold
