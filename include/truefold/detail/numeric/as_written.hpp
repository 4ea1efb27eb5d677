// Single operations that a loose floating-point model may not merge with those around them. That
// model is the default of Intel's compiler, and the headers are compiled with the user's flags.
#pragma once

#include <truefold/detail/numeric/numbers.hpp>

namespace truefold::detail::as_written {

template <std::floating_point F> TRUEFOLD_FUNCTION F difference(F a, F b) {
#if defined(__clang__) && !defined(__NVCC__)
#pragma clang fp reassociate(off)
  return a - b;
#elif defined(__ASSOCIATIVE_MATH__) && __GNUC__ >= 12 && !defined(__NVCC__)
  return __builtin_assoc_barrier(__builtin_assoc_barrier(a) - __builtin_assoc_barrier(b));
#elif (defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)) && !defined(__CUDA_ARCH__)
  // Behind nvcc, a host compiler gets neither of those. A zero that it cannot see does as well, and
  // leaves it free to vectorise.
  using Bits = typename FloatFormat<F>::Bits;
  Bits zero = 0;
  asm("" : "+r"(zero));
  const auto hidden = [zero](F value) { return from_bits<F>(from_bits<Bits>(value) ^ zero); };
  return hidden(hidden(a) - hidden(b));
#else
  return a - b;
#endif
}

TRUEFOLD_FUNCTION Cartesian<double> difference(Cartesian<double> a, Cartesian<double> b) {
  return {difference(a.re, b.re), difference(a.im, b.im)};
}

/// With a reciprocal, the mean of 49 ones would be less than 1.
TRUEFOLD_FUNCTION double quotient(double a, double b) {
#if defined(__INTEL_LLVM_COMPILER) && __clang_major__ >= 18
#pragma clang fp reciprocal(off)
#endif
  return a / b;
}

TRUEFOLD_FUNCTION Cartesian<double> quotient(Cartesian<double> a, double b) {
  return {quotient(a.re, b), quotient(a.im, b)};
}

} // namespace truefold::detail::as_written
