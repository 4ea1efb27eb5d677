#include <truefold/backends/cuda/dense/kernels.cuh>

namespace truefold::detail::cuda {
namespace {

Plan named(const char* name, Plan plan) {
  plan.name = name;
  return plan;
}

template <class Last> Plan first_plan(const Planning& planning, Ranked<> /*none*/) {
  return named(Last::name, Last::plan(planning));
}

template <class Last, class Kernel, class... Later>
Plan first_plan(const Planning& planning, Ranked<Kernel, Later...> /*kernels*/) {
  const Shape& shape = planning.shape;
  if (shape.length() > 0 && shape.outputs() > 0 &&
      is_compiled<Kernel>(planning.traits, shape.outputs() == 1)) {
    if (const std::optional<Plan> plan = Kernel::plan(planning)) {
      return named(Kernel::name, *plan);
    }
  }
  return first_plan<Last>(planning, Ranked<Later...>{});
}

} // namespace

Plan make_plan(const Shape& shape, const KernelTraits& traits, const DeviceLimits& device) {
  const Planning planning{shape, traits, device};
  return traits.is_expression() ? first_plan<ExpressionKernel>(planning, FlatExpressionKernels{})
                                : first_plan<StridedKernel>(planning, DenseKernels{});
}

} // namespace truefold::detail::cuda
