#include "cases.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

using support::Integers;

constexpr int least_bits = 24;
constexpr int most_bits = 27;

std::string joined(const Integers& values, char separator) {
  std::string text;
  for (const std::int64_t value : values) {
    text += (text.empty() ? "" : std::string(1, separator)) + std::to_string(value);
  }
  return text;
}

class Dice {
public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}

  Case draw() {
    constexpr std::array ranks{1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5};
    const Integers extents = draw_extents(ranks.at(below(ranks.size())));
    const bool left = below(2) == 0;
    const std::int64_t gaps = below(4);
    Integers allocated = extents;
    const std::int64_t halo = gaps == 3 ? 1 + below(3) : 0;
    for (std::int64_t& extent : allocated) {
      extent += 2 * halo;
    }
    if (gaps == 2) {
      // A little more, or up to a multiple of 8, 16 or 32.
      std::int64_t& fastest = left ? allocated.front() : allocated.back();
      const std::int64_t multiple = std::int64_t{8} << below(3);
      fastest += below(2) == 0 ? 1 + below(8) : multiple - fastest % multiple;
    }

    Case shape{.layout = left ? support::column_major(allocated) : support::row_major(allocated),
               .in_summary = true};
    shape.layout.extents = extents;
    shape.offset = below(3) == 0 ? 1 + below(15) : 0;
    const std::int64_t reduced = 1 + below((1U << extents.size()) - 1);
    for (std::int64_t axis = 0; axis < std::ssize(extents); ++axis) {
      shape.offset += halo * shape.layout.strides[axis];
      if ((reduced >> axis & 1) != 0) {
        shape.axes.push_back(axis);
      }
    }
    constexpr std::array kinds{"dense", "dense", "padded", "halo"};
    shape.family = std::string(kinds.at(gaps)) + " " + joined(extents, 'x') + " by " +
                   joined(shape.layout.strides, 'x') + " from " + std::to_string(shape.offset) +
                   " over " + joined(shape.axes, '+');
    return shape;
  }

private:
  std::int64_t below(std::uint64_t bound) {
    return static_cast<std::int64_t>(support::random_word(seed_, thrown_++) % bound);
  }
  double unit() { return static_cast<double>(below(1ULL << 53U)) * 0x1p-53; }

  /// The logarithm of the size is uniform, and is cut at uniform places. No extent is below 2.
  Integers draw_extents(int rank) {
    const double spare_bits = least_bits + (most_bits - least_bits) * unit() - rank;
    std::vector<double> cuts{0, 1};
    while (std::ssize(cuts) <= rank) {
      cuts.push_back(unit());
    }
    std::ranges::sort(cuts);
    Integers extents(rank);
    for (int axis = 0; axis < rank; ++axis) {
      extents[axis] = std::llround(std::exp2(1 + spare_bits * (cuts[axis + 1] - cuts[axis])));
    }
    return extents;
  }

  std::uint64_t seed_;
  std::int64_t thrown_ = 0;
};

} // namespace

std::vector<Case> random_cases(std::int64_t count, std::uint64_t seed) {
  Dice dice(seed);
  std::vector<Case> cases;
  while (std::ssize(cases) < count) {
    // Rounding moves the size, and a halo round short axes can take more memory than a small card
    // has.
    const Case shape = dice.draw();
    const std::int64_t size = shape.layout.size();
    if (size >= 1 << least_bits && size <= 1 << most_bits &&
        shape.span() <= std::int64_t{3} << most_bits) {
      cases.push_back(shape);
    }
  }
  return cases;
}

} // namespace bench
