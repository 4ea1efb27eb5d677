#pragma once

#include <support/generators.hpp>

#include <algorithm>
#include <cmath>

namespace bench {

/// Seeded choices for random cases.
class Dice {
public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}

  std::int64_t below(std::uint64_t bound) {
    return static_cast<std::int64_t>(support::random_word(seed_, thrown_++) % bound);
  }

  /// The logarithm of the size is uniform, and is cut at uniform places. No extent is below 2.
  support::Integers extents(int rank, double least_bits, double most_bits) {
    const double spare_bits = least_bits + (most_bits - least_bits) * unit() - rank;
    std::vector<double> cuts{0, 1};
    while (std::ssize(cuts) <= rank) {
      cuts.push_back(unit());
    }
    std::ranges::sort(cuts);
    support::Integers drawn(rank);
    for (int axis = 0; axis < rank; ++axis) {
      drawn[axis] = std::llround(std::exp2(1 + spare_bits * (cuts[axis + 1] - cuts[axis])));
    }
    return drawn;
  }

private:
  double unit() { return static_cast<double>(below(1ULL << 53U)) * 0x1p-53; }

  std::uint64_t seed_;
  std::int64_t thrown_ = 0;
};

} // namespace bench
