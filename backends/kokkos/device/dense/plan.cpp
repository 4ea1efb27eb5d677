#include <truefold/backends/kokkos/device/dense/plan.hpp>

#include <truefold/backends/gpu/kernels/tiny.hpp>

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

/// A tile gives each lane few elements, and those one at a time. That costs more than loads which
/// lie less well together, once an element is much work or an output needs many lanes.
bool suits_tiles(const gpu::Planning& p) {
  const std::int64_t length = p.shape.length();
  if (p.has_wide_columns() && p.shape.inner() * p.traits.element_bytes >= gpu::sector_bytes) {
    return false;
  }
  if (suits_rows(p)) {
    return !p.has_large_state() && p.traits.element_bytes >= gpu::word_bytes &&
           length < gpu::tile_threads;
  }
  return !p.has_large_state() || p.traits.element_bytes <= gpu::word_bytes || length < 16;
}

/// Every state passes through the team's scratch, which has some padding besides.
DevicePlan walking(const gpu::Planning& p, DenseKernel kernel, const char* name, gpu::Plan plan) {
  plan.name = name;
  plan.shared_bytes = plan.threads() * plan.outputs.size * p.traits.state_bytes;
  return {plan, kernel};
}

template <class Rule>
std::optional<DevicePlan> by_rule(const gpu::Planning& p, DenseKernel kernel) {
  std::optional<gpu::Plan> plan = Rule::plan(p);
  if (!plan) {
    return {};
  }
  plan->name = Rule::name;
  return DevicePlan{*plan, kernel};
}

/// The first kernel that suits the job, before the one that takes any.
std::optional<DevicePlan> special_plan(const gpu::Planning& p) {
  const bool has_many = p.shape.outputs() > 1;
  if (has_many && has_tiny(p.traits)) {
    if (const auto plan = by_rule<gpu::Tiny>(p, DenseKernel::tiny)) {
      return plan;
    }
  }
  if (has_many && has_tiles(p.traits) && suits_tiles(p)) {
    if (const auto plan = by_rule<gpu::Tiles>(p, DenseKernel::tiles)) {
      return plan;
    }
  }
  if (has_rows(p.traits) && suits_rows(p)) {
    gpu::ThreadShare share = p.packed_row_share();
    // Without shuffles, even a small state is dear to combine, so a row gets few lanes.
    share.busy_lanes = std::min<std::int64_t>(share.busy_lanes, gpu::line_bytes / gpu::pack_bytes);
    return walking(p, DenseKernel::rows, "rows", p.spread(share, 1));
  }
  if (has_many && has_wide_columns(p.traits) && p.has_wide_columns()) {
    const int columns = p.work.wide_columns;
    gpu::Plan plan = p.spread(p.share(columns, p.work.wide_column_loads), p.width_for(columns));
    plan.outputs.size = columns;
    return walking(p, DenseKernel::wide_columns, "wide columns", plan);
  }
  return {};
}

} // namespace

DevicePlan make_plan(const Shape& shape, const KernelTraits& traits,
                     const gpu::DeviceLimits& device) {
  const gpu::Planning p{shape, traits, device};
  if (shape.length() > 0 && shape.outputs() > 0) {
    if (const auto plan = special_plan(p)) {
      return *plan;
    }
  }
  return walking(p, DenseKernel::expression, "expression", gpu::plan_expression(p));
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
