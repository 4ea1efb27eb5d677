#include <truefold/backends/kokkos/device/dense/plan.hpp>

namespace truefold::detail::kokkos {
namespace {

/// In a short row, the elements before and after the whole packs would be much of the work.
bool suits_rows(const gpu::Planning& p) {
  if (p.traits.is_expression()) {
    return p.is_flat();
  }
  const int width = p.work.pack_width;
  const auto kept = std::span(p.shape.kept.dims).first(p.shape.kept.rank);
  const bool are_whole_packs =
      p.shape.length() % width == 0 && p.traits.address / p.traits.element_bytes % width == 0 &&
      std::ranges::all_of(kept, [&](const Dim& dim) { return dim.stride % width == 0; });
  return p.shape.contiguous_rows() && !p.is_short() &&
         (are_whole_packs || p.shape.length() >= std::int64_t{gpu::warp_size} * width);
}

Walk walk_for(const gpu::Planning& p) {
  if (p.shape.length() == 0 || p.shape.outputs() == 0) {
    return Walk::expression;
  }
  if (has_rows(p.traits) && suits_rows(p)) {
    return Walk::rows;
  }
  return has_wide_columns(p.traits) && p.shape.outputs() > 1 && p.has_wide_columns()
             ? Walk::wide_columns
             : Walk::expression;
}

} // namespace

DevicePlan::DevicePlan(const Shape& shape, const KernelTraits& traits,
                       const gpu::DeviceLimits& device) {
  const gpu::Planning p{shape, traits, device};
  gpu::Plan& plan = *this;
  walk = walk_for(p);
  switch (walk) {
  case Walk::rows:
    plan = p.spread(p.packed_row_share(), 1);
    name = "rows";
    break;
  case Walk::wide_columns:
    plan = p.spread(p.share(p.work.wide_columns, p.work.wide_column_loads),
                    p.width_for(p.work.wide_columns));
    plan.outputs.size = p.work.wide_columns;
    name = "wide columns";
    break;
  case Walk::expression:
    plan = gpu::plan_expression(p);
    name = "expression";
    break;
  }
  // Every state passes through the team's scratch, which has some padding besides.
  shared_bytes = threads() * outputs.size * traits.state_bytes;
}

gpu::Plan finishing_plan(std::int64_t outputs, int splits, int state_bytes,
                         const gpu::DeviceLimits& device) {
  const int threads =
      gpu::fitting(device.block_shared_bytes(), state_bytes, gpu::max_finish_threads);
  gpu::Plan plan{.width = 1, .lanes = gpu::power_of_two_down(splits / 2, threads)};
  plan.groups = threads / plan.lanes;
  plan.blocks = divide_up(outputs, plan.groups);
  return plan;
}

} // namespace truefold::detail::kokkos
