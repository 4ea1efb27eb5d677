#include "random_problems.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tests {

using namespace support;

void RandomProblems::shuffle(Integers& values) {
  for (std::int64_t last = std::ssize(values) - 1; last > 0; --last) {
    std::swap(values[last], values[between(0, last)]);
  }
}

Integers RandomProblems::extents(std::int64_t max_elements) {
  Integers result(one_in(4) ? between(0, 8) : between(1, 3));
  std::int64_t room = max_elements;
  for (std::int64_t& extent : result) {
    // The last takes much of what is left. Powers of two, and their neighbours, are the edge cases.
    const auto bits =
        static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(room))) - 1;
    const std::int64_t power = std::int64_t{1}
                               << between(&extent == &result.back() ? bits / 2 : 0, bits);
    extent = std::clamp<std::int64_t>(
        one_in(2) ? power + between(-1, 1) * between(0, 1) : between(power / 2, power), 1, room);
    room /= extent;
    extent = one_in(60) ? 0 : extent;
  }
  shuffle(result);
  return result;
}

Layout RandomProblems::layout(const Integers& extents, bool may_broadcast) {
  if (one_in(2)) {
    return one_in(3) ? column_major(extents) : row_major(extents);
  }
  Integers order(extents.size());
  std::iota(order.begin(), order.end(), 0);
  shuffle(order);
  Layout result{extents, extents};
  std::int64_t stride = one_in(4) ? between(2, 3) : 1;
  for (const std::int64_t axis : order) {
    result.strides[axis] = may_broadcast && one_in(12) ? 0 : stride * (one_in(8) ? -1 : 1);
    stride *= std::max<std::int64_t>(extents[axis], 1);
    stride += one_in(3) ? between(1, 8) : 0;
  }
  return result;
}

Problem RandomProblems::next(Type type, Op op, std::int64_t max_elements) {
  const Layout input = layout(extents(max_elements), true);
  const bool whole = one_in(6);
  Integers axes;
  for (std::int64_t axis = 0; axis < std::ssize(input.extents); ++axis) {
    if (whole || one_in(2)) {
      axes.push_back(axis);
    }
  }
  shuffle(axes);
  Problem problem = make_problem(type, op, input, axes);
  problem.output = layout(problem.output.extents, false);
  problem.to_host = problem.output.extents.empty() && one_in(2);
  return problem;
}

} // namespace tests
