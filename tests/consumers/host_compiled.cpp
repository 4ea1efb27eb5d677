// Precompiled calls on device pointers, in a file that nvcc never sees.
#include "check.h"

#include <truefold/truefold.h>
#include <truefold/truefold.hpp>

#include <numeric>
#include <vector>

#ifdef __CUDACC__
#error "this file is for the host compiler"
#endif

namespace tf = truefold;

int main() {
  REQUIRE_GPU();
  CHECK(truefold_initialize() == TRUEFOLD_SUCCESS);
  std::vector<double> values(3000);
  std::iota(values.begin(), values.end(), 0);
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, 3000 * sizeof(double)) == cudaSuccess);
  CHECK(cudaMemcpy(memory, values.data(), 3000 * sizeof(double), cudaMemcpyDefault) == cudaSuccess);

  const tf::DeviceArray x(static_cast<const double*>(memory), {1000, 3});
  CHECK(tf::reduce_1d(x) == 2999 * 1500);
  const auto means = tf::reduce_axis(x, 0, tf::Mean{});
  CHECK(tf::reduce_1d(means, tf::Max{}) == 1500.5);
  tf::reduce_axis(tf::CudaStream(), x, means, 0, tf::Min{});
  CHECK(tf::reduce_1d(means, tf::StdDev{1}) == 1);
  puts("passed");
}
