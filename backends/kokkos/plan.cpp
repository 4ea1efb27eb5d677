#include <truefold/backends/kokkos/plan.hpp>

#include <algorithm>
#include <bit>
#include <sstream>

namespace truefold::detail::portable {
namespace {

/// Less than this takes about as long as waking a thread.
constexpr std::int64_t min_task_bytes = 32 << 10;
/// Threads get equal numbers of tasks, give or take one; with this many each, that one is little.
constexpr std::int64_t tasks_per_thread = 16;
/// Shorter runs than this leave a vector unit idle.
constexpr std::int64_t min_run = 16;

const char* name_of(Kernel kernel) { return kernel == Kernel::rows ? "rows" : "columns"; }

} // namespace

HostPlan make_host_plan(const Shape& shape, const Footprint& footprint, int threads) {
  const std::int64_t length = shape.length();
  const std::int64_t outputs = std::max<std::int64_t>(shape.outputs(), 1);
  const bool short_rows = length < min_run && shape.kept.fastest().extent >= min_run;
  const Kernel kernel = shape.across_outputs() || short_rows ? Kernel::columns : Kernel::rows;

  const std::int64_t bytes = outputs * std::max<std::int64_t>(length, 1) * footprint.element_bytes;
  const std::int64_t worthwhile = std::max<std::int64_t>(bytes / min_task_bytes, 1);
  // One output's pieces are equal, so one for each thread is enough.
  const std::int64_t wanted = std::min(worthwhile, threads * (outputs == 1 ? 1 : tasks_per_thread));

  // A tile holds whole sweeps: narrower ones would read only a part of each cache line or page.
  const std::int64_t sweep =
      kernel == Kernel::rows ? 1
                             : std::clamp<std::int64_t>(shape.kept.fastest().extent, 1,
                                                        max_sweep_states(footprint.state_bytes));
  const std::int64_t sweeps = divide_up(outputs, sweep);
  const std::int64_t tile_outputs =
      sweep * std::max<std::int64_t>(sweeps / (threads == 1 ? 1 : wanted), 1);
  const std::int64_t tiles = divide_up(outputs, tile_outputs);

  // A piece's state goes through memory, so a piece must be long enough to outweigh that.
  const std::int64_t most_pieces = std::clamp<std::int64_t>(length / 64, 1, max_chain / 2);
  const std::int64_t pieces = threads == 1 ? 1 : std::min(divide_up(wanted, tiles), most_pieces);
  return {kernel, tile_outputs, tiles, divide_up(length, pieces), pieces};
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
