// A list of shapes, such as shapes.csv. docs/performance.md gives the format.
#pragma once

#include "cases.hpp"

namespace bench {

/// Both throw std::invalid_argument, with the line and the cause.
std::vector<Case> parse_shape_list(const std::string& bytes);
std::vector<Case> read_shape_list(const std::string& path);

} // namespace bench
