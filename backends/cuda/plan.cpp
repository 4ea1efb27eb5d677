#include "kernel_work.hpp"

#include <limits>
#include <numeric>
#include <sstream>
#include <stdexcept>

namespace truefold::detail::cuda {

std::int64_t packs_per_run(const Shape& shape, const Footprint& footprint) {
  const int width = thread_work(footprint).pack_width;
  // The runs' starts differ by multiples of this.
  std::int64_t step = width;
  for (const Dims& dims : {shape.kept, shape.reduced.slower()}) {
    for (int level = 0; level < dims.rank; ++level) {
      step = std::gcd(step, dims.dims[level].stride);
    }
  }
  const auto first = static_cast<std::int64_t>(footprint.address / footprint.element_bytes % step);
  return divide_up(width - step + first + shape.reduced.fastest().extent, width);
}

Plan complete(const Launch& launch, const Shape& shape, const Footprint& footprint) {
  const ThreadWork work = thread_work(footprint);
  const int columns = outputs_per_thread(launch.kernel, work);
  const auto state_bytes = static_cast<std::size_t>(footprint.state_bytes);
  Plan plan{launch};
  plan.chain =
      divide_up(places_of(launch.kernel, shape, footprint),
                std::int64_t{batch_size(launch.kernel, work)} * launch.lanes * launch.splits);
  if (launch.kernel == Kernel::flat) {
    plan.blocks = 1;
    plan.shared_bytes = max_block_warps * footprint.state_bytes;
    plan.mail_bytes = (launch.splits - 1) * mailbox_bytes(state_bytes);
  } else if (launch.kernel == Kernel::tiles) {
    plan.slabs_per_tile = slabs_per_tile(shape, footprint, work);
    plan.blocks = divide_up(shape.outputs() / shape.inner(), plan.slabs_per_tile);
    plan.shared_bytes = tile_capacity(work) * footprint.element_bytes;
  } else {
    if (launch.kernel == Kernel::periodic) {
      const int places = launch.width * work.wide_columns;
      plan.blocks = shape.outputs() / shape.inner();
      plan.shared_bytes = places * footprint.state_bytes;
      plan.chain = divide_up(plan.chain, places / shape.inner());
    } else {
      plan.blocks = divide_up(threads_across(launch.kernel, shape, work),
                              std::int64_t{launch.groups} * launch.width);
      plan.shared_bytes = launch.lanes > 1 ? launch.threads() * columns * footprint.state_bytes : 0;
    }
    if (launch.splits > 1) {
      plan.partials_bytes = shape.outputs() * launch.splits * state_bytes;
      plan.finish_lanes =
          power_of_two_down(launch.splits / 2, finish_threads(footprint.state_bytes));
    }
  }
  return plan;
}

unsigned checked_blocks(std::int64_t blocks) {
  if (blocks > std::numeric_limits<int>::max()) {
    throw std::length_error("truefold: the reduction needs " + std::to_string(blocks) +
                            " blocks, more than a CUDA grid has");
  }
  return static_cast<unsigned>(blocks);
}

const char* name_of(Kernel kernel) {
  constexpr std::array names{"flat",    "rows", "runs",         "tiles",   "periodic",
                             "shifted", "tiny", "wide columns", "columns", "strided"};
  return names.at(static_cast<std::size_t>(kernel));
}

std::string to_string(const Plan& plan, const Shape& shape) {
  std::ostringstream text;
  text << "CUDA " << name_of(plan.kernel) << " kernel on " << shape << ": " << plan.blocks
       << " blocks x " << plan.splits << " splits, of " << plan.groups << " groups x " << plan.lanes
       << " lanes x " << plan.width << " wide; " << plan.shared_bytes << " B shared, "
       << plan.mail_bytes + plan.partials_bytes << " B scratch";
  return text.str();
}

} // namespace truefold::detail::cuda
