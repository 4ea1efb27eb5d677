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
  /// Of all its arrays, each counted once. A card fetches no less than 64 bytes.
  std::int64_t bytes_touched(support::Memory memory) const;
};

/// In both layouts, with about 10^8 cells on a GPU and 10^7 on a CPU.
std::vector<NamedWorkload> model_workloads(support::Type type, support::Memory memory);
/// Of those sizes too, with random recipes, ranks, axes, broadcasts, ghost cells and orders.
std::vector<NamedWorkload> random_workloads(support::Type type, support::Memory memory,
                                            std::int64_t count, std::uint64_t seed);

} // namespace bench
