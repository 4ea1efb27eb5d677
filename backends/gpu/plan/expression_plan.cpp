#include <truefold/backends/gpu/plan/expression_plan.hpp>

#include <cmath>
#include <cstdlib>
#include <limits>

namespace truefold::detail::gpu {
namespace {

constexpr int max_width = 128;
/// A longer run gets whole warps.
constexpr int max_sharers = 64;

/// What an array takes of memory.
struct Footprint {
  std::int64_t distinct = 1;
  std::int64_t span = 1;
  /// Of adjacent elements.
  std::int64_t longest_run = 1;

  explicit Footprint(const Shape& shape) {
    for (const Dims* dims : {&shape.kept, &shape.reduced}) {
      for (const Dim& dim : std::span(dims->dims).first(dims->rank)) {
        distinct *= dim.stride != 0 ? dim.extent : 1;
        span += (dim.extent - 1) * std::abs(dim.stride);
        longest_run = std::max(longest_run, std::abs(dim.stride) == 1 ? dim.extent : 1);
      }
    }
  }
};

double ratio(std::int64_t a, std::int64_t b) {
  return static_cast<double>(a) / static_cast<double>(std::max<std::int64_t>(b, 1));
}

class ExpressionPlanner {
public:
  explicit ExpressionPlanner(const Planning& planning)
      : p_(planning), arrays_(planning.traits.arrays), kept_(arrays_, p_.shape, &Shape::kept),
        reduced_(arrays_, p_.shape, &Shape::reduced),
        run_loops_(p_.traits.ordered ? 0 : reduced_.faster_than(kept_[0])) {
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      const Footprint own(arrays_[array].shape);
      const int bytes = arrays_[array].element_bytes;
      stored_bytes_ += ratio(own.distinct * bytes, p_.shape.outputs() * p_.shape.length());
      has_gaps_ |=
          bytes > 0 && own.span - own.distinct > own.distinct / 8 && own.longest_run * bytes < 4096;
      // The L1 cache keeps a small array, and the L2 cache a middling one.
      const std::int64_t size = own.distinct * bytes;
      fetch_costs_.at(array) = size < (32 << 10) ? 0 : (size < (16 << 20) ? bytes : 5 * bytes);
    }
  }

  Plan plan() const {
    const ExpressionWork work = expression_work(p_.traits);
    Batching outputs{kept_.size()};
    Batching elements{reduced_.size(), work.members};
    double least = std::numeric_limits<double>::max();
    for (int columns = 1; columns <= (p_.shape.outputs() > 1 ? work.most_columns : 1);
         columns *= 2) {
      for (int across = 0; across < (columns > 1 ? kept_.size() : 1); ++across) {
        for (int down = 0; down <= reduced_.size(); ++down) {
          const Batching own_outputs{across, columns};
          const Batching own_elements{down, work.members / columns};
          // An ordered reducer's batch holds neighbours.
          if ((!p_.traits.ordered || down == 0 || down == reduced_.size()) &&
              has_narrow_paces(kept_, own_outputs) && has_narrow_paces(reduced_, own_elements)) {
            if (const double own = cost(own_outputs, own_elements); own < least) {
              least = own;
              outputs = own_outputs;
              elements = own_elements;
            }
          }
        }
      }
    }
    // A narrower block has more lanes, where the scratch memory has no room for more splits.
    const Plan wide = geometry(outputs, elements, max_width);
    return wide.chain <= max_chain ? wide : geometry(outputs, elements, warp_size);
  }

private:
  /// Whether a batch's members lie less than 2^31 elements apart. No batch is dealt to more threads
  /// than a warp and one set of sharers have.
  static bool has_narrow_paces(const Nest& nest, const Batching& cut) {
    const std::int64_t most_spacing =
        cut.places(nest, cut.along) < warp_size
            ? std::min<std::int64_t>(cut.rounds(nest), std::int64_t{2} * max_sharers)
            : 1;
    return cut.size == 1 ||
           nest[cut.along].most_stride <=
               std::numeric_limits<int>::max() / std::max<std::int64_t>(most_spacing, 1);
  }

  /// What a batching costs for each element, in bytes fetched from the L2 cache. The weights are
  /// fitted to the times of all the batchings of some hundreds of random expressions.
  double cost(const Batching& outputs, const Batching& elements) const {
    const Loop& across = kept_[outputs.along];
    const Loop& down = reduced_[elements.along];
    const double columns = std::max(ratio(across.extent, outputs.rounds(kept_)), 1.0);
    const double loads = std::max(ratio(down.extent, elements.rounds(reduced_)), 1.0);
    const Loop& fastest = run_loops_ > 0 ? reduced_[0] : kept_[0];
    const int fast_size =
        &fastest == &down ? elements.size : (&fastest == &across ? outputs.size : 1);
    // A batch along the fastest loop spreads a warp over this many rows.
    const double rows = fast_size > 1 ? ratio(warp_size, divide_up(fastest.extent, fast_size)) : 0;

    double sum = 0.6 * outputs.size * p_.traits.state_bytes;
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      const double sharing = (across.broadcasts(array) ? columns : 1) *
                             (down.broadcasts(array) ? loads : 1) *
                             (fastest.broadcasts(array) && fast_size == 1
                                  ? std::clamp(ratio(fastest.extent, 1), 1.0, 8.0)
                                  : 1);
      // A function of indices reads arrays of its own, which count as a sector for each element.
      const int bytes =
          arrays_[array].element_bytes > 0 ? arrays_[array].element_bytes : sector_bytes;
      const double lines = fastest.broadcasts(array)
                               ? 0
                               : rows * std::min(ratio(fastest.extent, line_bytes) * bytes, 1.0);
      const double empty_members = outputs.size * elements.size / (columns * loads) - 1;
      sum += fetch_costs_.at(array) / sharing + 0.4 * std::max(lines - 1, 0.0) + 12 * empty_members;
    }
    return sum;
  }

  /// The kept loop along which a block's groups would share the most.
  int most_shared_loop() const {
    int best = 0;
    int most = 0;
    for (int level = 0; level < kept_.size(); ++level) {
      int shared = 0;
      for (std::size_t array = 0; array < arrays_.size(); ++array) {
        shared += kept_[level].broadcasts(array) ? fetch_costs_.at(array) : 0;
      }
      best = shared > most ? level : best;
      most = std::max(most, shared);
    }
    return best;
  }

  /// The threads that take the fastest reduced loops side by side.
  std::int64_t threads_in_run(const Batching& outputs, const Batching& elements) const {
    const std::int64_t places = std::max<std::int64_t>(elements.places(reduced_, run_loops_), 1);
    if (reduced_.size() > 1 || places > max_sharers || stored_bytes_ == 0) {
      return places;
    }
    // Where the run is a whole output, a thread must take this much to outweigh its set-up.
    constexpr double min_thread_bytes = 72;
    constexpr int min_sharers = 4;
    const double turns = std::ceil(min_thread_bytes / stored_bytes_ / outputs.size / elements.size);
    return divide_up(places, static_cast<std::int64_t>(
                                 std::max(std::min(ratio(places, min_sharers), turns), 1.0)));
  }

  /// A block's threads follow the leading array through memory: the sharers of a short run, then
  /// outputs side by side, then lanes, then groups.
  Plan geometry(Batching outputs, Batching elements, int widest) const {
    const int thread_bytes = outputs.size * p_.traits.state_bytes;
    const int most_width = fitting(p_.device.block_shared_bytes(), thread_bytes, widest);
    const std::int64_t run = threads_in_run(outputs, elements);
    int sharers = 1;
    std::int64_t abreast = 1;
    const bool has_long_runs = run > std::min(max_sharers, most_width) || p_.shape.outputs() <= 1;
    if (has_long_runs) {
      outputs.along = outputs.size > 1 ? outputs.along : most_shared_loop();
      outputs.comes_first = true;
    } else {
      sharers = static_cast<int>(run);
      const std::int64_t all = outputs.places(kept_);
      abreast = std::min(outputs.places(kept_, kept_.faster_than(reduced_[run_loops_])),
                         divide_up(all, divide_up(all, most_width / sharers)));
    }

    // The memory works best when each warp's own loads lie together.
    outputs = outputs.dealt_to(kept_, std::min(abreast, divide_up(warp_size, sharers)));
    const std::int64_t batches = divide_up(elements.places(reduced_), sharers);
    ThreadShare share = p_.share(outputs.size, elements.size, batches * elements.size);
    share.threads = outputs.places(kept_) * sharers;
    share.busy_lanes = has_long_runs ? run : batches * 2 / 3;
    // This kernel needs most of the card to saturate its memory.
    share.min_fill = 0.9;
    share.min_blocks = expression_work(p_.traits).min_blocks;
    Plan plan = p_.spread(share, sharers * static_cast<int>(abreast));

    const std::int64_t warp_lanes =
        std::min<std::int64_t>(plan.lanes, divide_up(warp_size, plan.width));
    elements = elements.dealt_to(reduced_, p_.traits.ordered ? 1 : sharers * warp_lanes);
    const std::int64_t turns = divide_up(elements.places(reduced_), sharers);
    share.places = turns * elements.size;
    plan.splits = p_.bounded_splits(plan.splits, divide_up(turns, plan.lanes));
    plan = p_.completed(plan, share);
    plan.shared_bytes = sharers > 1 ? plan.threads() * thread_bytes : plan.shared_bytes;
    plan.outputs = outputs;
    plan.elements = elements;
    plan.sharers = sharers;
    // With more bytes to an element, enough are in flight already.
    plan.fetches_ahead = !has_gaps_ && stored_bytes_ <= 24;
    return plan;
  }

  const Planning& p_;
  std::span<const RawInput> arrays_;
  Nest kept_;
  Nest reduced_;
  /// The reduced loops that are faster than any kept one.
  int run_loops_;
  /// What memory must deliver for each element.
  double stored_bytes_ = 0;
  bool has_gaps_ = false;
  /// Of one element of each array, as in `cost`.
  std::array<int, max_arrays> fetch_costs_{};
};

} // namespace

Plan plan_expression(const Planning& planning) { return ExpressionPlanner(planning).plan(); }

} // namespace truefold::detail::gpu
