// A call's stream, and the scratch memory that it may use there.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>
#include <truefold/stream.hpp>

#include <cuda_runtime_api.h>

#include <memory>
#include <mutex>

namespace truefold::detail::cuda {

/// Throws std::runtime_error, naming our call and CUDA's, unless the status is success.
void check(cudaError_t status, const char* call, const char* function);

struct Queue {
  cudaStream_t stream;
  /// Negative for the current device.
  int device = -1;

  Queue(const CudaStream& own) : stream(own.get()) {}

  /// From a Kokkos::Cuda.
  template <class Exec>
    requires requires(const Exec& exec) { exec.cuda_stream(); }
  Queue(const Exec& exec) : stream(exec.cuda_stream()), device(exec.cuda_device()) {}
};

struct DeviceFacts {
  DeviceLimits limits;
  /// Otherwise the host must not touch managed memory while any kernel runs.
  bool shares_managed_memory;
};

/// Makes a queue's device current for as long as it lives, and then the one that was before.
class DeviceScope {
public:
  DeviceScope(const char* call, const Queue& queue);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

  int device() const { return device_; }
  const DeviceLimits& limits() const { return facts_->limits; }
  bool shares_managed_memory() const { return facts_->shares_managed_memory; }

private:
  int previous_ = 0;
  int device_ = 0;
  const DeviceFacts* facts_ = nullptr;
};

/// What a block of scratch holds between calls.
enum class Content : std::uint8_t { zeros, any };

struct Grid {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
  /// Whether the kernel may start before the one in front of it ends, and waits for it by itself.
  bool overlaps = false;
};

/// Throws std::length_error if a grid cannot have that many.
unsigned checked_blocks(std::int64_t blocks);

struct StreamScratch;

/// While a Workspace lives, no other host thread queues truefold's work on its stream.
class Workspace {
public:
  static constexpr std::size_t max_result_bytes = 4096;
  /// A result that happens to have these bits is not seen early, and nothing worse.
  static constexpr std::uint64_t unwritten = 0xfff5a5a5'ffa5a5a5;

  Workspace(const char* call, const Queue& queue);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  const char* call() const { return call_; }
  cudaStream_t stream() const { return stream_; }
  bool is_captured() const { return own_ == nullptr; }
  const DeviceLimits& limits() const { return scope_.limits(); }
  void check(cudaError_t status, const char* function) const {
    cuda::check(status, call_, function);
  }

  /// Up to max_flag_bytes of zeros, which the call must leave as zeros.
  void* flags(std::size_t bytes);
  /// Up to max_block_partials_bytes of zeros, which the kernel must leave as zeros.
  std::uint64_t* block_partials(std::size_t bytes);
  /// Up to max_partials_bytes, of any content.
  void* partials(std::size_t bytes);
  /// More than the scratch holds.
  std::shared_ptr<void> allocate(std::size_t bytes) const;
  /// No kernel writes a state's padding, and copying bytes that were never written would trip
  /// compute-sanitizer.
  std::shared_ptr<void> allocate_zeros(std::size_t bytes) const;

  /// Pinned host memory that a kernel can write a result to, marked as not yet written.
  void* host_result();

  void launch(const char* name, const Grid& grid, const void* kernel, void** arguments) const;
  /// Copies in the stream's order, and waits for that.
  void copy(void* to, const void* from, std::size_t bytes);

  /// Ends an asynchronous call.
  void submit();
  /// Ends a blocking call.
  void wait();
  /// The same, for a call whose kernels end by writing `host_result()` in one piece, of up to 8
  /// bytes. It returns as soon as that shows, which is sooner than CUDA reports a kernel's end,
  /// unless the caller could then not touch managed memory.
  void wait_for_result();
  void check_may_block() const;

private:
  void* scratch(std::size_t offset, Content content, std::size_t bytes);

  const char* call_;
  DeviceScope scope_;
  cudaStream_t stream_;
  /// Null during a capture.
  StreamScratch* own_ = nullptr;
  std::unique_lock<std::mutex> lock_;
  bool in_use_ = false;
};

bool is_captured(const char* call, const Queue& queue);
/// Throws std::logic_error while the stream is captured in a graph, where nothing can block.
void check_may_block(const char* call, const Queue& queue);
void wait(const char* call, const Queue& queue);
/// Device memory that is freed with its last owner.
std::shared_ptr<void> allocate(const char* call, const Queue& queue, std::size_t bytes);
bool has_several_cards();
/// Throws std::invalid_argument if the queue's device cannot reach this memory.
void check_device_pointer(const char* call, const Queue& queue, const char* role,
                          const void* pointer);

} // namespace truefold::detail::cuda
