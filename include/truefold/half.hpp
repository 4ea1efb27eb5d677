#pragma once

#include <truefold/detail/numeric/element.hpp>

namespace truefold {
namespace detail {

/// The nearest value of a 16-bit format, ties to even.
template <class Format> TRUEFOLD_FUNCTION std::uint16_t round_to_16_bits(double value) {
  using Double = FloatFormat<double>;
  const std::uint64_t bits = magnitude_bits(value);
  const std::uint16_t sign = bits != from_bits<std::uint64_t>(value) ? Format::sign : 0;
  if (bits > Double::infinity) {
    return sign | Format::quiet_nan;
  }
  const std::uint64_t significand = (bits & Double::fraction_mask) + Double::fraction_mask + 1;
  return sign |
         nearest_bits<Format>(significand << 10U, static_cast<int>(bits >> 52U) - Double::bias);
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
