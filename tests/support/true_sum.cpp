#include "true_sum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace support {
namespace {

/// The magnitude is `significand * 2^(place - 1074)`.
struct Parts {
  std::uint64_t significand;
  int place;
};

Parts parts_of(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const int place = std::max(static_cast<int>(bits >> 52U) - 1, 0);
  return {bits - (static_cast<std::uint64_t>(place) << 52U), place};
}

} // namespace

void TrueSum::add(double x, double y) {
  if (x == 0 || y == 0 || !std::isfinite(x) || !std::isfinite(y)) {
    special_ += x * y;
    return;
  }
  special_ += 0.0;
  const Parts a = parts_of(x);
  const Parts b = parts_of(y);
  const int place = a.place + b.place;
  const Wide product = Wide{a.significand} * b.significand * ((x < 0) == (y < 0) ? 1 : -1);
  const Wide scale = Wide{1} << place % 32;
  bins_[place / 32] += (product & 0xffffffffffffffff) * scale;
  bins_[place / 32 + 2] += (product >> 64) * scale;
  first_ = std::min(first_, place / 32);
  last_ = std::max(last_, place / 32 + 2);
}

Number TrueSum::value() {
  if (!std::isfinite(special_) || last_ == 0) {
    return special_;
  }
  // All bins but the last become digits that are not negative.
  for (int bin = first_; bin < last_; ++bin) {
    bins_[bin + 1] += bins_[bin] >> 32;
    bins_[bin] &= 0xffffffff;
  }
  int bin = last_;
  Wide floor = bins_[bin];
  const auto fits = [&] { return floor < Wide{1} << 63 && floor >= -(Wide{1} << 63); };
  while (bin > first_ && fits()) {
    floor = floor * (Wide{1} << 32) + bins_[--bin];
  }
  bool inexact = std::any_of(&bins_[first_], &bins_[bin], [](Wide digit) { return digit != 0; });
  int exponent = 32 * bin + least_exponent;
  for (; !fits(); floor >>= 1, ++exponent) {
    inexact |= (floor & 1) != 0;
  }
  return std::ldexp(static_cast<Number>(static_cast<std::int64_t>(floor) | (inexact ? 1 : 0)),
                    exponent);
}

} // namespace support
