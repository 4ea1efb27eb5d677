// The shapes that are timed.
#pragma once

#include <support/composite.hpp>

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

/// How a vector of `composite_length` floats is cut.
struct Cutting {
  std::string family;
  support::Lengths lengths;
  std::int64_t typical;
};
inline constexpr std::int64_t composite_length = std::int64_t{1} << 26;
/// One that leaves it whole, unless the kind is ragged. `all` adds more lengths.
std::vector<Cutting> cuttings(support::Kind kind, bool all);

} // namespace bench
