// The expressions that are timed: those of real models, and random ones.
#pragma once

#include "cases.hpp"

#include <support/workload.hpp>

namespace bench {

struct NamedWorkload {
  std::string name;
  support::Workload workload;
  /// Whether the default table has it.
  bool is_typical = false;

  /// Its family spells out every array's strides and first byte.
  Case as_case() const;
  /// Of all its arrays, each counted once, in the 64-byte pieces that a card or a CPU fetches.
  std::int64_t bytes_touched() const;
};

/// In both layouts, with about 10^8 cells on a GPU and 10^7 on a CPU.
std::vector<NamedWorkload> model_workloads(support::Type type, support::Memory memory);
/// Of those sizes too, with random recipes, ranks, axes, broadcasts, ghost cells and orders.
std::vector<NamedWorkload> random_workloads(support::Type type, support::Memory memory,
                                            std::int64_t count, std::uint64_t seed);

} // namespace bench
