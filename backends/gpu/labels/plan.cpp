#include <truefold/backends/gpu/labels/plan.hpp>

#include <numeric>

namespace truefold::detail::gpu {

LabelShape::LabelShape(const Shape& shape, std::span<const RawInput> arrays, std::uint64_t labels)
    : inner{1} {
  const Groups own(arrays.back());
  columns = shape.outputs() / own.count;
  length = shape.length();
  groups = own.count;
  first_label = own.first;
  inner = {own.inner};
  abreast = own.inner > 1 && shape.across_outputs() ? std::min(shape.abreast(), own.inner) : 1;

  run = length;
  for (std::size_t slot = 0; slot < arrays.size(); ++slot) {
    if ((labels & bit_of_slot(slot)) != 0) {
      const auto& [kept, reduced] = arrays[slot].shape;
      shares_labels = shares_labels && kept.rank == 1 && kept.fastest().stride == 0;
      run = std::gcd(run, reduced.fastest().stride == 0 ? reduced.fastest().extent : 1);
    }
  }
}

TallyPlan::TallyPlan(const LabelShape& shape, const Slots& slots, const TallySize& size, int batch,
                     bool in_runs, const DeviceLimits& device, int most_bytes)
    : across(shape.abreast > 1),
      batches(std::max<std::int64_t>(divide_up(shape.length, batch), 1)) {
  if (in_runs) {
    // A run's first batch may start up to a pack in front of it.
    const int pack = std::min(batch, pack_width);
    run_batches = {divide_up(shape.run + pack - std::gcd(shape.run, pack), batch)};
    batches = shape.length / shape.run * run_batches.size;
  }
  lanes = power_of_two_down(batches, across ? threads / power_of_two_down(shape.abreast, warp_size)
                                            : threads);
  width = static_cast<int>(std::min<std::int64_t>(threads / lanes, slots.columns));
  const std::int64_t tiles = divide_up(slots.columns, width);

  // Each team clears a table and adds it up, so there are few. But a word counts 2^31 elements.
  const std::int64_t rounds = divide_up(batches, lanes);
  const std::int64_t resident = device.resident_blocks(2 * threads, threads, 0);
  const std::int64_t wanted =
      tiles <= resident / 4 ? resident / tiles : divide_up(4 * resident, tiles);
  splits = std::max(std::min(wanted, divide_up(rounds, 2)), divide_up(shape.length, 1 << 30));
  teams = tiles * splits;

  // Any row may start with a key of 64 bits.
  const std::int64_t team_slots = (slots.groups * width + 1) / 2 * 2;
  constexpr int wide_window = 10;
  const std::int64_t wanted_rows =
      size.words + size.windows * std::min(size.most_window, wide_window);
  const std::int64_t most_rows =
      std::max(std::min(wanted_rows, most_bytes / word_bytes / team_slots),
               device.block_shared_bytes() / word_bytes / team_slots);
  const std::int64_t most_window = (most_rows - size.words) / std::max(size.windows, 1);
  if (most_rows < size.words || most_window < size.least_window ||
      shape.length / splits < slots.groups) {
    return;
  }
  window = static_cast<int>(std::min<std::int64_t>(most_window, size.most_window));
  rows = size.words + size.windows * window;
  copies = power_of_two_down(std::min(most_rows / rows, shape.length / splits / slots.groups),
                             across ? std::max(warp_size / width, 1) : std::min(lanes, warp_size));
  pitch = static_cast<int>(team_slots) * copies;
}

Slots first_slots(const LabelShape& shape, const TallySize& size) {
  // More groups than fit take several passes over the input.
  constexpr std::int64_t most_bytes = std::int64_t{1} << 30;
  const std::int64_t most = most_bytes / (size.cells * std::int64_t{sizeof(std::int64_t)});
  const std::int64_t groups = divide_up(shape.groups, divide_up(shape.groups, most));
  return {0, std::min(shape.columns, most / groups), 0, groups};
}

bool suits_lists(const LabelShape& shape) {
  // With more elements, a chain would be too long, or the threads too few.
  return shape.shares_labels && shape.abreast >= warp_size / 2 &&
         shape.length <= std::int64_t{4} * max_chain && shape.columns >= 16 * shape.length;
}

} // namespace truefold::detail::gpu
