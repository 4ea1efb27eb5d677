#include <truefold/backends/kokkos/plan.hpp>
#include <truefold/detail/drafts.hpp>
#include <truefold/detail/vector_unit.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <sstream>

namespace truefold::detail::portable {
namespace {

/// Less than this takes about as long as waking a thread.
constexpr std::int64_t min_task_bytes = 32 << 10;
/// Threads get equal numbers of tasks, give or take one; with this many each, that one is little.
constexpr std::int64_t tasks_per_thread = 16;
/// Shorter runs than this leave a vector unit idle.
constexpr std::int64_t min_run = 16;

/// The elements of 4 bytes in a vector, and the slots that keep a vector unit busy.
constexpr int vector_slots = 8;
constexpr int min_slots = 32;
/// A larger tile leaves the memory idle for too long while it is reduced.
constexpr int usual_tile_bytes = 2048;
/// From either size on, a row is read faster as it lies than transposed, if its state is a number.
constexpr std::int64_t min_direct_length = 48;
constexpr std::int64_t min_direct_bytes = 192;
/// Beyond this length, it is whatever its state.
constexpr std::int64_t max_tile_length = 128;
/// Up to this length, the set-up for each row shows.
constexpr std::int64_t max_short_length = 4096;

const char* name_of(Kernel kernel) {
  return std::array{"rows", "short rows", "columns", "tiles"}.at(static_cast<std::size_t>(kernel));
}

/// The slabs that the tiles kernel would transpose at a time, or 0 if it does not suit the shape.
std::int64_t slabs_per_sweep(const Shape& shape, const Footprint& footprint) {
  const std::int64_t inner = shape.inner();
  const bool unbroken = shape.reduced.rank == 1 && shape.reduced.fastest().stride == inner &&
                        (inner == 1 || shape.kept.fastest().stride == 1);
  const bool is_direct = footprint.state_bytes <= 8 && inner == 1 &&
                         (shape.length() >= min_direct_length ||
                          shape.length() * footprint.element_bytes >= min_direct_bytes);
  if (!has_host_tiles(footprint) || !unbroken || inner >= min_slots || shape.length() == 0 ||
      shape.length() > max_tile_length || is_direct) {
    return 0;
  }
  const std::int64_t slab_bytes = shape.length() * inner * footprint.element_bytes;
  const std::int64_t unit = footprint.element_bytes > 4 ? vector_slots / 2 : vector_slots;
  const std::int64_t least = divide_up(min_slots, inner * unit) * unit;
  const std::int64_t most =
      std::min(max_tile_bytes / slab_bytes, max_sweep_states(footprint) / inner);
  if (least > std::min(most, slabs_of(shape).extent)) {
    return 0;
  }
  return std::clamp(usual_tile_bytes / slab_bytes, least, most) / unit * unit;
}

struct Sweeps {
  Kernel kernel;
  std::int64_t outputs;
};

Sweeps choose_sweeps(const Shape& shape, const Footprint& footprint) {
  if (const std::int64_t slabs = slabs_per_sweep(shape, footprint); slabs > 0) {
    return {Kernel::tiles, slabs * shape.inner()};
  }
  const std::int64_t length = shape.length();
  const std::int64_t run = shape.kept.fastest().extent;
  const std::int64_t widest = std::clamp<std::int64_t>(run, 1, max_sweep_states(footprint));
  if (shape.across_outputs() || (length < min_run && run >= min_run)) {
    return {Kernel::columns, widest};
  }
  if (run > 1 && shape.contiguous_rows() && length > 0 && length <= max_short_length &&
      !footprint.lean && has_vector_unit()) {
    return {Kernel::short_rows,
            std::min(widest, divide_up(min_task_bytes, length * footprint.element_bytes))};
  }
  return {Kernel::rows, 1};
}

} // namespace

Dim slabs_of(const Shape& shape) {
  return shape.inner() == 1 ? shape.kept.fastest() : shape.kept.slower().fastest();
}

int rows_abreast(std::int64_t rows, int width, int max_slots) {
  // Each slot costs a combination at the end, so beyond the first few each wants a long stretch.
  const auto abreast = static_cast<int>(std::clamp<std::int64_t>(
      std::max(rows / (max_stretch / 2), std::min<std::int64_t>(min_slots / width, rows / 16)), 1,
      max_slots / width));
  const int unit = vector_slots / std::gcd(width, vector_slots);
  return abreast >= unit ? abreast / unit * unit : abreast;
}

HostPlan make_host_plan(const Shape& shape, const Footprint& footprint, int threads) {
  const std::int64_t length = shape.length();
  const std::int64_t outputs = std::max<std::int64_t>(shape.outputs(), 1);
  const auto [kernel, sweep] = choose_sweeps(shape, footprint);

  const std::int64_t bytes = outputs * std::max<std::int64_t>(length, 1) * footprint.element_bytes;
  const std::int64_t worthwhile = std::max<std::int64_t>(bytes / min_task_bytes, 1);
  // One output's pieces are equal, so one for each thread is enough.
  const std::int64_t wanted = std::min(worthwhile, threads * (outputs == 1 ? 1 : tasks_per_thread));

  // A tile holds whole sweeps: narrower ones would read only a part of each cache line or page.
  const std::int64_t sweeps = divide_up(outputs, sweep);
  const std::int64_t tile_outputs =
      sweep * std::max<std::int64_t>(sweeps / (threads == 1 ? 1 : wanted), 1);
  const std::int64_t tiles = divide_up(outputs, tile_outputs);

  // A piece's state goes through memory, so a piece must be long enough to outweigh that. With one
  // for each thread, the threads' shares are equal.
  const std::int64_t most_pieces = std::clamp<std::int64_t>(length / 64, 1, max_chain / 2);
  const bool takes_pieces = threads > 1 && (kernel == Kernel::rows || kernel == Kernel::columns);
  const std::int64_t pieces =
      !takes_pieces ? 1 : std::min({divide_up(wanted, tiles), std::int64_t{threads}, most_pieces});
  return {kernel, sweep, tile_outputs, tiles, divide_up(length, pieces), pieces};
}

DevicePlan make_device_plan(const Shape& shape, const Footprint& footprint,
                            const DeviceLimits& device) {
  const std::int64_t outputs = std::max<std::int64_t>(shape.outputs(), 1);
  const std::int64_t batches = divide_up(shape.length(), device_loads);
  // Kokkos promises no order for the joins of vector lanes.
  const bool rows = !shape.across_outputs() && batches > 1 && !footprint.ordered;
  const auto lanes =
      static_cast<int>(rows ? std::bit_floor(static_cast<std::uint64_t>(
                                  std::min<std::int64_t>(batches, device.vector_length)))
                            : 1);

  const std::int64_t lane_batches = divide_up(batches, lanes);
  const std::int64_t filling =
      std::min(2 * std::int64_t{device.concurrency} / (outputs * lanes), lane_batches / 8);
  const std::int64_t accurate = divide_up(lane_batches, max_chain);
  const std::int64_t room =
      static_cast<std::int64_t>(max_pass_bytes) / footprint.state_bytes / outputs;
  const std::int64_t splits =
      std::max<std::int64_t>(std::min(std::max(filling, accurate), room), 1);
  return {rows ? Kernel::rows : Kernel::columns, lanes, splits};
}

std::int64_t ragged_tasks_on_host(std::int64_t work) { return 1 + work / min_task_bytes; }

std::int64_t ragged_tasks_on_device(std::int64_t work, int piece_bytes) {
  return std::min(1 + work / (std::int64_t{8} * device_loads),
                  static_cast<std::int64_t>(max_pass_bytes) / piece_bytes);
}

std::string to_string(const HostPlan& plan, const Shape& shape) {
  std::ostringstream text;
  text << "Kokkos host " << name_of(plan.kernel) << " kernel on " << shape << ": " << plan.tiles
       << " tiles of " << plan.tile_outputs << " outputs x " << plan.pieces << " pieces of "
       << plan.piece_length << " elements";
  return text.str();
}

std::string to_string(const DevicePlan& plan, const Shape& shape) {
  std::ostringstream text;
  text << "Kokkos device " << name_of(plan.kernel) << " kernel on " << shape << ": " << plan.splits
       << " splits x " << plan.lanes << " lanes for each output";
  return text.str();
}

} // namespace truefold::detail::portable
