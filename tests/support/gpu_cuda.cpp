#include "cuda_check.hpp"
#include "gpu.hpp"

namespace support {

std::string gpu_obstacle() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess ? "" : std::string("no usable GPU: ") + cudaGetErrorString(status);
}

std::string gpu_name() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
  return properties.name;
}

void* gpu_queue() {
  static CUstream_st* const stream = [] {
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    return created;
  }();
  return stream;
}

std::int64_t gpu::free_bytes() {
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(available);
}

std::shared_ptr<std::byte> gpu::allocate(std::int64_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes), "cudaMalloc");
  return {static_cast<std::byte*>(data), cudaFree};
}

void gpu::fill(std::byte* data, std::byte value, std::int64_t bytes) {
  check(cudaMemsetAsync(data, static_cast<int>(value), bytes, gpu_stream()), "cudaMemsetAsync");
  wait();
}

void gpu::copy(std::byte* to, const std::byte* from, std::int64_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu_stream()), "cudaMemcpyAsync");
  wait();
}

void gpu::wait() { check(cudaStreamSynchronize(gpu_stream()), "cudaStreamSynchronize"); }

} // namespace support
