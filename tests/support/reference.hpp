// The right answers, from a naive loop in higher precision.
#pragma once

#include "problem.hpp"

namespace support {

struct Expected {
  Number value;
  /// What a rounding error is measured against, such as the sum of magnitudes. 0 if there is none.
  Number scale;
};

/// One entry for each output, in row-major order.
std::vector<Expected> reference(const Problem& problem, const void* input);

enum class Accuracy : std::uint8_t {
  /// truefold's rule: 1e-6 of the scale for a float, 1e-13 for a double, and the sign of a zero.
  /// An exact sum must have every bit right.
  documented,
  /// For the peers and the classic strategies, which promise none: 1e-4 and 1e-10.
  loose,
};

/// Describes the first wrong output; empty if all are right.
std::string first_mismatch(const Problem& problem, const std::vector<Expected>& expected,
                           const void* output, Accuracy accuracy);

} // namespace support
