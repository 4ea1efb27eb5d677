// What the GPU writes to its temporaries for C, run on the CPU.
#include <harness/harness.hpp>
#include <src/table/elementwise.hpp>
#include <truefold/detail/call/checks.hpp>

#include <cmath>

namespace {

namespace tf = truefold::detail;
using tf::table::Type;

template <class T, class Work> std::vector<T> written_by(Work work) {
  std::vector<T> elements(work.count);
  work.to = elements.data();
  for (std::int64_t number = 0; number < work.count; ++number) {
    work(number);
  }
  return elements;
}

} // namespace

TEST_CASE("A temporary follows its first array, and repeats what all its arrays repeat", "[c]") {
  // By columns, and the rows in reverse: its elements are (2, 4, -9) and (1, NaN, 5).
  const float values[] = {1, 2, NAN, 4, 5, -9};
  const double factors[] = {10, 100, NAN};
  const std::int32_t flags[] = {256, 0};
  std::array<tf::Argument, 3> inputs{{{values + 1, 4, tf::strided_layout({2, 3}, {-1, 2})},
                                      {factors, 8, tf::row_major_layout(3)},
                                      {flags, 4, tf::row_major_layout({2, 1})}}};
  tf::check_inputs("test", inputs);
  tf::table::Roles roles{Type::f64, {0, Type::f32}, {1, Type::f64}, {}, {2, Type::i32}};
  tf::Layout layout;
  const auto strides = [&] {
    return tests::Integers(layout.strides.begin(), layout.strides.end());
  };

  const auto products =
      written_by<double>(write_numbers(inputs, roles.type, roles.values, roles.factors, layout));
  CHECK(std::vector(products.begin(), products.begin() + 3) == std::vector{20.0, 10.0, 400.0});
  CHECK(strides() == tests::Integers{1, 2});

  using Bytes = std::vector<std::uint8_t>;
  CHECK(written_by<std::uint8_t>(write_mask(inputs, roles, layout)) == Bytes{1, 0});
  CHECK(strides() == tests::Integers{1, 0});
  roles.missing_values = {.has_fill = true, .fill = tf::table::Missing::bits_of(4.0F)};
  CHECK(written_by<std::uint8_t>(write_mask(inputs, roles, layout)) == Bytes{1, 0, 0, 0, 1, 0});
  roles.mask = {};
  roles.missing_values = roles.missing_others = {.is_nan = true};
  CHECK(written_by<std::uint8_t>(write_mask(inputs, roles, layout)) == Bytes{1, 1, 1, 0, 0, 0});
}
