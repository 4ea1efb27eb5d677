#include <truefold/backends/gpu/plan/plan.hpp>

#include <sstream>

namespace truefold::detail::gpu {

bool Planning::is_flat() const {
  const auto place = [](const RawInput& own) {
    return reinterpret_cast<std::uintptr_t>(own.data) / own.element_bytes + own.origin;
  };
  const auto in_same_packs = [&](const RawInput& array) {
    return array.element_bytes > 0 && array.shape.contiguous_rows() &&
           (place(array) - place(traits.arrays[0])) % work.pack_width == 0;
  };
  return shape.outputs() == 1 && shape.contiguous_rows() &&
         std::ranges::all_of(traits.arrays, in_same_packs);
}

// Every pack must be aligned. The results are stored uncoalesced, which in a short reduction costs
// more than the loads save.
bool Planning::has_wide_columns() const {
  constexpr int min_length = 64;
  const int width = work.wide_columns;
  const auto whole_packs = [&](const Dims& dims, int first_level) {
    return std::all_of(dims.dims.begin() + first_level, dims.dims.begin() + dims.rank,
                       [&](const Dim& dim) { return dim.stride % width == 0; });
  };
  return width > 1 && shape.length() >= min_length && shape.inner() % width == 0 &&
         shape.kept.fastest().stride == 1 && whole_packs(shape.kept, 1) &&
         whole_packs(shape.reduced, 0) &&
         traits.address % (static_cast<std::uintptr_t>(width) * traits.element_bytes) == 0;
}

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

ThreadShare Planning::row_share(int batch, std::int64_t places) const {
  ThreadShare own = share(1, batch, places);
  if (has_large_state()) {
    // Eight lanes of a row read a whole cache line.
    own.busy_lanes = std::min<std::int64_t>(places / batch / 2, 8);
  }
  return own;
}

ThreadShare Planning::packed_row_share() const {
  ThreadShare own = row_share(work.pack_width * work.pack_loads, shape.length());
  if (!has_large_state()) {
    own.busy_lanes = divide_up(own.places, own.batch) * 4 / 3;
  }
  return own;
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

int output_tile_length(const Shape& shape) {
  // Fewer scattered results cost less than the kernel that takes what the tiles leave over, and
  // those of a longer reduction cost less than scattered reads.
  if (shape.outputs() < 1 << 19 || shape.length() == 0 || shape.length() > 16) {
    return 1;
  }
  // Eight floats fill a sector, and more make a warp read too many places at once. But where the
  // results are a fifth of the traffic or more, their stores count for more than that.
  return shape.length() <= max_tiny_length ? 16 : 8;
}

std::string describe(const char* backend, const Plan& plan, const Shape& shape) {
  std::ostringstream text;
  text << backend << ' ' << plan.name << " kernel on " << shape << ": " << plan.blocks
       << " blocks x " << plan.splits << " splits, of " << plan.groups << " groups x " << plan.lanes
       << " lanes x " << plan.width << " wide; " << plan.shared_bytes << " B shared, "
       << plan.block_partials_bytes + plan.partials_bytes << " B scratch";
  return text.str();
}

} // namespace truefold::detail::gpu
