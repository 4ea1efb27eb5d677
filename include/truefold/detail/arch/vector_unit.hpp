// The CPU kernels' inner loops are compiled for AVX2 whatever the program's flags are, and run only
// on a CPU that has it. Fused multiplication is left out, so that it changes no user's function,
// except in a file of the library that asks for it and checks for it.
#pragma once

#include <truefold/macros.hpp>

#include <cstdint>
#include <type_traits>

#if defined(__x86_64__) && defined(TRUEFOLD_DETAIL_CALLS_FMA)
#define TRUEFOLD_DETAIL_VECTORISED __attribute__((target("avx2,fma")))
#elif defined(__x86_64__)
#define TRUEFOLD_DETAIL_VECTORISED __attribute__((target("avx2")))
#else
#define TRUEFOLD_DETAIL_VECTORISED
#endif

// No turn of the next loop reads what another writes.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define TRUEFOLD_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#else
#define TRUEFOLD_DETAIL_INDEPENDENT
#endif

namespace truefold::detail {

/// Whether this CPU can run functions that are marked TRUEFOLD_DETAIL_VECTORISED.
inline bool has_vector_unit() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return true;
#endif
}

/// GCC vectorises no loop that chooses by a bool from memory, so that is read as a byte.
template <class T> TRUEFOLD_FUNCTION T element_at(const T* data, std::int64_t index) {
  if constexpr (std::is_same_v<T, bool>) {
    return reinterpret_cast<const unsigned char*>(data)[index] != 0;
  } else {
    return data[index];
  }
}

inline constexpr int cache_line_bytes = 64;
/// How far ahead the kernels ask for their input, so that it arrives in time.
inline constexpr int prefetch_distance = 4096;

/// Asks for the `bytes` that lie `ahead` of `data`, which need not exist.
inline __attribute__((always_inline)) void prefetch(const void* data, std::int64_t ahead,
                                                    int bytes) {
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(data) + ahead;
  for (int offset = 0; offset < bytes; offset += cache_line_bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(first + offset));
  }
}

} // namespace truefold::detail
