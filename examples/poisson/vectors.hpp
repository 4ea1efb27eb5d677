// Vectors of doubles and a parallel loop, on the GPU under BACKEND=CUDA and otherwise on the CPU.
#pragma once

#include <truefold/truefold.hpp>

#include <algorithm>
#include <stdexcept>

#if TRUEFOLD_BACKEND_CUDA

inline constexpr const char* machine = "GPU";
using Span = truefold::DeviceArray<double>;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorName(status));
  }
}

inline std::shared_ptr<double> allocate(std::int64_t count) {
  double* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(double)));
  return {data, cudaFree};
}

/// Either end may be on the host.
inline void copy_values(double* to, const double* from, std::int64_t count) {
  check(cudaMemcpy(to, from, count * sizeof(double), cudaMemcpyDefault));
}

template <class Body> __global__ void loop_kernel(int columns, Body body) {
  if (const int column = blockIdx.x * blockDim.x + threadIdx.x; column < columns) {
    body(blockIdx.y, column);
  }
}

template <class Body> void for_each_cell(int rows, int columns, const Body& body) {
  loop_kernel<<<dim3((columns + 255) / 256, rows), 256>>>(columns, body);
  check(cudaGetLastError());
}

#else

inline constexpr const char* machine = "CPU";
using Span = truefold::HostArray<double>;

inline std::shared_ptr<double> allocate(std::int64_t count) {
  return {new double[count], std::default_delete<double[]>()};
}

inline void copy_values(double* to, const double* from, std::int64_t count) {
  std::copy_n(from, count, to);
}

template <class Body> void for_each_cell(int rows, int columns, const Body& body) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, rows),
                       [=](int row) {
                         for (int column = 0; column < columns; ++column) {
                           body(row, column);
                         }
                       });
}

#endif
