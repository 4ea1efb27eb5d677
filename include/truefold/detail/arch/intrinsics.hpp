// Integer operations that have one instruction on a GPU, and no portable spelling.
#pragma once

#include <truefold/macros.hpp>

#include <cstdint>

namespace truefold::detail {

/// The upper half of the 128-bit product.
TRUEFOLD_FUNCTION std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  // In halves, since not every device compiler has a 128-bit integer.
  constexpr std::uint64_t half = 0xffffffffU;
  const std::uint64_t low = (a & half) * (b & half);
  const std::uint64_t middle = (a >> 32U) * (b & half) + (low >> 32U);
  const std::uint64_t cross = (a & half) * (b >> 32U) + (middle & half);
  return (a >> 32U) * (b >> 32U) + (middle >> 32U) + (cross >> 32U);
#endif
}

/// `high` shifted left by `count` modulo 32, and filled up from `low`.
TRUEFOLD_FUNCTION std::uint32_t shift_in(std::uint32_t high, std::uint32_t low, unsigned count) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(low, high, count);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32U | low) << (count % 32U) >> 32U);
#endif
}

/// A total that goes on to a state of 64 bits. Otherwise nvcc widens every addition that makes it.
template <class Integer> TRUEFOLD_FUNCTION Integer kept_narrow(Integer total) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Integer) == 4) {
    asm("" : "+r"(total));
  }
#endif
  return total;
}

TRUEFOLD_FUNCTION int count_set_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// Neither takes zero.
TRUEFOLD_FUNCTION int lowest_set_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}
TRUEFOLD_FUNCTION int highest_set_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(static_cast<long long>(bits));
#else
  return 63 - __builtin_clzll(bits);
#endif
}

} // namespace truefold::detail
