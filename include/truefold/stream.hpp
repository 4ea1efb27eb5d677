#pragma once

struct CUstream_st;

namespace truefold {

/// A `cudaStream_t` of the current device, to pass in place of an execution space.
class CudaStream {
public:
  /// The legacy default stream.
  CudaStream() = default;
  explicit CudaStream(CUstream_st* stream) : stream_(stream) {}

  CUstream_st* get() const { return stream_; }

private:
  CUstream_st* stream_ = nullptr;
};

} // namespace truefold
