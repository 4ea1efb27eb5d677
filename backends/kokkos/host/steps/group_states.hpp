// One thread's states of many groups. Any of them may get most of the elements, so each few keep
// count of their additions. After 256 they move on to a second table, from there to a third, and so
// on. That keeps every chain short.
#pragma once

#include <truefold/backends/kokkos/host/loops/labels.hpp>
#include <truefold/backends/kokkos/host/steps/scratch.hpp>

namespace truefold::detail::kokkos {

/// How much memory they take.
struct GroupRoom {
  std::int64_t state_bytes;
  int levels = 1;
  /// As in LabelledRow.
  int shift = 0;
  std::int64_t table_bytes;
  std::int64_t counter_bytes;

  GroupRoom(const LabelLoops& loops, std::int64_t states, std::int64_t additions, bool in_rows);

  /// Of the counters, and of all tables but the first. Each size is a multiple of max_alignment.
  std::int64_t higher_bytes() const { return (levels - 1) * table_bytes + levels * counter_bytes; }
};

class GroupStates {
public:
  /// They start as the identity. The higher tables' memory is touched only where it is needed.
  GroupStates(const LabelLoops& loops, const GroupRoom& room, std::byte* memory, std::byte* higher,
              std::int64_t size);

  bool outgrow_first_cache() const { return room_.table_bytes > (32 << 10); }
  /// Takes the row's elements from `begin` up to `end`.
  void scatter(LabelledRow row, int begin, int end);
  /// The first of `count` states, each of which is about to get up to so many `additions`.
  void* claim(std::int64_t first, int count, int additions);
  /// Leaves the states of all the elements at the start of the memory.
  void finish();

private:
  std::byte* states(int level, std::int64_t block) const {
    return (level == 0 ? memory_ : higher_ + (level - 1) * room_.table_bytes) +
           (block << room_.shift) * room_.state_bytes;
  }
  std::uint8_t* counters(int level) const {
    return reinterpret_cast<std::uint8_t*>(states(room_.levels, 0) + level * room_.counter_bytes);
  }
  int size_of(std::int64_t block) const;
  void spill(std::int64_t block, int level = 0);

  const LabelLoops& loops_;
  const GroupRoom& room_;
  std::byte* memory_;
  std::byte* higher_;
  std::int64_t size_;
  bool has_spilled_ = false;
};

} // namespace truefold::detail::kokkos
