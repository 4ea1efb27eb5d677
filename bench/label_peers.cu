#include "label_peers.hpp"

#include <support/cuda_check.hpp>
#include <support/memory.hpp>

#include <cub/device/device_histogram.cuh>

namespace bench {
namespace {

using support::Buffer;
using support::check;
using support::gpu_stream;
using support::Memory;

template <class T> __global__ void add_each(LabelledData<T> data, T* sums) {
  if (const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < data.size) {
    atomicAdd(sums + data.labels[i], data.values[i]);
  }
}

} // namespace

template <class T> std::function<void()> atomic_sums(const LabelledData<T>& data) {
  return [data, sums = Buffer(Memory::gpu, data.groups * sizeof(T))] {
    constexpr int threads = 256;
    check(cudaMemsetAsync(sums.data(), 0, sums.bytes(), gpu_stream()), "cudaMemsetAsync");
    add_each<<<static_cast<unsigned>(data.size / threads + 1), threads, 0, gpu_stream()>>>(
        data, reinterpret_cast<T*>(sums.data()));
    check(cudaGetLastError(), "add_each");
  };
}

template <class T> std::function<void()> cub_histogram(const LabelledData<T>& data) {
  const auto call = [data, counts = Buffer(Memory::gpu, data.groups * sizeof(unsigned))](
                        void* scratch, std::size_t bytes) {
    check(cub::DeviceHistogram::HistogramEven(
              scratch, bytes, data.values, reinterpret_cast<unsigned*>(counts.data()),
              static_cast<int>(data.groups + 1), T{0}, T{1}, data.size, gpu_stream()),
          "HistogramEven");
    return static_cast<std::int64_t>(bytes);
  };
  return [call, scratch = Buffer(Memory::gpu, call(nullptr, 0))] {
    call(scratch.data(), scratch.bytes());
  };
}

template std::function<void()> atomic_sums(const LabelledData<float>&);
template std::function<void()> atomic_sums(const LabelledData<double>&);
template std::function<void()> cub_histogram(const LabelledData<float>&);
template std::function<void()> cub_histogram(const LabelledData<double>&);

} // namespace bench
