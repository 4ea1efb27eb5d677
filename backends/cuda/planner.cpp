// Chooses the kernel for a shape, and how many threads share each output.
#include "kernel_work.hpp"

#include <numeric>
#include <optional>
#include <tuple>

namespace truefold::detail::cuda {
namespace {

/// How many waves a grid makes.
double fill(std::int64_t blocks, std::int64_t resident) {
  return static_cast<double>(blocks) / static_cast<double>(resident);
}

class Planner {
public:
  Planner(const Shape& shape, const Footprint& footprint, const DeviceLimits& device)
      : shape_(shape), footprint_(footprint), device_(device), work_(thread_work(footprint)) {}

  Launch choose() const {
    if (shape_.length() == 0 || shape_.outputs() == 0 || !footprint_.stored) {
      return strided();
    }
    // Only the columns kernels can give each lane one unbroken stretch of the reduction.
    const bool interleaves = !footprint_.ordered;
    if (interleaves && shape_.outputs() == 1 && shape_.contiguous_rows()) {
      return flat();
    }
    if (shape_.length() > 1 && shape_.length() <= max_tiny_length) {
      return {Kernel::tiny, block_threads};
    }
    if (interleaves && shape_.length() > 1 && suits_tiles()) {
      return tiles();
    }
    if (interleaves && shape_.contiguous_rows() && !is_short()) {
      return spread(Kernel::rows, 1);
    }
    if (interleaves && has_tiny_runs()) {
      return narrow_columns(fitting(tiny_runs_span_bytes, run_bytes(), warp_size));
    }
    if (interleaves && suits_runs()) {
      return spread(Kernel::runs, 1);
    }
    if (suits_wide_columns()) {
      return wide_columns();
    }
    if (const std::optional<Launch> launch = periodic()) {
      return *launch;
    }
    if (suits_shifted()) {
      return spread(Kernel::shifted, width_for(work_.wide_columns));
    }
    if (shape_.abreast() >= warp_size) {
      return spread(Kernel::columns, width_for(work_.columns));
    }
    if (is_short() ||
        ((shape_.across_outputs() || has_tiny_runs()) && shape_.length() <= max_short_length)) {
      return spread(Kernel::columns, warp_size);
    }
    if (interleaves && shape_.across_outputs() && has_costly_offsets()) {
      return narrow_columns(shape_.abreast());
    }
    return has_tiny_runs() ? spread(Kernel::strided, warp_size) : strided();
  }

  Launch strided() const { return spread(Kernel::strided, width_for(1)); }

private:
  std::int64_t resident_blocks(Kernel kernel, int threads, int shared_bytes) const {
    const int blocks = kernel == Kernel::rows ? work_.min_row_blocks : work_.min_blocks;
    return device_.resident_blocks(blocks * max_block_threads, threads, shared_bytes);
  }

  /// A small array is bound by latency. It gets one batch for each thread, in the smallest blocks
  /// whose letters the last block can collect in one round. A large one gets one wave of blocks.
  Launch flat() const {
    const std::int64_t batches = divide_up(shape_.length(), batch_size(Kernel::flat, work_));
    if (batches <= max_block_threads) {
      return {Kernel::flat, 1, batches <= block_threads ? block_threads : max_block_threads};
    }
    int threads = 2 * warp_size;
    while (threads < max_block_threads &&
           batches > std::int64_t{letters_at_once(footprint_.state_bytes)} * threads * threads) {
      threads *= 2;
    }
    const std::int64_t resident =
        resident_blocks(Kernel::flat, threads, max_block_warps * footprint_.state_bytes);
    const std::int64_t accurate = divide_up(batches, std::int64_t{threads} * max_chain);
    const auto mailboxes =
        static_cast<std::int64_t>(max_mail_bytes / mailbox_bytes(footprint_.state_bytes));
    const std::int64_t blocks = std::min(
        {divide_up(batches, threads), resident * divide_up(accurate, resident), mailboxes});
    return {Kernel::flat, 1, threads, 1, static_cast<int>(blocks)};
  }

  /// Combining and finishing such a state costs as much as many elements do.
  bool has_large_state() const { return footprint_.state_bytes > max_small_state_bytes; }

  /// With this many batches, a thread's set-up and its share in the combining cost little.
  int thread_batches() const {
    return has_large_state() ? min_large_state_batches : min_thread_batches;
  }

  /// Whether a dense array's rows have no loose ends, or are so long that those cost little.
  bool suits_wide_rows() const {
    const std::int64_t bytes = shape_.length() * footprint_.element_bytes;
    const int alignment = has_large_state() ? sector_bytes : pack_bytes;
    return bytes >= min_long_row_bytes ||
           (bytes > pack_bytes && bytes % alignment == 0 && footprint_.address % pack_bytes == 0);
  }

  /// With so few elements to an output, a thread needs several outputs to keep its loads in flight.
  bool is_short() const {
    return shape_.length() <= work_.strided_loads / (shape_.across_outputs() ? 1 : 2);
  }

  bool suits_tiles() const {
    if (!shape_.dense() || !footprint_.packs ||
        tile_capacity(work_) * footprint_.element_bytes > device_.block_shared_bytes()) {
      return false;
    }
    // Only the leader is copied to the tile. Other kernels read companions better, if they can.
    if (footprint_.companion_bytes > 0 &&
        (shape_.inner() == 1 ? shape_.length() : shape_.inner()) >= warp_size) {
      return false;
    }
    // A tile gives each lane few elements, and those one at a time.
    const bool is_costly = has_large_state() || footprint_.element_bytes < 4;
    if (shape_.inner() == 1 ? is_costly && (suits_wide_rows() || is_short())
                            : has_large_state() && suits_wide_columns() &&
                                  shape_.inner() * footprint_.element_bytes >= sector_bytes) {
      return false;
    }
    // A tile is a block's only loads, so it must be well filled, unless it holds the whole array.
    const std::int64_t used = slabs_per_tile(shape_, footprint_, work_) * shape_.inner();
    return used >= shape_.outputs() ||
           4 * used * shape_.length() >= 3 * std::int64_t{tile_capacity(work_)};
  }

  Launch tiles() const {
    const std::int64_t outputs =
        std::min(shape_.outputs(), slabs_per_tile(shape_, footprint_, work_) * shape_.inner());
    const int least_batches = has_large_state() ? min_large_state_tile_batches : min_tile_batches;
    const int lanes = power_of_two_down(
        std::min({tile_threads / outputs, shape_.length() / work_.tile_reads / least_batches,
                  warp_size / shape_.inner()}),
        warp_size);
    return {Kernel::tiles, 1, lanes, tile_threads / lanes};
  }

  /// Whether the output's elements lie in runs, and the next output's run comes before its own
  /// next.
  bool runs_alternate() const {
    return shape_.reduced.rank > 1 && shape_.reduced.fastest().stride == 1 &&
           shape_.kept.fastest().extent > 1 &&
           shape_.kept.fastest().stride < shape_.reduced.dims[1].stride;
  }

  int run_bytes() const {
    return static_cast<int>(shape_.reduced.fastest().extent) * footprint_.element_bytes;
  }

  /// Those are read best by neighbouring threads that take neighbouring outputs. Lanes that keep
  /// the order read far apart, so there the outputs alone must make a warp's loads adjacent.
  bool has_tiny_runs() const {
    if (!runs_alternate() || shape_.reduced.fastest().extent > max_tiny_run) {
      return false;
    }
    const bool fits_pack = run_bytes() <= pack_bytes;
    return footprint_.ordered ? fits_pack && shape_.outputs() >= warp_size / 2
                              : fits_pack || shape_.reduced.slower().size >= min_tiny_runs;
  }
  bool has_short_runs() const {
    return runs_alternate() && packs_per_run(shape_, footprint_) <= max_short_run_packs;
  }

  /// With two elements to a pack, finding the packs costs more than wide loads save.
  bool suits_runs() const {
    return has_runs_kernel(footprint_) && shape_.reduced.fastest().stride == 1 &&
           shape_.reduced.rank > 1 && !shape_.across_outputs() &&
           (work_.pack_width > 2 || has_short_runs()) &&
           std::max(shape_.length(), shape_.reduced.reach()) < max_runs_reach;
  }

  /// Wide loads need every pack aligned. Their results are stored uncoalesced, which shows when the
  /// reduction is short.
  bool suits_wide_columns() const {
    const int width = work_.wide_columns;
    const auto whole_packs = [&](const Dims& dims, int first_level) {
      return std::all_of(dims.dims.begin() + first_level, dims.dims.begin() + dims.rank,
                         [&](const Dim& dim) { return dim.stride % width == 0; });
    };
    return width > 1 && shape_.length() >= min_wide_length && shape_.inner() % width == 0 &&
           shape_.kept.fastest().stride == 1 && whole_packs(shape_.kept, 1) &&
           whole_packs(shape_.reduced, 0) &&
           footprint_.address % (static_cast<std::uintptr_t>(width) * footprint_.element_bytes) ==
               0;
  }

  /// The rows must lie a word apart, so that only the outermost can reach past the array.
  bool suits_shifted() const {
    return has_shifted_kernel(footprint_) && shape_.length() >= min_shifted_length &&
           shape_.inner() >= warp_size && shape_.kept.fastest().stride == 1 &&
           shape_.reduced.rank == 1 && shape_.reduced.fastest().stride >= word_bytes;
  }

  /// A block takes a slab, or one of its splits. That needs rows without gaps, and
  /// slabs large enough to outweigh the combining at a block's end.
  std::optional<Launch> periodic() const {
    const std::int64_t pitch = shape_.reduced.fastest().stride;
    if (!has_periodic_kernel(footprint_) || shape_.inner() == 1 || shape_.reduced.rank > 1 ||
        shape_.kept.fastest().stride != 1 || pitch != shape_.inner()) {
      return {};
    }
    const int thread_bytes = work_.wide_columns * footprint_.state_bytes;
    const std::int64_t period = pitch / std::gcd<std::int64_t>(pitch, work_.wide_columns);
    const std::int64_t batches =
        shape_.length() * pitch / (std::int64_t{work_.wide_columns} * work_.wide_column_loads);
    const std::int64_t slabs = shape_.outputs() / shape_.inner();
    const int most_threads =
        std::min(device_.block_shared_bytes() / thread_bytes, max_block_threads);
    // It may have a third fewer batches than usual, since the other kernels' loads are narrower.
    if (period > most_threads ||
        batches < std::max<std::int64_t>(period, warp_size) * thread_batches() * 2 / 3) {
      return {};
    }
    const int usual_threads = std::min(
        most_threads, thread_bytes >= many_state_bytes ? many_state_block_threads : most_threads);
    const auto launch_with = [&](std::int64_t threads, int waves) {
      threads = std::min<std::int64_t>(std::max<std::int64_t>(threads, warp_size), usual_threads);
      Launch launch{Kernel::periodic,
                    static_cast<int>(std::max<std::int64_t>(threads / period, 1) * period)};
      const std::int64_t resident =
          resident_blocks(launch.kernel, launch.width, launch.width * thread_bytes);
      const std::int64_t steps = divide_up(batches, launch.width);
      launch.splits = bounded_splits(std::min(waves * resident / slabs, steps / waves), steps);
      return std::pair(launch, fill(slabs * launch.splits, resident));
    };
    auto [launch, filled] = launch_with(batches, 1);
    const bool is_small = filled <= 1 && std::int64_t{2} * launch.width * launch.splits >= batches;
    if (!is_small && (filled > 1 || filled < min_wave_fill)) {
      std::tie(launch, filled) =
          launch_with(batches / thread_batches(), filled >= 2 ? 1 : many_waves);
    }
    // The scratch memory may hold too few splits to fill the card, or to keep the chains short.
    const bool is_sound = (is_small || filled >= min_wave_fill) &&
                          complete(launch, shape_, footprint_).chain <= max_chain;
    return is_sound ? std::optional(launch) : std::nullopt;
  }

  /// Narrower blocks are more, and may so save the splits and their second kernel.
  Launch wide_columns() const {
    const Launch launch = spread(Kernel::wide_columns, width_for(work_.wide_columns));
    if (launch.splits == 1 && launch.lanes == 2 && launch.width == warp_size) {
      // Two lanes in one warp need no barrier.
      return {launch.kernel, warp_size / 2, 2, 2 * launch.groups};
    }
    const int thread_bytes = work_.wide_columns * footprint_.state_bytes;
    const std::int64_t batches = divide_up(shape_.length(), work_.wide_column_loads);
    const std::int64_t resident =
        resident_blocks(launch.kernel, max_block_threads, max_block_threads * thread_bytes);
    if (launch.splits == 1 || max_block_threads * thread_bytes > device_.block_shared_bytes()) {
      return launch;
    }
    const int load_bytes = work_.wide_columns * footprint_.element_bytes;
    for (int width = fitting(line_bytes / 2, load_bytes, warp_size); width < launch.width;
         width *= 2) {
      const int lanes = power_of_two_down(2 * batches - 1, max_block_threads / width);
      const std::int64_t blocks =
          divide_up(shape_.outputs(), std::int64_t{width} * work_.wide_columns);
      // Half a cache line at a time is enough only where latency counts, and not bandwidth.
      const bool is_small = batches <= std::int64_t{2} * lanes;
      const bool fills_card = width * load_bytes >= line_bytes &&
                              fill(blocks, resident) >= min_narrow_fill &&
                              batches <= std::int64_t{lanes} * max_chain;
      if (blocks <= resident * (max_block_threads / (width * lanes)) && (is_small || fills_card)) {
        return {launch.kernel, width, lanes, std::max(warp_size / (width * lanes), 1)};
      }
    }
    return launch;
  }

  /// Whether an element's offset takes more work than the element does.
  bool has_costly_offsets() const {
    return shape_.reduced.rank > 1 && footprint_.element_bytes <= word_bytes && !has_large_state();
  }

  /// A thread works out one offset for all its columns. Few outputs make the block narrower, so
  /// that no column stays empty.
  Launch narrow_columns(std::int64_t width) const {
    return spread(Kernel::columns,
                  static_cast<int>(std::min(width, divide_up(shape_.outputs(), work_.columns))));
  }

  /// A block spans a narrow array exactly, so that its lanes read one unbroken stretch.
  int width_for(int columns) const {
    const std::int64_t threads = divide_up(shape_.abreast(), columns);
    return threads <= std::int64_t{2} * warp_size ? static_cast<int>(threads) : warp_size;
  }

  /// How many lanes an output has enough work for.
  std::int64_t busy_lanes(Kernel kernel, std::int64_t places) const {
    const int batch = batch_size(kernel, work_);
    if (has_large_state()) {
      // Eight lanes of a row read a whole cache line.
      return kernel <= Kernel::runs ? std::min<std::int64_t>(places / batch / 2, 8)
                                    : places / batch / thread_batches();
    }
    return kernel == Kernel::rows ? divide_up(places, batch) * 4 / 3 : places / batch * 2 / 3;
  }

  /// Decides how many threads share an output. Best is one wave of blocks that fills the card.
  /// Where that cannot be had, many short waves hide the last one's idle multiprocessors.
  Launch spread(Kernel kernel, int width) const {
    const int columns = outputs_per_thread(kernel, work_);
    const int thread_bytes = columns * footprint_.state_bytes;
    const int most_threads =
        power_of_two_down(device_.block_shared_bytes() / thread_bytes, max_block_threads);
    const std::int64_t places = places_of(kernel, shape_, footprint_);
    const std::int64_t batches =
        std::max<std::int64_t>(divide_up(places, batch_size(kernel, work_)), 1);
    const std::int64_t groups =
        std::max<std::int64_t>(divide_up(threads_across(kernel, shape_, work_), width), 1);
    const std::int64_t capacity =
        resident_blocks(kernel, most_threads, most_threads * thread_bytes) * most_threads;

    // Lanes that make a warp's loads adjacent come first, and those that keep the chains short.
    const auto accurate = static_cast<std::int64_t>(
        std::bit_ceil(static_cast<std::uint64_t>(divide_up(batches, max_chain))));
    const std::int64_t least = std::max<std::int64_t>(
        power_of_two_down(busy_lanes(kernel, places), warp_size / width), accurate);
    // More lanes than a short run has packs would read far apart, where more groups read side by
    // side.
    const int most_lanes =
        kernel == Kernel::runs && has_short_runs()
            ? power_of_two_down(std::max(2 * packs_per_run(shape_, footprint_) - 1,
                                         max_block_threads / shape_.outputs()),
                                max_block_threads)
            : max_block_threads;
    const auto launch_with = [&](std::int64_t sharing, int threads) {
      Launch launch{
          kernel, width,
          power_of_two_down(std::max(sharing, least), std::min(threads / width, most_lanes))};
      launch.groups = std::max(std::min(block_threads, threads) / (width * launch.lanes), 1);
      launch.splits = bounded_splits(sharing / launch.lanes, divide_up(batches, launch.lanes));
      return launch;
    };

    const std::int64_t affordable = capacity / (groups * width);
    if (affordable >= batches) {
      return launch_with(batches, std::min(block_threads, most_threads));
    }
    Launch one_wave = launch_with(affordable, most_threads);
    const std::int64_t blocks = divide_up(groups, one_wave.groups);
    const std::int64_t resident =
        resident_blocks(kernel, one_wave.threads(), one_wave.threads() * thread_bytes);
    if (one_wave.splits > 1) {
      one_wave.splits = bounded_splits(resident / blocks, divide_up(batches, one_wave.lanes));
    }
    const std::int64_t launched = blocks * one_wave.splits;
    if (launched <= resident && fill(launched, resident) >= min_wave_fill) {
      return one_wave;
    }
    const std::int64_t sharing =
        std::min(divide_up(many_waves * capacity, groups * width), batches / thread_batches());
    Launch waves =
        launch_with(sharing, std::min(has_large_state() ? large_state_block_threads : block_threads,
                                      most_threads));
    // A second kernel is not worth its launch once the outputs alone make two waves.
    if (divide_up(groups, waves.groups) >= 2 * resident) {
      waves.splits = bounded_splits(1, divide_up(batches, waves.lanes));
    }
    return waves;
  }

  /// At least enough for the accuracy rule, and at most what the scratch memory holds.
  int bounded_splits(std::int64_t wanted, std::int64_t batches_per_lane) const {
    const std::int64_t room = static_cast<std::int64_t>(max_partials_bytes) /
                              footprint_.state_bytes / std::max<std::int64_t>(shape_.outputs(), 1);
    const std::int64_t needed = std::max(wanted, divide_up(batches_per_lane, max_chain));
    return static_cast<int>(
        std::max<std::int64_t>(std::min({needed, room, std::int64_t{max_splits}}), 1));
  }

  const Shape& shape_;
  const Footprint& footprint_;
  const DeviceLimits& device_;
  ThreadWork work_;
};

} // namespace

Plan make_plan(const Shape& shape, const Footprint& footprint, const DeviceLimits& device) {
  return complete(Planner(shape, footprint, device).choose(), shape, footprint);
}

int strip_length(const Shape& shape) {
  if (shape.outputs() < min_strip_outputs || shape.length() == 0 ||
      shape.length() > max_length_for_strips) {
    return 1;
  }
  return shape.length() <= max_tiny_length ? tiny_strip_outputs : strip_outputs;
}

Plan make_strided_plan(const Shape& shape, const Footprint& footprint, const DeviceLimits& device) {
  return complete(Planner(shape, footprint, device).strided(), shape, footprint);
}

} // namespace truefold::detail::cuda
