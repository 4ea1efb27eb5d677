#pragma once

/// Marks a function that runs on the host and on a GPU. Unlike KOKKOS_INLINE_FUNCTION, it keeps
/// that meaning when Kokkos is host-only.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TRUEFOLD_FUNCTION __host__ __device__ inline __attribute__((always_inline))
#else
#define TRUEFOLD_FUNCTION inline __attribute__((always_inline))
#endif

// For a long function that a CPU's loops call: inlined in each, it would only slow the compiler.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TRUEFOLD_DETAIL_LONG_FUNCTION __host__ __device__ inline
#else
#define TRUEFOLD_DETAIL_LONG_FUNCTION __attribute__((noinline))
#endif

// Defined while a compiler makes a GPU's code.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TRUEFOLD_DETAIL_ON_DEVICE
#endif

// Arrays stay in a GPU's registers only if every index is a constant.
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
#define TRUEFOLD_DETAIL_UNROLL _Pragma("unroll")
#define TRUEFOLD_DETAIL_KEEP_LOOP _Pragma("unroll 1")
#else
#define TRUEFOLD_DETAIL_UNROLL
#define TRUEFOLD_DETAIL_KEEP_LOOP
#endif

// For a short loop that a CPU should vectorise. GCC would unroll it first, and then fail to.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define TRUEFOLD_DETAIL_LANES _Pragma("GCC unroll 1")
#else
#define TRUEFOLD_DETAIL_LANES TRUEFOLD_DETAIL_UNROLL
#endif
