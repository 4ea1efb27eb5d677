#include "scratch_pool.hpp"

#include <Kokkos_Core.hpp>
#include <cuda.h>

#include <list>
#include <optional>
#include <vector>

namespace truefold::detail::cuda {
namespace {

/// CUDA does not tell us when a stream is destroyed. So beyond this many on a device, a new stream
/// takes over the scratch of the idle one that called longest ago.
constexpr int streams_kept = 16;

/// Allows allocation while this thread, or another, captures a graph.
class RelaxedCapture {
public:
  explicit RelaxedCapture(const char* call) {
    check(cudaThreadExchangeStreamCaptureMode(&mode_), call, "cudaThreadExchangeStreamCaptureMode");
  }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

struct GraphScratch {
  int device;
  Content content;
  std::size_t bytes;
  Allocation memory;
};

struct Pool {
  std::mutex mutex;
  std::list<StreamScratch> streams;
  std::uint64_t clock = 0;
  bool hooked = false;

  /// A graph's destructor runs on CUDA's own thread and may not call CUDA, so it leaves its scratch
  /// here for the next capture. Nothing calls CUDA while it holds this mutex.
  std::mutex retired_mutex;
  std::vector<GraphScratch> retired;
};

/// Never destroyed, since a graph may die after the static objects.
Pool& pool() {
  static Pool& instance = *new Pool;
  return instance;
}

/// 0 if there is no allocation at this address. Only the driver tells, and no program need link it.
unsigned long long allocation_id(const void* address) {
  static const auto get_attribute = [] {
    void* function = nullptr;
#if CUDART_VERSION >= 13000
    cudaGetDriverEntryPointByVersion("cuPointerGetAttribute", &function, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuPointerGetAttribute", &function, cudaEnableDefault);
#endif
    return reinterpret_cast<decltype(&cuPointerGetAttribute)>(function);
  }();
  unsigned long long id = 0;
  const bool is_known = get_attribute != nullptr &&
                        get_attribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID,
                                      reinterpret_cast<CUdeviceptr>(address)) == CUDA_SUCCESS;
  return is_known ? id : 0;
}

/// A reset of the device has ended all of its handles together.
void forget_if_reset(StreamScratch& scratch) {
  if (scratch.memory.address != nullptr && !scratch.memory.is_alive()) {
    scratch.memory = {};
    scratch.host_result = nullptr;
    scratch.idle = nullptr;
  }
}

// Failures are ignored on the way out: there is nobody left to tell.
void release(StreamScratch& scratch) {
  forget_if_reset(scratch);
  if (scratch.memory.address == nullptr) {
    return;
  }
  cudaFree(scratch.memory.address);
  cudaFreeHost(scratch.host_result);
  if (scratch.idle != nullptr) {
    cudaEventDestroy(scratch.idle);
  }
}

void release_all() {
  const std::lock_guard lock(pool().mutex);
  for (StreamScratch& scratch : pool().streams) {
    release(scratch);
  }
  pool().streams.clear();
  std::vector<GraphScratch> retired;
  {
    const std::lock_guard retired_lock(pool().retired_mutex);
    retired.swap(pool().retired);
  }
  for (const GraphScratch& scratch : retired) {
    if (scratch.memory.is_alive()) {
      cudaFree(scratch.memory.address);
    }
  }
}

/// The caller holds the pool's mutex.
void release_at_finalize() {
  if (!pool().hooked) {
    Kokkos::push_finalize_hook(release_all);
    pool().hooked = true;
  }
}

/// Uses a stream of its own, which neither joins a capture nor waits for the caller's work.
Allocation allocate_zeros(const char* call, std::size_t bytes) {
  void* raw = nullptr;
  check(cudaMalloc(&raw, bytes), call, "cudaMalloc");
  std::unique_ptr<void, decltype(&cudaFree)> memory(raw, cudaFree);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), call,
        "cudaStreamCreateWithFlags");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> owner(stream, cudaStreamDestroy);
  check(cudaMemsetAsync(raw, 0, bytes, stream), call, "cudaMemsetAsync");
  check(cudaStreamSynchronize(stream), call, "cudaStreamSynchronize");
  return {memory.release(), allocation_id(raw)};
}

/// Gives scratch what it still lacks. The caller holds its mutex, and not the pool's: allocating
/// may wait for the card, and other streams must not.
StreamScratch& furnished(const char* call, StreamScratch& scratch) {
  if (scratch.idle != nullptr) {
    return scratch;
  }
  const RelaxedCapture relaxed(call);
  if (scratch.memory.address == nullptr) {
    scratch.memory = allocate_zeros(call, scratch_bytes);
  }
  if (scratch.host_result == nullptr) {
    check(cudaHostAlloc(&scratch.host_result, Workspace::max_result_bytes, cudaHostAllocMapped),
          call, "cudaHostAlloc");
  }
  check(cudaEventCreateWithFlags(&scratch.idle, cudaEventDisableTiming), call,
        "cudaEventCreateWithFlags");
  return scratch;
}

/// Scratch for a stream that has none, locked through `lock`.
StreamScratch& take_stream_scratch(const char* call, int device,
                                   std::unique_lock<std::mutex>& lock) {
  const RelaxedCapture relaxed(call);
  std::vector<StreamScratch*> candidates;
  for (StreamScratch& scratch : pool().streams) {
    if (scratch.device == device) {
      candidates.push_back(&scratch);
    }
  }
  if (candidates.size() >= streams_kept) {
    std::ranges::sort(candidates, {}, &StreamScratch::last_use);
    for (StreamScratch* scratch : candidates) {
      std::unique_lock attempt(scratch->mutex, std::try_to_lock);
      if (!attempt) {
        continue;
      }
      forget_if_reset(*scratch);
      const cudaError_t status =
          scratch->idle != nullptr ? cudaEventQuery(scratch->idle) : cudaSuccess;
      if (status != cudaErrorNotReady) {
        check(status, call, "cudaEventQuery");
        lock = std::move(attempt);
        return *scratch;
      }
    }
  }
  release_at_finalize();
  StreamScratch& scratch = pool().streams.emplace_back();
  scratch.device = device;
  lock = std::unique_lock(scratch.mutex);
  return scratch;
}

void retire(void* pointer) {
  const std::unique_ptr<GraphScratch> scratch(static_cast<GraphScratch*>(pointer));
  const std::lock_guard lock(pool().retired_mutex);
  pool().retired.push_back(*scratch);
}

std::optional<GraphScratch> take_retired(int device, Content content, std::size_t bytes) {
  const std::lock_guard lock(pool().retired_mutex);
  std::vector<GraphScratch>& retired = pool().retired;
  const auto found = std::ranges::find_if(retired, [&](const GraphScratch& scratch) {
    return scratch.device == device && scratch.content == content && scratch.bytes == bytes;
  });
  if (found == retired.end()) {
    return {};
  }
  const GraphScratch scratch = *found;
  retired.erase(found);
  return scratch;
}

GraphScratch take_graph_scratch(const char* call, int device, Content content, std::size_t bytes) {
  while (const std::optional<GraphScratch> scratch = take_retired(device, content, bytes)) {
    if (scratch->memory.is_alive()) {
      return *scratch;
    }
  }
  {
    const std::lock_guard lock(pool().mutex);
    release_at_finalize();
  }
  return {device, content, bytes, allocate_zeros(call, bytes)};
}

} // namespace

bool Allocation::is_alive() const { return allocation_id(address) == id; }

StreamScratch& stream_scratch(const char* call, int device, cudaStream_t stream,
                              std::unique_lock<std::mutex>& lock) {
  // Unlike a handle, an id is never given to a second stream.
  unsigned long long id = 0;
  check(cudaStreamGetId(stream, &id), call, "cudaStreamGetId");
  for (;;) {
    std::unique_lock pool_lock(pool().mutex);
    const auto found = std::ranges::find_if(pool().streams, [&](const StreamScratch& scratch) {
      return scratch.device == device && scratch.stream_id == id;
    });
    const bool known = found != pool().streams.end();
    StreamScratch& scratch = known ? *found : take_stream_scratch(call, device, lock);
    scratch.last_use = ++pool().clock;
    if (!known) {
      scratch.stream_id = id;
    }
    // Another thread may be blocked on this stream, and the other streams must not wait for it.
    pool_lock.unlock();
    if (known) {
      lock = std::unique_lock(scratch.mutex);
    }
    if (scratch.stream_id == id) {
      return furnished(call, scratch);
    }
    lock.unlock();
  }
}

void* graph_scratch(const char* call, int device, cudaStream_t stream, Content content,
                    std::size_t bytes) {
  const RelaxedCapture relaxed(call);
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), call,
        "cudaStreamGetCaptureInfo");

  // Few distinct sizes, so that retired blocks get used again.
  std::unique_ptr<GraphScratch, decltype(&retire)> scratch(
      new GraphScratch(take_graph_scratch(call, device, content, std::bit_ceil(bytes))), retire);
  cudaUserObject_t object = nullptr;
  check(cudaUserObjectCreate(&object, scratch.get(), retire, 1, cudaUserObjectNoDestructorSync),
        call, "cudaUserObjectCreate");
  void* const memory = scratch.release()->memory.address;
  const cudaError_t retained = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (retained != cudaSuccess) {
    cudaUserObjectRelease(object);
  }
  check(retained, call, "cudaGraphRetainUserObject");
  return memory;
}

} // namespace truefold::detail::cuda
