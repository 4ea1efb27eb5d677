// CUB's calls for the composite reductions.
#include "cuda_check.hpp"
#include "engine.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace support {
namespace {

template <class T, class Factor> struct ProductAt {
  const T* values;
  const Factor* factors;
  __host__ __device__ T operator()(int index) const { return values[index] * factors[index]; }
};

/// With null scratch it only sets `bytes`.
cudaError_t run(const Composite& form, void* scratch, std::size_t& bytes, const void* input,
                void* output) {
  const auto* const values = static_cast<const float*>(input);
  const auto* const bounds = form.second_input<std::int32_t>(input);
  auto* const out = static_cast<float*>(output);
  const auto length = static_cast<int>(form.length);
  const auto sum_of = [&](auto zero, auto factor) {
    using T = decltype(zero);
    using Factor = decltype(factor);
    const ProductAt<T, Factor> product{static_cast<const T*>(input),
                                       form.second_input<Factor>(input)};
    return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<int>(0),
                                              static_cast<T*>(output), length, cuda::std::plus<>{},
                                              product, zero, gpu_stream());
  };
  switch (form.kind) {
  case Kind::dot:
    return form.type == Type::f32 ? sum_of(0.0F, 0.0F) : sum_of(0.0, 0.0);
  case Kind::masked_sum:
    return sum_of(0.0F, false);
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
  if (form.kind == Kind::fused || is_exact(form.kind)) {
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
