// For the tests that make CUDA streams of their own.
#pragma once

#include "views.hpp"

#include <support/cuda_check.hpp>

namespace tests {

class Stream {
public:
  Stream() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  }
  Stream(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }
  tf::CudaStream exec() const { return tf::CudaStream(stream_); }
  void wait() const { check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize"); }

private:
  cudaStream_t stream_ = nullptr;
};

template <class T> Buffer upload(const std::vector<T>& values) {
  const Buffer buffer(Memory::host, std::ssize(values) * sizeof(T));
  std::memcpy(buffer.data(), values.data(), buffer.bytes());
  return buffer.in(Memory::gpu);
}

} // namespace tests
