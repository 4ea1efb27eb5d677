#include "scratch_pool.hpp"

#include <truefold/config.hpp>
#include <truefold/detail/job/profiling.hpp>

#include <atomic>
#include <chrono>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>

namespace truefold::detail::cuda {
namespace {

int attribute_of(const char* call, int device, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), call, "cudaDeviceGetAttribute");
  return value;
}

const DeviceFacts& facts_of(const char* call, int device) {
  // Never destroyed, since an exit handler may still make a call.
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<int, DeviceFacts>;
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(device); found != known.end()) {
    return found->second;
  }
  return known[device] =
             DeviceFacts{{attribute_of(call, device, cudaDevAttrMultiProcessorCount),
                          attribute_of(call, device, cudaDevAttrMaxThreadsPerMultiProcessor),
                          attribute_of(call, device, cudaDevAttrMaxSharedMemoryPerMultiprocessor)},
                         attribute_of(call, device, cudaDevAttrConcurrentManagedAccess) != 0};
}

bool is_capturing(const char* call, cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  check(cudaStreamIsCapturing(stream, &capture), call, "cudaStreamIsCapturing");
  return capture != cudaStreamCaptureStatusNone;
}

[[noreturn]] void refuse_to_block(const char* call) {
  throw std::logic_error(std::string(call) +
                         ": this call blocks, so it cannot be captured in a CUDA graph. Use the "
                         "form that writes to an output");
}

} // namespace

void check(cudaError_t status, const char* call, const char* function) {
  if (status != cudaSuccess) {
    // The exception reports it, so the caller's next check should not meet it again.
    cudaGetLastError();
    throw std::runtime_error(std::string(call) + ": " + function + " failed with " +
                             cudaGetErrorName(status) + ": " + cudaGetErrorString(status));
  }
}

unsigned checked_blocks(std::int64_t blocks) {
  if (blocks > std::numeric_limits<int>::max()) {
    throw std::length_error("truefold: the reduction needs " + std::to_string(blocks) +
                            " blocks, more than a CUDA grid has");
  }
  return static_cast<unsigned>(blocks);
}

DeviceScope::DeviceScope(const char* call, const Queue& queue) {
  check(cudaGetDevice(&previous_), call, "cudaGetDevice");
  device_ = queue.device < 0 ? previous_ : queue.device;
  facts_ = &facts_of(call, device_);
  if (device_ != previous_) {
    check(cudaSetDevice(device_), call, "cudaSetDevice");
  }
}

DeviceScope::~DeviceScope() {
  if (int current = previous_; cudaGetDevice(&current) == cudaSuccess && current != previous_) {
    cudaSetDevice(previous_);
  }
}

Workspace::Workspace(const char* call, const Queue& queue)
    : call_(call), scope_(call, queue), stream_(queue.stream) {
  if (!is_capturing(call, stream_)) {
    own_ = &stream_scratch(call, scope_.device(), stream_, lock_);
  }
}

Workspace::~Workspace() {
  // Only when an exception is on its way, perhaps with a first kernel already queued.
  if (in_use_) {
    cudaEventRecord(own_->idle, stream_);
  }
}

void* Workspace::scratch(std::size_t offset, Content content, std::size_t bytes) {
  in_use_ = own_ != nullptr;
  return in_use_ ? static_cast<char*>(own_->memory.address) + offset
                 : graph_scratch(call_, scope_.device(), stream_, content, bytes);
}

void* Workspace::flags(std::size_t bytes) { return scratch(0, Content::zeros, bytes); }

std::uint64_t* Workspace::block_partials(std::size_t bytes) {
  return static_cast<std::uint64_t*>(scratch(max_flag_bytes, Content::zeros, bytes));
}

void* Workspace::partials(std::size_t bytes) {
  return scratch(max_flag_bytes + max_block_partials_bytes, Content::any, bytes);
}

std::shared_ptr<void> Workspace::allocate(std::size_t bytes) const {
  // In the stream's order, since cudaFree would wait for every other stream.
  void* raw = nullptr;
  check(cudaMallocAsync(&raw, std::max<std::size_t>(bytes, 1), stream_), "cudaMallocAsync");
  return {raw, [stream = stream_](void* own) { cudaFreeAsync(own, stream); }};
}

std::shared_ptr<void> Workspace::allocate_zeros(std::size_t bytes) const {
  std::shared_ptr<void> memory = allocate(bytes);
  check(cudaMemsetAsync(memory.get(), 0, bytes, stream_), "cudaMemsetAsync");
  return memory;
}

void* Workspace::host_result() {
  check_may_block();
  *static_cast<volatile std::uint64_t*>(own_->host_result) = unwritten;
  return own_->host_result;
}

void Workspace::launch(const char* name, const Grid& grid, const void* kernel,
                       void** arguments) const {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                                  stream_,     &overlap,     grid.overlaps ? 1U : 0U};
  const KernelEvent event(call_, name, !is_captured());
  check(cudaLaunchKernelExC(&config, kernel, arguments), "cudaLaunchKernelExC");
  // A Kokkos without CUDA cannot fence the kernel for the tool that times it.
  if (event.is_watched() && TRUEFOLD_DETAIL_KOKKOS_NEEDS_NVCC == 0) {
    check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }
}

void Workspace::copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "cudaMemcpyAsync");
  wait();
}

void Workspace::submit() {
  if (std::exchange(in_use_, false)) {
    check(cudaEventRecord(own_->idle, stream_), "cudaEventRecord");
  }
}

void Workspace::wait() {
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  in_use_ = false;
}

void Workspace::wait_for_result() {
  if (!scope_.shares_managed_memory()) {
    return wait();
  }
  // The kernel may outlive this call by a moment, and the scratch is not idle until then.
  in_use_ = true;
  submit();
  // Then it waits as the program has told CUDA to, which also reports a kernel's failure.
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (*static_cast<const volatile std::uint64_t*>(own_->host_result) == unwritten) {
    if (std::chrono::steady_clock::now() > give_up) {
      return wait();
    }
  }
  std::atomic_thread_fence(std::memory_order_acquire);
}

void Workspace::check_may_block() const {
  if (is_captured()) {
    refuse_to_block(call_);
  }
}

bool is_captured(const char* call, const Queue& queue) {
  const DeviceScope scope(call, queue);
  return is_capturing(call, queue.stream);
}

void check_may_block(const char* call, const Queue& queue) {
  if (is_captured(call, queue)) {
    refuse_to_block(call);
  }
}

void wait(const char* call, const Queue& queue) {
  const DeviceScope scope(call, queue);
  check(cudaStreamSynchronize(queue.stream), call, "cudaStreamSynchronize");
}

std::shared_ptr<void> allocate(const char* call, const Queue& queue, std::size_t bytes) {
  const DeviceScope scope(call, queue);
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), call, "cudaMalloc");
  return {memory, cudaFree};
}

bool has_several_cards() {
  static const bool has = [] {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 1;
  }();
  return has;
}

void check_device_pointer(const char* call, const Queue& queue, const char* role,
                          const void* pointer) {
  const DeviceScope scope(call, queue);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), call, "cudaPointerGetAttributes");
  if (attributes.type == cudaMemoryTypeUnregistered &&
      attribute_of(call, scope.device(), cudaDevAttrPageableMemoryAccess) == 0) {
    reject(call,
           std::string("the ") + role + " should be on the device, but it points to host memory");
  }
  if (attributes.type != cudaMemoryTypeDevice || attributes.device == scope.device()) {
    return;
  }
  int is_peer = 0;
  check(cudaDeviceCanAccessPeer(&is_peer, scope.device(), attributes.device), call,
        "cudaDeviceCanAccessPeer");
  // CUDA gives an address only for memory that is mapped on the current device.
  if (is_peer == 0 || attributes.devicePointer == nullptr) {
    reject(call, std::string("the ") + role + " lies on device " +
                     std::to_string(attributes.device) + ", but the call runs on device " +
                     std::to_string(scope.device()) + ", which has no peer access to it");
  }
}

} // namespace truefold::detail::cuda
