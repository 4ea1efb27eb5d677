// The shapes that are timed.
#pragma once

#include <support/problem.hpp>

namespace bench {

struct Case {
  std::string family;
  support::Layout layout;
  support::Integers axes;
  /// Whether the classic strategies and the fallback run beside the peers.
  bool with_strategies = true;

  /// Not flat, and over 2^25 elements: the shapes that the summary's means refer to.
  bool is_large() const { return family != "flat" && layout.size() > std::int64_t{1} << 25; }
};

/// The rows of shapes.csv, each a row-major (outer, length, inner) reduced along `length`.
std::vector<Case> listed_cases();
/// A few of each kind, strided ones among them, for the default table.
std::vector<Case> typical_cases();

} // namespace bench
