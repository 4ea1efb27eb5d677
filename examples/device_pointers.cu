// The sum of 0 to 99999 again, from a plain device pointer and a stream: first by the default
// kernel, then by a classic one. This works with a host-only Kokkos too.
#include <truefold/truefold.hpp>

#include <iostream>
#include <numeric>
#include <vector>

namespace tf = truefold;

int main(int argc, char** argv) {
  std::vector<std::int32_t> values(100000);
  std::iota(values.begin(), values.end(), 0);
  const std::size_t bytes = values.size() * sizeof(values[0]);

  std::int32_t* pointer = nullptr;
  if (cudaMalloc(&pointer, bytes) != cudaSuccess ||
      cudaMemcpy(pointer, values.data(), bytes, cudaMemcpyHostToDevice) != cudaSuccess) {
    std::cerr << "no usable GPU: " << cudaGetErrorString(cudaGetLastError()) << '\n';
    return 1;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);

  const tf::DeviceArray array(pointer, values.size());
  const tf::CudaStream stream(cudaStreamPerThread);
  std::cout << tf::plan_1d(stream, array) << '\n'
            << tf::reduce_1d(stream, array) << ' '
            << tf::reduce_1d(stream, array, tf::Sum{}, tf::strategy::OneWarp{}) << '\n';
  cudaFree(pointer);
}
