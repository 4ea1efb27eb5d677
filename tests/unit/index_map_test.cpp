#include <harness/random_problems.hpp>

#include <truefold/detail/shape/index_map.hpp>

#include <catch2/catch_test_macros.hpp>

using namespace truefold::detail;

TEST_CASE("A multiplication and a shift give the quotient of a division", "[index]") {
  tests::RandomProblems random(9);
  for (int round = 0; round < 20000; ++round) {
    const bool narrow = round % 2 == 0;
    const std::int64_t top = narrow ? std::numeric_limits<std::int32_t>::max()
                                    : std::numeric_limits<std::int64_t>::max();
    const std::int64_t power = std::int64_t{1} << random.between(2, narrow ? 30 : 61);
    const std::int64_t divisor =
        random.one_in(2) ? power + random.between(-2, 1) : random.between(2, power);
    const Divisor by(divisor);
    // The error is greatest just below the last multiple.
    for (const std::int64_t dividend :
         {std::int64_t{0}, divisor - 1, divisor, top / divisor * divisor - 1,
          top / divisor * divisor, top, random.between(1, top)}) {
      CAPTURE(dividend, divisor);
      const std::uint64_t quotient = narrow ? by.divide(static_cast<std::uint32_t>(dividend))
                                            : by.divide(static_cast<std::uint64_t>(dividend));
      REQUIRE(static_cast<std::int64_t>(quotient) == dividend / divisor);
    }
  }
}

TEST_CASE("Offsets and positions in memory order lead to the same element", "[index]") {
  tests::RandomProblems random(10);
  for (int round = 0; round < 20000; ++round) {
    const support::Layout layout =
        random.next(support::Type::u8, support::Op::sum, std::int64_t{1} << random.between(3, 40))
            .input;
    if (layout.size() == 0) {
      continue;
    }
    const Traversal traversal(strided_layout(layout.extents, layout.strides),
                              AxisSet::all(static_cast<int>(layout.extents.size())));
    const Dims memory = traversal.shape().reduced;
    const Dims positions = traversal.positions();
    const IndexMap map(memory);
    const std::int64_t number =
        random.one_in(2) ? layout.size() - 1 : random.between(0, layout.size() - 1);
    CAPTURE(layout.extents, layout.strides, number);
    REQUIRE(memory.start + map(number) ==
            layout.offset(positions.start + IndexMap(positions)(number)));
    if (const std::int64_t last = std::min(number + random.between(0, 9), layout.size() - 1);
        map.is_even_between(number, last)) {
      REQUIRE(map(last) == map(number) + (last - number) * map.stride());
    }
    if (map.is_narrow()) {
      std::int32_t narrow[1];
      map.offsets(number, 0, narrow);
      REQUIRE(narrow[0] == map(number));
    }
  }
}
