// A reduction, described at run time.
#pragma once

#include "types.hpp"

#include <optional>
#include <vector>

namespace support {

using Integers = std::vector<std::int64_t>;

struct Layout {
  Integers extents;
  Integers strides;

  std::int64_t size() const;
  /// The offset of the element at a row-major position.
  std::int64_t offset(std::int64_t position) const;
  /// The least and the greatest offset; 0 and -1 for an empty array.
  std::int64_t first_offset() const;
  std::int64_t last_offset() const;
};

Layout row_major(const Integers& extents);
Layout column_major(const Integers& extents);

struct Problem {
  Type type;
  Op op;
  Layout input;
  /// Distinct, and counted from 0.
  Integers axes;
  /// Without the reduced axes.
  Layout output;
  /// Whether the call blocks and returns its one result on the host.
  bool to_host = false;

  Type result() const { return result_type(op, type); }
  Layout kept() const { return part(false); }
  Layout reduced() const { return part(true); }

private:
  Layout part(bool reduced) const;
};

/// With a row-major output.
Problem make_problem(Type type, Op op, const Layout& input, const Integers& axes);

/// A problem that reads and writes the same memory as one on a row-major (outer, length, inner).
struct DenseForm {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};
std::optional<DenseForm> dense_form(const Problem& problem);

/// Such as "(3, 4)".
std::string to_text(const Integers& values);
std::string to_text(const Problem& problem);

} // namespace support
