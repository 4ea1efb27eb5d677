// Seeded values whose sum is hard to round correctly.
#pragma once

#include "mpfr_reference.hpp"

namespace tests {

enum class Hardness : std::uint8_t {
  ordinary,
  /// The magnitudes exceed the sum by up to 1e300, or by what the type's range allows.
  ill_conditioned,
  whole_range,
  /// A tie between two results, which one far-away bit may decide.
  halfway,
  /// One value with all its bits set, so that every addition carries.
  equal,
  subnormal,
  /// Partial sums overflow, and the whole lies next to the bound at which it would.
  overflowing,
  cancelling,
  zeros,
  not_finite,
  /// A huge power of two less a tiny one: a borrow through every digit.
  borrowing,
};
inline constexpr int hardness_count = static_cast<int>(Hardness::borrowing) + 1;

/// Values of that floating-point type, in random order.
Doubles hard_row(Type type, Hardness hardness, std::int64_t length, std::uint64_t seed);
/// The same, with a hardness that the seed chooses: consecutive seeds take each in turn.
Doubles hard_row(Type type, std::int64_t length, std::uint64_t seed);
/// In row-major order, with another hard row for each output.
Doubles hard_values(Type type, const Problem& shape, std::uint64_t seed);

/// The file that the environment variable ZONAL_WIND names; skips the test if there is none.
/// tests/data/README.md describes it.
Doubles zonal_wind();
inline const Integers zonal_wind_extents{132, 73, 144};
inline constexpr double zonal_wind_sum = 0x1.1f425p+15;

} // namespace tests
