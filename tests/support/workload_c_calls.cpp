// The workloads that C can ask for.
#include "engine.hpp"

#include <truefold/truefold.h>

#include <stdexcept>

namespace support {
namespace {

constexpr Memory memory = TRUEFOLD_DETAIL_HAS_GPU ? Memory::gpu : Memory::host;

truefold_array array_of(Type type, const Layout& layout) {
  const truefold_type own = type == Type::boolean
                                ? TRUEFOLD_BOOL
                                : (type == Type::f32 ? TRUEFOLD_FLOAT : TRUEFOLD_DOUBLE);
  return (memory == Memory::host ? truefold_host_array : truefold_device_array)(
      nullptr, own, static_cast<int>(layout.extents.size()), layout.extents.data(),
      layout.strides.data());
}

Call make(const Workload& load) {
  const std::map<Recipe, truefold_operator> operators{
      {Recipe::masked_sum, TRUEFOLD_SUM},
      {Recipe::masked_max, TRUEFOLD_MAX},
      {Recipe::weighted_mean, TRUEFOLD_MEAN},
      {Recipe::exact_weighted_mean, TRUEFOLD_EXACT_MEAN},
      {Recipe::dot, TRUEFOLD_SUM},
      {Recipe::exact_dot, TRUEFOLD_EXACT_SUM}};
  if (!operators.contains(load.recipe)) {
    return {};
  }
  return [load, op = operators.at(load.recipe),
          axes = std::vector<int>(load.axes.begin(), load.axes.end()),
          places = load.problem_of(0).output](const void* input, void* output) {
    std::array<truefold_array, 3> arrays{};
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
      arrays.at(i) = array_of(load.type_of(i), load.arrays[i].layout);
      arrays.at(i).data = const_cast<std::byte*>(load.data_of<std::byte>(i, input));
    }
    truefold_array out = array_of(load.type, places);
    out.data = output;
    const truefold_options options{
        .mask = has_mask(load.recipe) ? &arrays.at(load.arrays.size() - 1) : nullptr,
        .stream = memory == Memory::gpu ? gpu_queue() : nullptr,
        .weights = has_weights(load.recipe) ? &arrays[1] : nullptr,
        .factors = has_mask(load.recipe) ? nullptr : &arrays[1]};
    if (truefold_reduce_axis(op, arrays[0], out, static_cast<int>(axes.size()), axes.data(),
                             &options) != TRUEFOLD_SUCCESS) {
      throw std::runtime_error(truefold_error_message());
    }
  };
}

[[maybe_unused]] const bool added = [] {
  register_engine({"from_c", memory, Accuracy::documented}).workloads = {{Type::f32, make},
                                                                         {Type::f64, make}};
  return true;
}();

} // namespace
} // namespace support
