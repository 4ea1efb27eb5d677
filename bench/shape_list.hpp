// A list of shapes, such as shapes.csv. docs/performance.md gives the format.
#pragma once

#include "cases.hpp"

namespace bench {

/// A row that a spreadsheet has worked out from the others.
struct SummaryRow {
  int line;
  std::string label;
};

/// Both throw std::invalid_argument, with the line and the cause. Rows such as "Total" are no
/// shapes: the first lists them in `left_out`, and the second says so on `notes`.
std::vector<Case> parse_shape_list(const std::string& bytes,
                                   std::vector<SummaryRow>* left_out = nullptr);
std::vector<Case> read_shape_list(const std::string& path, std::ostream& notes);

} // namespace bench
