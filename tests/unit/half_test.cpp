#include <support/types.hpp>
#include <truefold/detail/numeric/ranking.hpp>
#include <truefold/half.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

namespace {

template <class T> double value_of(unsigned bits) {
  const auto stored = static_cast<std::uint16_t>(bits);
  return static_cast<double>(support::read(
      std::is_same_v<T, truefold::half> ? support::Type::f16 : support::Type::bf16, &stored, 0));
}

template <class T> unsigned bits_of(double value) { return std::bit_cast<std::uint16_t>(T(value)); }

} // namespace

TEMPLATE_TEST_CASE("Every 16-bit float converts to its value", "[half]", truefold::half,
                   truefold::bfloat16) {
  for (unsigned bits = 0; bits <= 0xffffU; ++bits) {
    const float found = std::bit_cast<TestType>(static_cast<std::uint16_t>(bits));
    const double expected = value_of<TestType>(bits);
    CAPTURE(bits, found, expected);
    REQUIRE((std::isnan(expected)
                 ? std::isnan(found)
                 : found == expected && std::signbit(found) == std::signbit(expected)));
  }
}

TEMPLATE_TEST_CASE("A double rounds to the nearest 16-bit float, ties to even", "[half]",
                   truefold::half, truefold::bfloat16) {
  unsigned bits = 0;
  for (; std::isfinite(value_of<TestType>(bits)); ++bits) {
    CAPTURE(bits);
    const double value = value_of<TestType>(bits);
    const double next = value_of<TestType>(bits + 1);
    // Past the greatest number, the spacing goes on as before.
    const double halfway =
        value + (std::isfinite(next) ? next - value : value - value_of<TestType>(bits - 1)) / 2;
    REQUIRE(bits_of<TestType>(-value) == (bits | 0x8000U));
    REQUIRE(bits_of<TestType>(std::nextafter(halfway, 0.0)) == bits);
    REQUIRE(bits_of<TestType>(halfway) == bits + bits % 2);
    REQUIRE(bits_of<TestType>(std::nextafter(halfway, 1e300)) == bits + 1);
  }
  CHECK(bits_of<TestType>(1e300) == bits);
  CHECK(bits_of<TestType>(std::numeric_limits<double>::infinity()) == bits);
  CHECK(bits_of<TestType>(1e-320) == 0);
  CHECK(std::isnan(static_cast<float>(TestType(std::numeric_limits<double>::quiet_NaN()))));
}

TEMPLATE_TEST_CASE("The keys for positions order every 16-bit float by its value", "[half]",
                   truefold::half, truefold::bfloat16) {
  using namespace truefold::detail;
  const auto check = [](const auto& ranking, double sign) {
    // No number of 16 bits comes near these two.
    constexpr double as_infinity = 1e100;
    constexpr double as_nan = 1e200;
    std::map<double, int> keys;
    for (unsigned bits = 0; bits <= 0xffffU; ++bits) {
      const double value = sign * value_of<TestType>(bits);
      const double rank = std::isnan(value) ? as_nan : std::clamp(value, -as_infinity, as_infinity);
      const int key = ranking.term(std::bit_cast<TestType>(static_cast<std::uint16_t>(bits)));
      CAPTURE(sign, bits);
      REQUIRE(keys.try_emplace(rank, key).first->second == key);
    }
    int below = ranking.neutral();
    for (const auto& ranked : keys) {
      CAPTURE(sign, ranked.first);
      REQUIRE(below < ranked.second);
      below = ranked.second;
    }
  };
  check(TieRanking<TestType, Extreme::greatest>{}, 1);
  check(TieRanking<TestType, Extreme::least>{}, -1);
}
