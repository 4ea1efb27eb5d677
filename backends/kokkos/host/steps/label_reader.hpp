// Feeds the loops by label, whatever the arrays' strides.
#pragma once

#include <truefold/backends/kokkos/host/steps/group_states.hpp>
#include <truefold/backends/kokkos/host/steps/worker.hpp>

namespace truefold::detail::kokkos {

/// Some neighbouring outputs of each of some groups. Their states lie group by group.
struct GroupBlock {
  /// The number of the first of them in the job's first group.
  std::int64_t output;
  int width;
  std::int64_t first_label;
  std::int64_t groups;

  std::int64_t size() const { return width * groups; }
};

class LabelReader {
public:
  /// `labels` supplies a std::int32_t. A row goes `across` a block's outputs, or along the indices.
  LabelReader(Worker& worker, const LabelLoops& loops, const Supply& labels, bool across);

  /// Adds the block's elements between two indices.
  void take(GroupStates& states, const GroupBlock& block, std::int64_t begin, std::int64_t end);

private:
  Strided read(Reader& reader, const Patch& patch) const {
    return worker_.adjacent(reader, patch, across_);
  }
  const std::int32_t* slots_of(const GroupBlock& block, const Patch& patch);
  void take_across(GroupStates& states, const GroupBlock& block, const Patch& patch);
  void take_along(GroupStates& states, const GroupBlock& block, const Patch& patch);
  void take_row(GroupStates& states, const LabelledRow& row, int length, std::int64_t size);
  void ask_ahead(const std::int32_t* labels, int count) const;
  void advance(std::int64_t elements);

  Worker& worker_;
  const LabelLoops& loops_;
  Reader labels_;
  bool across_;
  int capacity_;
  /// The current row of each operand.
  std::span<Strided> arrays_;
  std::int32_t* slots_ = nullptr;
};

} // namespace truefold::detail::kokkos
