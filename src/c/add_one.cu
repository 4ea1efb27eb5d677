#include "calls.hpp"

#include <truefold/backends/cuda/launch.cuh>

namespace truefold::detail::c {

struct AddOne {
  Results<std::int64_t> positions;
  __device__ void operator()(std::int64_t output) const { ++*positions.target(output); }
};

void add_one_on_device(const char* call, CudaStream stream, const Argument& positions) {
  const Dims dims = Traversal(positions.layout, AxisSet{0}).output(positions.layout);
  if (dims.size > 0) {
    auto* const data = static_cast<std::int64_t*>(const_cast<void*>(positions.data));
    cuda::for_each_index(cuda::Workspace(call, {stream.get(), -1}), dims.size,
                         AddOne{{data + dims.start, IndexMap(dims)}});
  }
}

} // namespace truefold::detail::c
