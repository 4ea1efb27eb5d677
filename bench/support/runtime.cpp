#include "truefold_calls.hpp"

#include <optional>

namespace support {
namespace {

template <class Where, Type type, Op op>
std::string plan_for([[maybe_unused]] const Problem& problem, [[maybe_unused]] const void* input) {
  if constexpr (is_built(type, op)) {
    const typename Where::template Array<const Element<type>> array(
        static_cast<const Element<type>*>(input), problem.input.extents, problem.input.strides);
    return truefold::plan_axis(Where::exec(), array, problem.axes, Operator<op>{});
  } else {
    return "";
  }
}

template <class Where, std::size_t... Pair>
std::string plan_among(const Problem& problem, const void* input,
                       std::index_sequence<Pair...> /*pairs*/) {
  constexpr std::array<std::string (*)(const Problem&, const void*), sizeof...(Pair)> plans{
      plan_for<Where, all_types[Pair / all_ops.size()], all_ops[Pair % all_ops.size()]>...};
  return plans.at(static_cast<std::size_t>(problem.type) * all_ops.size() +
                  static_cast<std::size_t>(problem.op))(problem, input);
}

} // namespace

#ifdef KOKKOS_ENABLE_CUDA
const Kokkos::Cuda& OnKokkosCuda::exec() {
  static std::optional<Kokkos::Cuda> instance;
  if (!instance) {
    instance.emplace(gpu_stream());
    Kokkos::push_finalize_hook([] { instance.reset(); });
  }
  return *instance;
}
#endif

Runtime::Runtime() { Kokkos::initialize(); }
Runtime::~Runtime() { Kokkos::finalize(); }

std::string Runtime::obstacle() {
#ifdef KOKKOS_ENABLE_CUDA
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) {
    return "this Kokkos was built for CUDA, and there is no usable GPU";
  }
#endif
  return "";
}

int Runtime::host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

std::string plan_of([[maybe_unused]] Memory memory, const Problem& problem, const void* input) {
  constexpr std::make_index_sequence<all_types.size() * all_ops.size()> pairs;
#if TRUEFOLD_BACKEND_CUDA
  if (memory == Memory::gpu) {
    return plan_among<OnStream>(problem, input, pairs);
  }
#endif
  return plan_among<OnHost>(problem, input, pairs);
}

} // namespace support
