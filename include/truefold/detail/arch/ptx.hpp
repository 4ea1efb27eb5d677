// The instructions of NVIDIA's cards that CUDA C++ has no spelling for, or none that every flag of
// nvcc's leaves alone.
#pragma once

#ifdef __CUDACC__

#include <cstdint>
#include <type_traits>

namespace truefold::detail::ptx {

// These keep subnormals, even under --use_fast_math.

__device__ __forceinline__ double to_double(float value) {
  double wide;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(value));
  return wide;
}

__device__ __forceinline__ float to_float(double value) {
  float nearest;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(nearest) : "d"(value));
  return nearest;
}

__device__ __forceinline__ float binary16_to_float(std::uint16_t bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

/// The greater or the lesser, or NaN if either is. It needs compute capability 8.0.
template <bool Greater> __device__ __forceinline__ float extreme_or_nan(float a, float b) {
  if constexpr (Greater) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  } else {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  }
  return a;
}

__device__ __forceinline__ bool is_nan_or_equals(float value, float other) {
  unsigned result;
  asm("{ .reg .pred p; setp.nan.f32 p, %1, %1; set.eq.or.u32.f32 %0, %1, %2, p; }"
      : "=r"(result)
      : "f"(value), "f"(other));
  return result != 0;
}

/// Right to 20 bits at least.
__device__ __forceinline__ double rough_reciprocal(double value) {
  asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(value));
  return value;
}

// Blocks of a running kernel see each other's words through these. Each word arrives whole.

__device__ __forceinline__ void store_relaxed(std::uint64_t* place, std::uint64_t word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(place), "l"(word) : "memory");
}

__device__ __forceinline__ void store_relaxed(std::uint64_t* place, std::uint64_t first,
                                              std::uint64_t second) {
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(place), "l"(first), "l"(second)
               : "memory");
}

__device__ __forceinline__ void load_relaxed(const std::uint64_t* place, std::uint64_t& word) {
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
}

__device__ __forceinline__ void load_relaxed(const std::uint64_t* place, std::uint64_t& first,
                                             std::uint64_t& second) {
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : "l"(place)
               : "memory");
}

#if __CUDA_ARCH__ >= 800
#define TRUEFOLD_DETAIL_LOAD_ROUND(type) "ld.global.nc.L2::256B." type " %0, [%1];"
#else
#define TRUEFOLD_DETAIL_LOAD_ROUND(type) "ld.global.nc." type " %0, [%1];"
#endif

/// A read-only load, for which the L2 cache fetches all the 256 bytes that hold it.
template <int Bytes> __device__ __forceinline__ auto load_and_fetch_round(const void* address) {
  std::conditional_t<Bytes == 8, std::uint64_t, std::uint32_t> word;
  if constexpr (Bytes == 1) {
    asm(TRUEFOLD_DETAIL_LOAD_ROUND("u8") : "=r"(word) : "l"(address));
    __builtin_assume(word <= 0xffU);
    return static_cast<std::uint8_t>(word);
  } else if constexpr (Bytes == 2) {
    asm(TRUEFOLD_DETAIL_LOAD_ROUND("u16") : "=r"(word) : "l"(address));
    return static_cast<std::uint16_t>(word);
  } else if constexpr (Bytes == 4) {
    asm(TRUEFOLD_DETAIL_LOAD_ROUND("u32") : "=r"(word) : "l"(address));
    return word;
  } else {
    asm(TRUEFOLD_DETAIL_LOAD_ROUND("u64") : "=l"(word) : "l"(address));
    return word;
  }
}

#undef TRUEFOLD_DETAIL_LOAD_ROUND

__device__ __forceinline__ void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Lets the next kernel be scheduled while this one runs, on cards that can do that.
__device__ __forceinline__ void release_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// What that next kernel must do before it reads this one's results.
__device__ __forceinline__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

} // namespace truefold::detail::ptx

#endif
