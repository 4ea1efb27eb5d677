#include <truefold/backends/cuda/exact/plan.hpp>

#include <sstream>

namespace truefold::detail::cuda {
namespace {

/// Half of the scratch memory lists the long segments, and the rest counts runs of keys.
constexpr std::int64_t max_long_spans = max_partials_bytes / 2 / sizeof(Span);
constexpr std::int64_t max_short_shares = max_partials_bytes / 4 / sizeof(std::int64_t);

constexpr int ledger_bytes(int words) { return 2 * ledger_rows(words) * warp_size * 4; }

int at_most(std::int64_t value, std::int64_t most) {
  return static_cast<int>(std::max<std::int64_t>(std::min(value, most), 1));
}

/// `most_threads` is what the kernel's registers allow on a multiprocessor.
std::int64_t resident(const LedgerPlan& plan, int most_threads, const DeviceLimits& device) {
  return device.resident_blocks(most_threads, plan.threads, plan.shared_bytes);
}

LedgerPlan own_columns(const LedgerWalk& walk, int words, const DeviceLimits& device) {
  const int warp_bytes = words * warp_size * 4;
  const int warps = fitting(max_block_shared_bytes, warp_bytes, max_own_threads / warp_size);
  LedgerPlan plan{LedgerKernel::own_columns, walk, 0, 1, warps * warp_size, warps * warp_bytes};
  plan.blocks = at_most(divide_up(walk.outputs, plan.threads),
                        resident(plan, min_own_blocks * max_own_threads, device));
  return plan;
}

LedgerPlan shared_ledger(const LedgerWalk& walk, int words, const DeviceLimits& device) {
  const auto record_bytes = static_cast<std::size_t>(walk.outputs) * wide_sum_bytes(words);
  const std::int64_t useful_warps = walk.length / (warp_size / walk.width) / min_ledger_elements;
  const std::int64_t tiles = divide_up(walk.outputs, walk.width);
  constexpr int most_threads = min_shared_blocks * max_block_threads;
  LedgerPlan plan{LedgerKernel::shared_ledger,
                  walk,
                  0,
                  1,
                  0,
                  ledger_bytes(words) + walk.width * wide_sum_bytes(words)};
  // A block idles while it rounds. So blocks are as small as still fills the card for several
  // turns.
  int warps = 1;
  std::int64_t room = 0;
  for (;; warps *= 2) {
    plan.threads = warps * warp_size;
    room = resident(plan, most_threads, device);
    const bool fills_card =
        room * plan.threads >= std::int64_t{device.multiprocessors} * most_threads &&
        tiles >= 3 * room;
    if (fills_card || warps == max_block_warps ||
        (warps > 1 && std::int64_t{2} * warps > useful_warps)) {
      break;
    }
  }
  plan.blocks = at_most(tiles, room);
  if (record_bytes <= max_mail_bytes) {
    plan.splits = at_most(room / plan.blocks, useful_warps / warps);
    plan.record_bytes = plan.splits > 1 ? record_bytes : 0;
  }
  return plan;
}

LedgerPlan float_bins(const LedgerWalk& walk, int words, const DeviceLimits& device) {
  constexpr int bin_bytes = bins_threads * float_bin_count * int{sizeof(double)};
  LedgerPlan plan{LedgerKernel::float_bins,
                  walk,
                  0,
                  1,
                  bins_threads,
                  ledger_bytes(words) + wide_sum_bytes(words) + bin_bytes,
                  static_cast<std::size_t>(wide_sum_bytes(words))};
  plan.blocks = static_cast<int>(resident(plan, bins_blocks * bins_threads, device));
  return plan;
}

} // namespace

bool suits_one_pass(const Shape& shape, const Footprint& footprint, const DeviceLimits& device) {
  return shape.outputs() == 1 && shape.contiguous_rows() &&
         shape.length() * footprint.element_bytes >= device.min_one_pass_bytes();
}

LedgerPlan make_ledger_plan(const Shape& shape, const Footprint& footprint,
                            const LedgerNeeds& needs, const DeviceLimits& device) {
  LedgerWalk walk{shape.outputs(), shape.length()};
  const bool rows = footprint.stored && shape.contiguous_rows() && !shape.across_outputs();
  walk.in_packs = rows && walk.length >= min_packed_length;
  if (needs.plain_floats && !needs.follows_first_pass && suits_one_pass(shape, footprint, device)) {
    return float_bins(walk, needs.words, device);
  }
  if (needs.follows_first_pass) {
    const LedgerPlan own = own_columns(walk, needs.words, device);
    const std::int64_t room = resident(own, min_own_blocks * max_own_threads, device);
    // A block takes a tile of columns at once, so there its set-up and merging count for less.
    const bool has_enough = shape.across_outputs() ? own.blocks >= room
                                                   : 3 * std::int64_t{own.blocks} >= room &&
                                                         walk.length < min_ledger_row;
    if (walk.length <= max_own_length || has_enough) {
      return own;
    }
  }

  const int widest = fitting(max_block_shared_bytes - ledger_bytes(needs.words),
                             wide_sum_bytes(needs.words), warp_size);
  walk.width = at_most(shape.inner(), widest);
  // Where the splits' records would not fit, narrower tiles must fill the card.
  for (;; walk.width = (walk.width + 1) / 2) {
    const LedgerPlan plan = shared_ledger(walk, needs.words, device);
    const bool fills_card = 4 * std::int64_t{plan.blocks} * plan.splits >=
                            3 * resident(plan, min_shared_blocks * max_block_threads, device);
    if (fills_card || walk.width == 1 || walk.width * footprint.element_bytes < 2 * sector_bytes) {
      return plan;
    }
  }
}

const char* name_of(LedgerKernel kernel) {
  return std::array{"own columns", "shared ledger", "float bins"}.at(
      static_cast<std::size_t>(kernel));
}

std::string to_string(const LedgerPlan& plan, const Shape& shape) {
  std::ostringstream text;
  text << "CUDA " << name_of(plan.kernel) << " kernel on " << shape << ": " << plan.blocks
       << " blocks x " << plan.splits << " splits, of " << plan.threads << " threads; "
       << plan.shared_bytes << " B shared, " << plan.record_bytes << " B scratch";
  return text.str();
}

RaggedLedgerPlan make_ragged_ledger_plan(std::int64_t length, std::int64_t shares, int words,
                                         const DeviceLimits& device) {
  const std::int64_t max_giants = std::int64_t{max_mail_bytes} / wide_sum_bytes(words);
  const std::int64_t longest_short = std::max(max_own_length, divide_up(length, max_long_spans));
  const std::int64_t longest_long = std::max(64 * max_own_length, divide_up(length, max_giants));
  RaggedLedgerPlan plan{
      own_columns({std::min(shares, max_short_shares), length}, words, device),
      shared_ledger({1, std::int64_t{block_threads} * min_ledger_elements}, words, device),
      {{longest_short, longest_long},
       {static_cast<unsigned>(length / longest_short),
        static_cast<unsigned>(length / longest_long)}}};
  plan.listed_spans.blocks =
      at_most(divide_up(length, longest_short),
              resident(plan.listed_spans, min_shared_blocks * max_block_threads, device));
  plan.listed_spans.record_bytes = plan.lists.room[1] * std::size_t(wide_sum_bytes(words));
  return plan;
}

} // namespace truefold::detail::cuda
