// The scratch memory of all streams and graphs. It is freed by Kokkos::finalize.
#pragma once

#include <truefold/backends/cuda/runtime/workspace.hpp>

namespace truefold::detail::cuda {

/// Device memory, with the number that CUDA gives to no other allocation of this process.
struct Allocation {
  void* address = nullptr;
  unsigned long long id = 0;

  /// After cudaDeviceReset it is not, and its address may be somebody else's.
  bool is_alive() const;
};

/// Work on one stream runs in order, so all of a stream's calls can use the same memory.
struct StreamScratch {
  std::mutex mutex;
  int device = 0;
  unsigned long long stream_id = 0;
  std::uint64_t last_use = 0;
  /// The flags, the block partials, then the partial states.
  Allocation memory;
  void* host_result = nullptr;
  /// Complete when no queued work uses the memory.
  cudaEvent_t idle = nullptr;
};

/// The stream's scratch, locked through `lock`. Only a stream's first call allocates.
StreamScratch& stream_scratch(const char* call, int device, cudaStream_t stream,
                              std::unique_lock<std::mutex>& lock);

/// Scratch that belongs to the graph being captured on the stream, for as long as that graph lives.
void* graph_scratch(const char* call, int device, cudaStream_t stream, Content content,
                    std::size_t bytes);

} // namespace truefold::detail::cuda
