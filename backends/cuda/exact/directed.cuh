// Operations that no flag of nvcc's fuses, reorders or flushes.
#pragma once

#include <truefold/backends/cuda/exact/estimate.hpp>

namespace truefold::detail::cuda {

struct Directed {
  __device__ static double add(double a, double b) { return __dadd_rn(a, b); }
  __device__ static double add_down(double a, double b) { return __dadd_rd(a, b); }
  __device__ static double add_up(double a, double b) { return __dadd_ru(a, b); }
  __device__ static double multiply(double a, double b) { return __dmul_rn(a, b); }
  __device__ static double fma_down(double a, double b, double c) { return __fma_rd(a, b, c); }
  __device__ static double fma_up(double a, double b, double c) { return __fma_ru(a, b, c); }
  __device__ static double divide_down(double a, double b) { return __ddiv_rd(a, b); }
  __device__ static double divide_up(double a, double b) { return __ddiv_ru(a, b); }

  __device__ static float to_float(double value) { return ptx::to_float(value); }

  /// It reads first, since millions of stores to one address would queue up.
  __device__ static void raise(unsigned& flag) {
    if (flag == 0) {
      flag = 1;
    }
  }
};

} // namespace truefold::detail::cuda
