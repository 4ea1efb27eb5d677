#include <truefold/backends/cuda/plan/plan.hpp>

#include <sstream>

namespace truefold::detail::cuda {

int Planning::width_for(int outputs_per_thread) const {
  const std::int64_t threads = divide_up(shape.abreast(), outputs_per_thread);
  return threads <= std::int64_t{2} * warp_size ? static_cast<int>(threads) : warp_size;
}

ThreadShare Planning::share(int outputs, int batch, std::int64_t places) const {
  places = places < 0 ? shape.length() : places;
  return {outputs,
          batch,
          places,
          divide_up(shape.outputs(), outputs),
          has_large_state() ? places / batch / thread_batches() : places / batch * 2 / 3,
          max_block_threads,
          work.min_blocks};
}

// Best is one wave of blocks that fills the card. Where that cannot be had, many short waves hide
// the last one's idle multiprocessors.
Plan Planning::spread(const ThreadShare& share, int width) const {
  const int thread_bytes = share.outputs * traits.state_bytes;
  const int most_threads =
      power_of_two_down(device.block_shared_bytes() / thread_bytes, max_block_threads);
  const std::int64_t batches = std::max<std::int64_t>(divide_up(share.places, share.batch), 1);
  const std::int64_t groups = std::max<std::int64_t>(divide_up(share.threads, width), 1);
  const std::int64_t capacity =
      resident_blocks(share.min_blocks, most_threads, most_threads * thread_bytes) * most_threads;

  // Lanes that make a warp's loads adjacent come first, and those that keep the chains short.
  const auto accurate = static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(divide_up(batches, max_chain))));
  const std::int64_t least =
      std::max<std::int64_t>(power_of_two_down(share.busy_lanes, warp_size / width), accurate);
  const auto plan_with = [&](std::int64_t sharing, int threads) {
    Plan plan{width, power_of_two_down(std::max(sharing, least),
                                       std::min(threads / width, share.most_lanes))};
    plan.groups = std::max(std::min(block_threads, threads) / (width * plan.lanes), 1);
    plan.splits = bounded_splits(sharing / plan.lanes, divide_up(batches, plan.lanes));
    return plan;
  };

  const std::int64_t affordable = capacity / (groups * width);
  if (affordable >= batches) {
    return completed(plan_with(batches, std::min(block_threads, most_threads)), share);
  }
  Plan one_wave = plan_with(affordable, most_threads);
  const std::int64_t blocks = divide_up(groups, one_wave.groups);
  const std::int64_t resident =
      resident_blocks(share.min_blocks, one_wave.threads(), one_wave.threads() * thread_bytes);
  if (one_wave.splits > 1) {
    one_wave.splits = bounded_splits(resident / blocks, divide_up(batches, one_wave.lanes));
  }
  const std::int64_t launched = blocks * one_wave.splits;
  if (launched <= resident && waves_of(launched, resident) >= share.min_fill) {
    return completed(one_wave, share);
  }

  const std::int64_t sharing =
      std::min(divide_up(many_waves * capacity, groups * width), batches / thread_batches());
  // A block keeps its registers until its slowest thread has finished a large state.
  Plan waves = plan_with(sharing, std::min(has_large_state() ? 128 : block_threads, most_threads));
  // A second kernel is not worth its launch once the outputs alone make two waves.
  if (divide_up(groups, waves.groups) >= 2 * resident) {
    waves.splits = bounded_splits(1, divide_up(batches, waves.lanes));
  }
  return completed(waves, share);
}

Plan Planning::completed(Plan plan, const ThreadShare& share) const {
  plan.chain = divide_up(share.places, std::int64_t{share.batch} * plan.lanes * plan.splits);
  plan.blocks = divide_up(share.threads, std::int64_t{plan.groups} * plan.width);
  plan.shared_bytes = plan.lanes > 1 ? plan.threads() * share.outputs * traits.state_bytes : 0;
  plan.partials_bytes = plan.splits > 1 ? shape.outputs() * plan.splits * traits.state_bytes : 0;
  return plan;
}

int Planning::bounded_splits(std::int64_t wanted, std::int64_t batches_per_lane) const {
  // This keeps the finishing kernel's chains at half of max_chain.
  constexpr std::int64_t max_splits = std::int64_t{max_chain} / 2 * max_finish_threads;
  const std::int64_t room = static_cast<std::int64_t>(max_partials_bytes) / traits.state_bytes /
                            std::max<std::int64_t>(shape.outputs(), 1);
  const std::int64_t needed = std::max(wanted, divide_up(batches_per_lane, max_chain));
  return static_cast<int>(std::max<std::int64_t>(std::min({needed, room, max_splits}), 1));
}

std::string to_string(const Plan& plan, const Shape& shape) {
  std::ostringstream text;
  text << "CUDA " << plan.name << " kernel on " << shape << ": " << plan.blocks << " blocks x "
       << plan.splits << " splits, of " << plan.groups << " groups x " << plan.lanes << " lanes x "
       << plan.width << " wide; " << plan.shared_bytes << " B shared, "
       << plan.block_partials_bytes + plan.partials_bytes << " B scratch";
  return text.str();
}

} // namespace truefold::detail::cuda
