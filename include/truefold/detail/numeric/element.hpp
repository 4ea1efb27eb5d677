// What the operators need to know of each element type.
#pragma once

#include <truefold/detail/arch/ptx.hpp>
#include <truefold/macros.hpp>

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

// CUDA's types, named here so that callers who use them need no conversion.
struct __half;        // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16; // NOLINT(bugprone-reserved-identifier)

namespace Kokkos {
template <class> class complex;
}

namespace truefold::detail {

/// Under HIP, std::memcpy is the host's alone.
template <class To, class From>
TRUEFOLD_FUNCTION void copy_bits(To* to, const From* from, std::size_t bytes) {
#ifdef __CUDACC__
  std::memcpy(static_cast<void*>(to), static_cast<const void*>(from), bytes);
#else
  // With the types, Clang keeps the alignment, and so the width of a load.
  __builtin_memcpy(static_cast<void*>(to), from, bytes);
#endif
}

template <class To, class From> TRUEFOLD_FUNCTION To from_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  copy_bits(&to, &from, sizeof(To));
  return to;
}

/// An IEEE 754 binary format. NaN, infinity and signed zero are handled through these bits, which
/// no compiler flag can reinterpret.
template <class Unsigned, int FractionBits> struct BinaryFormat {
  using Bits = Unsigned;
  static constexpr int fraction_bits = FractionBits;
  static constexpr Bits magnitude_mask = static_cast<Bits>(~Bits{0}) >> 1;
  static constexpr Bits fraction_mask = (Bits{1} << FractionBits) - 1;
  static constexpr Bits infinity = magnitude_mask - fraction_mask;
  static constexpr Bits quiet_nan = infinity | (Bits{1} << (FractionBits - 1));
  static constexpr Bits sign = magnitude_mask + 1;
  /// The exponent field of infinity and NaN, and that of 1.
  static constexpr int top_field = static_cast<int>(infinity >> FractionBits);
  static constexpr int bias = top_field / 2;
};
using Binary16 = BinaryFormat<std::uint16_t, 10>;
using BrainFloat16 = BinaryFormat<std::uint16_t, 7>;

template <class T> struct FloatFormat {};
template <> struct FloatFormat<float> : BinaryFormat<std::uint32_t, 23> {};
template <> struct FloatFormat<double> : BinaryFormat<std::uint64_t, 52> {};
template <> struct FloatFormat<__half> : Binary16 {};
template <> struct FloatFormat<__nv_bfloat16> : BrainFloat16 {};

template <class T>
concept Floating = requires { typename FloatFormat<T>::Bits; };
template <class T>
concept Integer = std::is_integral_v<T> && sizeof(T) <= sizeof(std::int64_t);
template <class T>
concept Real = Floating<T> || Integer<T>;
template <class T>
concept Complex =
    std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, Kokkos::complex<double>>;
template <class T>
concept Numeric = Real<T> || Complex<T>;

/// Whether every value of `From` is a value of `To`.
template <Integer To, Integer From>
inline constexpr bool holds_integers =
    std::numeric_limits<To>::digits >= std::numeric_limits<From>::digits &&
    (std::is_signed_v<To> || !std::is_signed_v<From>);

template <Floating T> TRUEFOLD_FUNCTION T quiet_nan() {
  const auto bits = FloatFormat<T>::quiet_nan;
  return from_bits<T>(bits);
}

/// These order as the magnitudes do, with every NaN above infinity.
template <Floating T> TRUEFOLD_FUNCTION auto magnitude_bits(const T& value) {
  using Bits = typename FloatFormat<T>::Bits;
  return static_cast<Bits>(from_bits<Bits>(value) & FloatFormat<T>::magnitude_mask);
}

/// The bits of the value nearest to `significand * 2^(exponent - 62)`, ties to even. Bit 62 is the
/// significand's leading one.
template <class Format>
TRUEFOLD_FUNCTION typename Format::Bits nearest_bits(std::uint64_t significand, int exponent) {
  const int field = exponent + Format::bias;
  const int dropped = 62 - Format::fraction_bits + (field < 1 ? 1 - field : 0);
  if (field >= Format::top_field) {
    return Format::infinity;
  }
  if (dropped > 63) {
    return 0;
  }
  const std::uint64_t nudge = (1ULL << (dropped - 1)) - 1 + ((significand >> dropped) & 1U);
  // The significand's leading one, or a carry out of it, completes the exponent field.
  const auto below = static_cast<std::uint64_t>(field < 1 ? 0 : field - 1);
  return static_cast<typename Format::Bits>((below << Format::fraction_bits) +
                                            ((significand + nudge) >> dropped));
}

/// Unlike a cast, this keeps a subnormal whatever the compiler's flags and the CPU's mode.
TRUEFOLD_FUNCTION double float_to_double(float value) {
#ifdef __CUDA_ARCH__
  return ptx::to_double(value);
#else
  const std::uint32_t magnitude = magnitude_bits(value);
  const std::uint64_t subnormal =
      from_bits<std::uint64_t>(static_cast<double>(static_cast<int>(magnitude)) * 0x1p-149) |
      std::uint64_t{from_bits<std::uint32_t>(value) ^ magnitude} << 32U;
  return from_bits<double>(magnitude <= FloatFormat<float>::fraction_mask
                               ? subnormal
                               : from_bits<std::uint64_t>(static_cast<double>(value)));
#endif
}

TRUEFOLD_FUNCTION float binary16_to_float(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
  return ptx::binary16_to_float(bits);
#else
  // No operand or result below is a subnormal float, so a CPU that flushes those gets this right.
  constexpr std::uint32_t rebias = (127U - 15U) << 23U;
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t normal = (magnitude << 13U) + (magnitude >= 0x7c00U ? 2 * rebias : rebias);
  const auto subnormal =
      from_bits<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  return from_bits<float>(((bits & 0x8000U) << 16U) | (magnitude < 0x400U ? subnormal : normal));
#endif
}

/// The same value, in a type that has arithmetic everywhere: 16-bit floats become float.
template <Real T> TRUEFOLD_FUNCTION auto to_native(const T& value) {
  if constexpr (Integer<T> || sizeof(T) > 2) {
    return value;
  } else if constexpr (FloatFormat<T>::fraction_bits == Binary16::fraction_bits) {
    return binary16_to_float(from_bits<std::uint16_t>(value));
  } else {
    return from_bits<float>(std::uint32_t{from_bits<std::uint16_t>(value)} << 16U);
  }
}

} // namespace truefold::detail
