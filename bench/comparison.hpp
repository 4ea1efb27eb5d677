// Runs one problem on every engine: checks each result, and times each call.
#pragma once

#include "workloads.hpp"

#include <support/engine.hpp>

namespace bench {

struct Measurement {
  std::string implementation;
  /// Why it did not run; empty if it did.
  std::string obstacle;
  double microseconds = 0;
  double floor_fraction = 0;
  /// The first wrong output; empty if all are right.
  std::string mismatch;
  /// Whether a wrong result is truefold's fault, not a peer's.
  bool ours = false;
};

struct Comparison {
  std::vector<Measurement> measurements;
  /// Of the input and the output together.
  std::int64_t bytes = 0;
  /// truefold's plan, and its result on the host.
  std::string plan;
  support::Buffer result{support::Memory::host, 0};
};

struct Contest {
  support::Memory memory;
  /// Empty for all.
  std::vector<std::string> implementations;
  bool with_strategies;
};

/// Throws std::invalid_argument unless the table can have a row of this name.
void check_implementation(support::Memory memory, const std::string& name);

/// `input` is on the host, and may be longer than the shape needs.
Comparison compare(const Case& shape, const support::Problem& problem, const support::Buffer& input,
                   const Contest& contest);
Comparison compare(const support::CompositeCase& composite, const Contest& contest);
Comparison compare(const NamedWorkload& named, const Contest& contest);

} // namespace bench
