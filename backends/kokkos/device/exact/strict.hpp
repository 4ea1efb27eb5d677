// Arithmetic that no floating-point model changes. A device's code is compiled with the user's
// flags, and Intel's compiler reorders sums by default. So the compiler is not shown where an
// operand came from, and has only single operations to work with.
#pragma once

#include <truefold/detail/numeric/element.hpp>

#include <cmath>

namespace truefold::detail::kokkos {

struct Strict {
  /// For SYCL, which has no assembly. A kernel's compiler cannot know that it is.
  std::uint32_t zero = 0;

  /// Every operand must have passed through this, or be the result of an operation here.
  TRUEFOLD_FUNCTION double hidden(double value) const {
#if defined(__CUDA_ARCH__)
    asm("" : "+d"(value));
    return value;
#elif defined(__HIP_DEVICE_COMPILE__)
    asm("" : "+v"(value));
    return value;
#elif defined(__SYCL_DEVICE_ONLY__)
    return from_bits<double>(from_bits<std::uint64_t>(value) ^ zero);
#else
    auto bits = from_bits<std::uint64_t>(value);
    asm("" : "+r"(bits));
    return from_bits<double>(bits);
#endif
  }

#ifdef __CUDA_ARCH__
  // NVIDIA's assembler would fuse any others.
  TRUEFOLD_FUNCTION double add(double a, double b) const { return hidden(__dadd_rn(a, b)); }
  TRUEFOLD_FUNCTION double multiply(double a, double b) const { return hidden(__dmul_rn(a, b)); }
#else
  TRUEFOLD_FUNCTION double add(double a, double b) const { return hidden(a + b); }
  TRUEFOLD_FUNCTION double multiply(double a, double b) const { return hidden(a * b); }
#endif
  TRUEFOLD_FUNCTION double fma(double a, double b, double c) const {
#if defined(__clang__) && !defined(__NVCC__)
    // Otherwise clang rounds twice for a processor that lacks the instruction.
#pragma clang fp reassociate(off)
#endif
    return hidden(std::fma(a, b, c));
  }

  /// A loose division is off by a few units, which one of Newton's steps mends.
  TRUEFOLD_FUNCTION double divide(double a, double b) const {
    const double rough = hidden(a / b);
    return add(rough, hidden(fma(-rough, b, a) / b));
  }
};

} // namespace truefold::detail::kokkos
