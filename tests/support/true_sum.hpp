// The reference for exact sums. It shares no code with the library, and is tested against MPFR.
#pragma once

#include "types.hpp"

namespace support {

class TrueSum {
public:
  /// Adds the product, without rounding it.
  void add(double x, double y = 1);
  /// Rounded to odd, so that converting it to a float or a double rounds the true sum correctly.
  Number value();

private:
  __extension__ using Wide = __int128;
  static constexpr int least_exponent = -2 * 1074;

  /// Bin number i counts units of `2^(32 * i + least_exponent)`.
  std::array<Wide, 136> bins_{};
  int first_ = static_cast<int>(bins_.size());
  int last_ = 0;
  /// The sum of the terms that are zero or not finite, by IEEE arithmetic.
  double special_ = -0.0;
};

} // namespace support
