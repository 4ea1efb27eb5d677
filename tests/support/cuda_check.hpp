#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace support {

inline void check(cudaError_t status, const char* function) {
  if (status != cudaSuccess) {
    cudaGetLastError();
    throw std::runtime_error(std::string(function) + " failed: " + cudaGetErrorString(status));
  }
}

} // namespace support
