#include "cases.hpp"

#include "dice.hpp"

namespace bench {
namespace {

using support::Integers;

constexpr int least_bits = 24;
constexpr int most_bits = 27;

Case draw(Dice& dice) {
  constexpr std::array ranks{1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5};
  const Integers extents = dice.extents(ranks.at(dice.below(ranks.size())), least_bits, most_bits);
  const bool left = dice.below(2) == 0;
  const std::int64_t gaps = dice.below(4);
  Integers allocated = extents;
  const std::int64_t halo = gaps == 3 ? 1 + dice.below(3) : 0;
  for (std::int64_t& extent : allocated) {
    extent += 2 * halo;
  }
  if (gaps == 2) {
    // A little more, or up to a multiple of 8, 16 or 32.
    std::int64_t& fastest = left ? allocated.front() : allocated.back();
    const std::int64_t multiple = std::int64_t{8} << dice.below(3);
    fastest += dice.below(2) == 0 ? 1 + dice.below(8) : multiple - fastest % multiple;
  }

  Case shape{.layout = left ? support::column_major(allocated) : support::row_major(allocated),
             .in_summary = true};
  shape.layout.extents = extents;
  shape.offset = dice.below(3) == 0 ? 1 + dice.below(15) : 0;
  const std::int64_t reduced = 1 + dice.below((1U << extents.size()) - 1);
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

} // namespace

std::vector<Case> random_cases(std::int64_t count, std::uint64_t seed) {
  Dice dice(seed);
  std::vector<Case> cases;
  while (std::ssize(cases) < count) {
    // Rounding moves the size, and a halo round short axes can take more memory than a small card
    // has.
    const Case shape = draw(dice);
    const std::int64_t size = shape.layout.size();
    if (size >= 1 << least_bits && size <= 1 << most_bits &&
        shape.span() <= std::int64_t{3} << most_bits) {
      cases.push_back(shape);
    }
  }
  return cases;
}

} // namespace bench
