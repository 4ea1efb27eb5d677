#include <truefold/backends/kokkos/host/steps/group_states.hpp>

#include <cstring>
#include <limits>

namespace truefold::detail::kokkos {
namespace {

constexpr int most_additions = std::numeric_limits<std::uint8_t>::max();

std::int64_t aligned(std::int64_t bytes) {
  constexpr std::int64_t unit = max_alignment;
  return divide_up(bytes, unit) * unit;
}

} // namespace

GroupRoom::GroupRoom(const LabelLoops& loops, std::int64_t states, std::int64_t additions,
                     bool in_rows)
    : state_bytes(loops.traits.state_bytes), table_bytes(aligned(states * state_bytes)) {
  // Neighbours share a counter once those would crowd the first-level cache, or where whole rows of
  // states are taken at a time. But they move on together, so they must be small, and with labels
  // at random they should not have to.
  constexpr std::int64_t most_counters = 4096;
  constexpr std::int64_t most_shared_bytes = 256;
  const auto stays_put = [&] { return additions / (states >> (shift + 1)) <= most_additions / 2; };
  while ((in_rows || (states >> shift > most_counters &&
                      (stays_put() || additions / states > most_additions / 2))) &&
         state_bytes << (shift + 1) <= most_shared_bytes) {
    ++shift;
  }
  counter_bytes = aligned((states >> shift) + 1);
  // A run may make states move on when they have only half of their additions.
  const bool is_short = additions <= loops.longest_chain;
  for (additions *= 2; !is_short && additions > most_additions; additions >>= 8) {
    ++levels;
  }
}

GroupStates::GroupStates(const LabelLoops& loops, const GroupRoom& room, std::byte* memory,
                         std::byte* higher, std::int64_t size)
    : loops_(loops), room_(room), memory_(memory), higher_(higher), size_(size) {
  loops.fill(loops.reducer, memory, static_cast<int>(size));
  for (int level = 0; level < room.levels; ++level) {
    std::fill_n(counters(level), (size >> room.shift) + 1, 0);
  }
}

void GroupStates::scatter(LabelledRow row, int begin, int end) {
  row.size = static_cast<std::uint32_t>(size_);
  row.states = memory_;
  row.additions = room_.levels > 1 ? counters(0) : nullptr;
  row.asks_ahead = room_.table_bytes > (1 << 20);
  row.shift = room_.shift;
  for (; (begin = loops_.scatter(loops_.reducer, row, begin, end)) < end; ++begin) {
    spill((static_cast<std::uint32_t>(row.labels[begin]) - row.first_label) >> room_.shift);
  }
}

void* GroupStates::claim(std::int64_t first, int count, int additions) {
  std::uint8_t* const so_far = counters(0);
  for (std::int64_t block = first >> room_.shift;
       room_.levels > 1 && block <= (first + count - 1) >> room_.shift; ++block) {
    if (so_far[block] + additions > most_additions) {
      spill(block);
    }
    so_far[block] = static_cast<std::uint8_t>(so_far[block] + additions);
  }
  return memory_ + first * room_.state_bytes;
}

void GroupStates::finish() {
  for (int level = 1; has_spilled_ && level < room_.levels; ++level) {
    for (std::int64_t block = 0; block << room_.shift < size_; ++block) {
      if (counters(level)[block] > 0) {
        loops_.combine(loops_.reducer, states(level, block), states(0, block), size_of(block));
        std::memcpy(states(0, block), states(level, block), size_of(block) * room_.state_bytes);
      }
    }
  }
}

int GroupStates::size_of(std::int64_t block) const {
  return static_cast<int>(std::min(size_ - (block << room_.shift), std::int64_t{1} << room_.shift));
}

/// In a higher table, states without additions have no values.
void GroupStates::spill(std::int64_t block, int level) {
  has_spilled_ = true;
  const int count = size_of(block);
  std::byte* const own = states(level, block);
  std::uint8_t& above = counters(level + 1)[block];
  if (above == 0) {
    std::memcpy(states(level + 1, block), own, count * room_.state_bytes);
  } else {
    loops_.combine(loops_.reducer, states(level + 1, block), own, count);
  }
  if (level == 0) {
    loops_.fill(loops_.reducer, own, count);
    counters(0)[block] = 0;
  }
  if (++above == 0) {
    spill(block, level + 1);
  }
}

} // namespace truefold::detail::kokkos
