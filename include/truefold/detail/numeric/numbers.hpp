// The types in which the operators calculate, for real and complex elements alike.
#pragma once

#include <truefold/detail/numeric/element.hpp>

#include <cmath>

namespace truefold::detail {

/// Stands in for Kokkos::complex, whose arithmetic a kernel cannot call if Kokkos is host-only.
template <class Part> struct Cartesian {
  using value_type = Part;
  Part re;
  Part im;

  TRUEFOLD_FUNCTION Cartesian operator+(Cartesian z) const { return {re + z.re, im + z.im}; }
  TRUEFOLD_FUNCTION Cartesian operator-(Cartesian z) const { return {re - z.re, im - z.im}; }
  TRUEFOLD_FUNCTION Cartesian operator*(Cartesian z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  TRUEFOLD_FUNCTION Cartesian operator*(Part x) const { return {re * x, im * x}; }
  TRUEFOLD_FUNCTION Cartesian operator/(Part x) const { return {re / x, im / x}; }
};

template <class T>
concept InCartesian = std::is_same_v<T, Cartesian<float>> || std::is_same_v<T, Cartesian<double>>;

template <Complex T> TRUEFOLD_FUNCTION auto to_native(const T& value) {
  return from_bits<Cartesian<typename T::value_type>>(value);
}

template <Numeric T> using Native = decltype(detail::to_native(std::declval<const T&>()));
/// What long sums are kept in.
template <Numeric T> using Precise = std::conditional_t<Complex<T>, Cartesian<double>, double>;

template <class T>
struct ScalarOf : std::conditional<Integer<T> || sizeof(T) == 8, double, float> {};
template <Complex T> struct ScalarOf<T> : std::type_identity<typename T::value_type> {};
/// The result of a norm or a variance of T.
template <Numeric T> using Scalar = typename ScalarOf<T>::type;
/// The result of a mean of T.
template <Numeric T> using Average = std::conditional_t<Complex<T>, T, Scalar<T>>;
/// The result of a sum or a product of T.
template <Numeric T>
using Total = std::conditional_t<!Integer<T>, Average<T>,
                                 std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>,
                                                    std::int64_t, std::uint64_t>>;

/// A static_cast that also knows 16-bit floats and both forms of complex numbers.
template <class To, class From> TRUEFOLD_FUNCTION To convert(const From& value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (Complex<To>) {
    return from_bits<To>(convert<Native<To>>(value));
  } else if constexpr (Complex<From>) {
    return convert<To>(to_native(value));
  } else if constexpr (InCartesian<From>) {
    using Part = typename To::value_type;
    return {static_cast<Part>(value.re), static_cast<Part>(value.im)};
  } else if constexpr (InCartesian<To>) {
    return {convert<typename To::value_type>(value), 0};
  } else {
    return static_cast<To>(to_native(value)); // NOLINT(bugprone-signed-char-misuse)
  }
}

template <Complex T> TRUEFOLD_FUNCTION T quiet_nan() {
  const auto part = quiet_nan<Scalar<T>>();
  return from_bits<T>(Native<T>{part, part});
}

template <Numeric T> TRUEFOLD_FUNCTION bool is_nan([[maybe_unused]] const T& value) {
  if constexpr (Complex<T>) {
    return is_nan(to_native(value).re) || is_nan(to_native(value).im);
  } else if constexpr (Floating<T>) {
    return magnitude_bits(value) > FloatFormat<T>::infinity;
  } else {
    return false;
  }
}

template <class T> TRUEFOLD_FUNCTION bool is_finite([[maybe_unused]] const T& value) {
  if constexpr (Complex<T>) {
    return is_finite(to_native(value));
  } else if constexpr (InCartesian<T>) {
    return is_finite(value.re) && is_finite(value.im);
  } else if constexpr (Floating<T>) {
    return magnitude_bits(value) < FloatFormat<T>::infinity;
  } else {
    return true;
  }
}

template <Numeric T> TRUEFOLD_FUNCTION bool is_zero(const T& value) {
  if constexpr (Complex<T>) {
    return is_zero(to_native(value).re) && is_zero(to_native(value).im);
  } else if constexpr (Floating<T>) {
    return magnitude_bits(value) == 0;
  } else {
    return value == 0;
  }
}

/// `&&` and `?:` in forms that a compiler makes no branch of.
TRUEFOLD_FUNCTION bool both(bool a, bool b) { return (int{a} & int{b}) != 0; }
template <Floating T> TRUEFOLD_FUNCTION T choose(bool first, T a, T b) {
  using Bits = typename FloatFormat<T>::Bits;
  const Bits mask = Bits{0} - Bits{first};
  return from_bits<T>((from_bits<Bits>(a) & mask) | (from_bits<Bits>(b) & ~mask));
}

/// The scalar product of two numbers, taken as vectors.
TRUEFOLD_FUNCTION double dot(double a, double b) { return a * b; }
TRUEFOLD_FUNCTION double dot(Cartesian<double> a, Cartesian<double> b) {
  return a.re * b.re + a.im * b.im;
}

template <Numeric T> TRUEFOLD_FUNCTION Scalar<T> magnitude(const T& value) {
  if constexpr (Real<T>) {
    return from_bits<Scalar<T>>(magnitude_bits(convert<Scalar<T>>(value)));
  } else if constexpr (const auto z = convert<Precise<T>>(value); sizeof(T) < sizeof(z)) {
    return static_cast<float>(std::sqrt(dot(z, z)));
  } else {
    return is_nan(value) ? quiet_nan<double>() : std::hypot(z.re, z.im);
  }
}

} // namespace truefold::detail
