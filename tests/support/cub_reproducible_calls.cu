// CUB's sum in its gpu_to_gpu mode, which stands beside the exact sum. It needs CUB 3.2.
#include "cuda_check.hpp"
#include "typed.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

#if CUB_VERSION >= 300200
#include <cuda/memory_resource>

namespace support {

/// Hands CUB the same scratch memory on every call.
struct KeptScratch {
  Buffer* buffer;

  void* allocate_sync(std::size_t bytes, std::size_t /*alignment*/) const {
    if (buffer->bytes() < static_cast<std::int64_t>(bytes)) {
      *buffer = Buffer(Memory::gpu, static_cast<std::int64_t>(bytes));
    }
    return buffer->data();
  }
  void* allocate(cuda::stream_ref /*stream*/, std::size_t bytes, std::size_t alignment) const {
    return allocate_sync(bytes, alignment);
  }
  void deallocate_sync(void*, std::size_t, std::size_t) const noexcept {}
  void deallocate(cuda::stream_ref, void*, std::size_t, std::size_t) const noexcept {}
  bool operator==(const KeptScratch&) const = default;
};

namespace {

struct ReproducibleCalls {
  static constexpr bool has(Op /*op*/) { return true; }

  template <Type type, Op> static Call make(const Problem& problem) {
    using T = Element<type>;
    return [length = static_cast<int>(problem.input.size()),
            scratch = Buffer(Memory::gpu, 1)](const void* input, void* output) mutable {
      const cuda::std::execution::env environment{
          cuda::execution::require(cuda::execution::determinism::gpu_to_gpu),
          cuda::std::execution::prop{cuda::mr::get_memory_resource_t{}, KeptScratch{&scratch}},
          cuda::stream_ref{gpu_stream()}};
      check(cub::DeviceReduce::Sum(static_cast<const T*>(input), static_cast<T*>(output), length,
                                   environment),
            "CUB");
    };
  }
};

const Engine cub_engine{"cub", Memory::gpu, Accuracy::loose};
const bool added = add_calls<ReproducibleCalls, Type::f32, Op::exact_sum>(cub_engine) &&
                   add_calls<ReproducibleCalls, Type::f64, Op::exact_sum>(cub_engine);

} // namespace
} // namespace support
#endif
