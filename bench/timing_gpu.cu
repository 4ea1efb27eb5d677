#include "timing.hpp"

#include <support/cuda_check.hpp>

#include <cuda_runtime.h>

#include <algorithm>

namespace bench {
namespace {

using support::check;
using support::gpu_stream;

constexpr int read_threads = 256;
constexpr int read_loads = 4;

__global__ void read_kernel(const uint4* words, std::int64_t count, unsigned* never_written) {
  const std::int64_t first = std::int64_t{blockIdx.x} * read_threads * read_loads + threadIdx.x;
  uint4 loaded[read_loads] = {};
#pragma unroll
  for (int load = 0; load < read_loads; ++load) {
    if (first + load * read_threads < count) {
      loaded[load] = __ldg(words + first + load * read_threads);
    }
  }
  unsigned mixed = 0;
#pragma unroll
  for (const uint4& word : loaded) {
    mixed ^= word.x ^ word.y ^ word.z ^ word.w;
  }
  // The compiler cannot tell that the pointer is null, so it keeps the loads.
  if (mixed == 0x5eed5eedU && never_written != nullptr) {
    *never_written = mixed;
  }
}

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

Owner<cudaEvent_t> record_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "cudaEventCreate");
  Owner<cudaEvent_t> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, gpu_stream()), "cudaEventRecord");
  return owner;
}

template <class Work> double microseconds_of(const Work& work) {
  const auto start = record_event();
  work();
  const auto stop = record_event();
  check(cudaEventSynchronize(stop.get()), "cudaEventSynchronize");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "cudaEventElapsedTime");
  return 1000.0 * milliseconds;
}

Owner<cudaGraphExec_t> capture(const Timed& call, int calls, int copies) {
  check(cudaStreamBeginCapture(gpu_stream(), cudaStreamCaptureModeGlobal),
        "cudaStreamBeginCapture");
  for (int i = 0; i < calls; ++i) {
    call(i % copies);
  }
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(gpu_stream(), &graph), "cudaStreamEndCapture");
  const Owner<cudaGraph_t> owner(graph, cudaGraphDestroy);
  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph, 0), "cudaGraphInstantiate");
  return {replay, cudaGraphExecDestroy};
}

} // namespace

int copies_for_gpu(std::int64_t pitch) {
  int device = 0;
  int cache_bytes = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, device),
        "cudaDeviceGetAttribute");
  return static_cast<int>(std::min<std::int64_t>(1 + 6 * std::int64_t{cache_bytes} / pitch, 256));
}

double time_on_gpu(const Timed& call, int copies) {
  const double rough = microseconds_of([&] { call(0); });
  if (rough > 20000) {
    return rough;
  }
  // Whole rounds over the copies, so that no replay finds its first input in the cache.
  const int calls = copies * std::max(1, static_cast<int>(std::min(1000 / rough, 64.0)) / copies);
  const auto graph = capture(call, calls, copies);
  const auto replay = [&] { check(cudaGraphLaunch(graph.get(), gpu_stream()), "cudaGraphLaunch"); };
  std::vector<double> samples;
  for (double spent = 0; samples.size() < (spent < 1e5 ? 9 : 1);) {
    // The replay in front keeps the GPU busy while the host queues the timed one.
    replay();
    samples.push_back(microseconds_of(replay) / calls);
    spent += samples.back() * calls;
  }
  return median(samples);
}

double read_time_on_gpu(const std::byte* data, std::int64_t bytes, std::int64_t pitch, int copies) {
  const std::int64_t count = bytes / static_cast<std::int64_t>(sizeof(uint4));
  const auto blocks = static_cast<unsigned>(count / (read_threads * read_loads) + 1);
  const Timed read = [&](int copy) {
    read_kernel<<<blocks, read_threads, 0, gpu_stream()>>>(
        reinterpret_cast<const uint4*>(data + copy * pitch), count, nullptr);
    check(cudaGetLastError(), "read_kernel");
  };
  read(0);
  return time_on_gpu(read, copies);
}

} // namespace bench
