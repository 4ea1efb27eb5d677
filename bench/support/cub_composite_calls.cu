// CUB's calls for the composite reductions.
#include "cuda_check.hpp"
#include "engine.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace support {
namespace {

template <class Factor> struct ProductAt {
  const float* values;
  const Factor* factors;
  __host__ __device__ float operator()(int index) const { return values[index] * factors[index]; }
};

/// With null scratch it only sets `bytes`.
cudaError_t run(const Composite& form, void* scratch, std::size_t& bytes, const void* input,
                void* output) {
  const auto* const values = static_cast<const float*>(input);
  const auto* const bounds = form.second_input<std::int32_t>(input);
  auto* const out = static_cast<float*>(output);
  const auto length = static_cast<int>(form.length);
  const auto sum_of = [&](auto product) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<int>(0),
                                              out, length, cuda::std::plus<>{}, product, 0.0F,
                                              gpu_stream());
  };
  switch (form.kind) {
  case Kind::dot:
    return sum_of(ProductAt<float>{values, form.second_input<float>(input)});
  case Kind::masked_sum:
    return sum_of(ProductAt<bool>{values, form.second_input<bool>(input)});
  case Kind::segments:
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, values, out, form.results, bounds,
                                           bounds + 1, gpu_stream());
  default:
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, bounds, form.unique_keys(output), values,
                                          out, form.run_count(output), cuda::std::plus<>{}, length,
                                          gpu_stream());
  }
}

Call make(const Composite& form) {
  if (form.kind == Kind::fused) {
    return {};
  }
  std::size_t bytes = 0;
  check(run(form, nullptr, bytes, nullptr, nullptr), "CUB");
  const Buffer scratch(Memory::gpu, static_cast<std::int64_t>(bytes) + 1);
  return [=](const void* input, void* output) mutable {
    check(run(form, scratch.data(), bytes, input, output), "CUB");
  };
}

const bool added =
    (register_engine({"cub", Memory::gpu, Accuracy::loose}).composite = make) != nullptr;

} // namespace
} // namespace support
