// The overlap check, against sets of the bytes that each array covers.
#include <harness/random_problems.hpp>

#include <truefold/detail/call/checks.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <set>

using namespace truefold::detail;

namespace {

std::multiset<std::int64_t> bytes_of(const support::Layout& layout, std::int64_t origin,
                                     int element_bytes) {
  std::multiset<std::int64_t> bytes;
  for (std::int64_t position = 0; position < layout.size(); ++position) {
    for (int byte = 0; byte < element_bytes; ++byte) {
      bytes.insert(origin + layout.offset(position) * element_bytes + byte);
    }
  }
  return bytes;
}

Argument argument_for(const char* origin, int element_bytes, const support::Layout& layout) {
  return {origin, element_bytes, strided_layout(layout.extents, layout.strides)};
}

void check_apart(const Argument& input, const Argument& output) {
  check_output_memory("call", {&input, 1}, {&output, 1});
}

} // namespace

TEST_CASE("An output is refused exactly when it shares bytes with the input or with itself",
          "[overlap]") {
  tests::RandomProblems random(11);
  const std::vector<char> memory(1 << 14);
  int refused = 0;
  constexpr int rounds = 20000;
  for (int round = 0; round < rounds; ++round) {
    const support::Layout input{
        {random.between(1, 4), random.between(1, 5), random.between(1, 3)},
        {random.between(-40, 40), random.between(-12, 12), random.between(-3, 3)}};
    const support::Layout output{{input.extents[1], input.extents[2]},
                                 {random.between(-12, 12), random.between(-6, 6)}};
    const int input_bytes = 1 << random.between(0, 3);
    const int output_bytes = 1 << random.between(0, 3);
    const std::int64_t input_origin = 8192;
    const std::int64_t output_origin = input_origin + output_bytes * random.between(-20, 20);
    const auto read = bytes_of(input, input_origin, input_bytes);
    const auto written = bytes_of(output, output_origin, output_bytes);
    const bool shares = std::ranges::any_of(
        written, [&](std::int64_t byte) { return read.contains(byte) || written.count(byte) > 1; });

    CAPTURE(input.extents, input.strides, output.strides, input_bytes, output_bytes, output_origin);
    const auto check = [&] {
      check_apart(argument_for(&memory[input_origin], input_bytes, input),
                  argument_for(&memory[output_origin], output_bytes, output));
    };
    if (shares) {
      REQUIRE_THROWS_AS(check(), std::invalid_argument);
      ++refused;
    } else {
      REQUIRE_NOTHROW(check());
    }
  }
  CHECK((refused > rounds / 5 && refused < rounds * 4 / 5));
}

TEST_CASE("Huge interleaved arrays are told apart", "[overlap]") {
  const std::array<char, 16> memory{};
  constexpr std::int64_t many = 1000000000;
  const Argument even = argument_for(memory.data(), 8, {{3, many}, {2 * many + 2, 2}});
  CHECK_NOTHROW(check_apart(even, argument_for(&memory[8], 8, {{many}, {6}})));
  CHECK_THROWS_AS(check_apart(even, argument_for(&memory[8], 8, {{many}, {3}})),
                  std::invalid_argument);

  // Two columns of every other row of a table, and the top half of its third column.
  CHECK_NOTHROW(check_apart(argument_for(memory.data(), 4, {{many, 2}, {6, 1}}),
                            argument_for(&memory[8], 4, {{many}, {3}})));
}
