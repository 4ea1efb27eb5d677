// What of the run-time table no other caller reaches.
#include <harness/harness.hpp>
#include <src/table/table.hpp>

using namespace truefold::detail;

TEST_CASE("The table takes weights and a mask that broadcast", "[table]") {
  tests::require_kokkos();
  const auto entry_of = [](truefold_operator op) {
    return table::find<table::Form::masked_weighted, false, table::Type::f64>(table::Type::f64, op);
  };
  const double values[2][3] = {{1, 2, 4}, {8, 16, 32}};
  const double weights[3] = {1, 3, 5};
  const std::uint8_t mask[2][3] = {{1, 1, 0}, {0, 7, 1}};
  const auto reduced = [&](truefold_operator op) {
    std::array<double, 2> results{};
    std::array<Argument, 3> inputs{{{values, 8, row_major_layout({2, 3})},
                                    {weights, 8, row_major_layout(3)},
                                    {mask, 1, row_major_layout({2, 3})}}};
    REQUIRE(entry_of(op) != nullptr);
    table::reduce({"test", *entry_of(op), inputs, 1, {results.data(), 8, row_major_layout(2)}});
    return results;
  };
  CHECK(reduced(TRUEFOLD_SUM) == std::array{7.0, 208.0});
  CHECK(reduced(TRUEFOLD_EXACT_SUM) == std::array{7.0, 208.0});
  CHECK(reduced(TRUEFOLD_MEAN) == std::array{1.75, 26.0});
  CHECK(reduced(TRUEFOLD_MAX) == std::array{2.0, 32.0});
  CHECK(entry_of(TRUEFOLD_NORM2) == nullptr);
}
