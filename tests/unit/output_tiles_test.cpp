// The order in which outputs are taken, where their layout is not the input's.
#include <harness/random_problems.hpp>

#include <truefold/detail/shape/index_map.hpp>
#include <truefold/detail/shape/output_tiles.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

using namespace truefold::detail;

namespace {

/// An output's offset in the input, and in the output.
using Places = std::vector<std::pair<std::int64_t, std::int64_t>>;

Places walk_in_strips(const support::Problem& problem, std::int64_t length) {
  AxisSet axes{0};
  for (const std::int64_t axis : problem.axes) {
    axes.bits |= 1U << axis;
  }
  Traversal traversal(strided_layout(problem.input.extents, problem.input.strides), axes);
  const Layout output = strided_layout(problem.output.extents, problem.output.strides);
  Places places;
  for (const AxisRanges& part : OutputTiles(traversal, output, length)) {
    traversal.confine_to(part);
    const Dims from = traversal.shape().kept;
    const Dims to = traversal.output(output);
    const IndexMap from_map(from);
    const IndexMap to_map(to);
    for (std::int64_t number = 0; number < from.size; ++number) {
      places.emplace_back(from.start + from_map(number), to.start + to_map(number));
    }
  }
  return places;
}

} // namespace

TEST_CASE("OutputTiles take every output once, with its own elements", "[index]") {
  tests::RandomProblems random(11);
  for (int round = 0; round < 3000; ++round) {
    const support::Problem problem = random.next(support::Type::u8, support::Op::sum, 2000);
    if (problem.output.size() == 0) {
      continue;
    }
    const support::Layout kept = problem.kept();
    Places expected;
    for (std::int64_t index = 0; index < kept.size(); ++index) {
      expected.emplace_back(kept.offset(index), problem.output.offset(index));
    }
    const std::int64_t length = random.between(1, 16);
    Places found = walk_in_strips(problem, length);
    std::ranges::sort(expected);
    std::ranges::sort(found);
    INFO(to_text(problem) << " in tiles of " << length);
    REQUIRE(found == expected);
  }
}

TEST_CASE("OutputTiles keep a transposed output's results together, and leave others alone",
          "[index]") {
  support::Problem problem =
      make_problem(support::Type::u8, support::Op::sum, support::column_major({2, 5, 3}), {2});
  const Places tiles{{0, 0}, {2, 1}, {1, 5}, {3, 6}, {4, 2},
                     {6, 3}, {5, 7}, {7, 8}, {8, 4}, {9, 9}};
  CHECK(walk_in_strips(problem, 2) == tiles);

  problem.output = support::column_major({2, 5});
  const Places in_order{{0, 0}, {1, 1}, {2, 2}, {3, 3}, {4, 4},
                        {5, 5}, {6, 6}, {7, 7}, {8, 8}, {9, 9}};
  CHECK(walk_in_strips(problem, 4) == in_order);
}
