// The shapes that are timed.
#pragma once

#include <support/composite.hpp>

namespace bench {

struct Case {
  std::string family;
  support::Layout layout;
  support::Integers axes;
  /// The elements between an aligned address and the first.
  std::int64_t offset = 0;
  /// Whether the classic strategies and the fallback run beside the peers.
  bool with_strategies = false;
  /// Whether it counts in the means under the table.
  bool in_summary = false;

  /// From that address to the last element.
  std::int64_t span() const { return offset + layout.last_offset() + 1; }
  /// The bytes in the sectors, of up to 64, that hold an element. No two elements may share memory.
  std::int64_t bytes_touched(std::int64_t element_bytes, std::int64_t sector = 32) const;
  /// As the CSV has it: `inner` counts the outputs that lie between two steps of the reduction.
  support::DenseForm form() const;
};

/// Such as "3x4".
std::string joined(const support::Integers& values, char separator);

/// A row-major (outer, length, inner), reduced along `length`. It is in the summary if it is large:
/// not flat, and of over 2^25 elements.
Case dense_case(const std::string& family, const support::Integers& extents);

/// The rows of shapes.csv.
std::vector<Case> listed_cases();
/// A few of each kind, strided ones among them, for the default table.
std::vector<Case> typical_cases();
/// Of 2^24 to 2^27 elements, in all kinds of layout. A family spells out its layout.
std::vector<Case> random_cases(std::int64_t count, std::uint64_t seed);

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
