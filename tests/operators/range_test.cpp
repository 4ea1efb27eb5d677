// Results that are in range, of elements whose intermediate results need not be.
#include <harness/rules.hpp>

using namespace tests;

namespace {

/// These values in turn, `period` elements each.
std::vector<Number> in_turn(Size size, const std::vector<Number>& values, std::int64_t period = 1) {
  std::vector<Number> all(size.length());
  for (std::size_t index = 0; index < all.size(); ++index) {
    all[index] = values[index / period % values.size()];
  }
  return all;
}

constexpr std::array even_sizes{Size{2, 2}, Size{4, 4}, Size{10, 100}, Size{64, 140}};

} // namespace

TEMPLATE_TEST_CASE("No kernel overflows on its way to a sum or a mean of floats", "[rules]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Size size : even_sizes) {
    const Number fill = 9.97e36F;
    expect_near(engine, Type::f32, Op::mean, size, in_turn(size, {fill}), fill);
    for (const Type type : {Type::f32, Type::bf16}) {
      expect(engine, type, Op::mean, size, in_turn(size, {0x1.8p127L}), 0x1.8p127L);
      for (const std::int64_t period : {std::int64_t{1}, std::int64_t{2}, size.length() / 2}) {
        expect(engine, type, Op::sum, size, in_turn(size, {0x1p127L, -0x1p127L}, period), 0);
      }
      expect(engine, type, Op::sum, size, in_turn(size, {0x1p127L}), infinity);
      expect(engine, type, Op::sum, size, with(size, 0x1p127L, -infinity, {size.length() - 1}),
             -infinity);
    }
  }
}

TEMPLATE_TEST_CASE("No kernel leaves the range on its way to a product", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Size size : even_sizes) {
    for (const auto& [type, large] : {std::pair(Type::f32, 0x1p120L), {Type::f64, 0x1p1023L}}) {
      for (const std::int64_t period : {std::int64_t{1}, size.length() / 2}) {
        expect(engine, type, Op::prod, size, in_turn(size, {large, 1 / large}, period), 1);
      }
      expect(engine, type, Op::prod, size, with(size, large, -0.0L, {size.length() - 1}), -0.0L);
      expect(engine, type, Op::prod, size, with(size, 1 / large, -infinity, {size.length() - 1}),
             -infinity);
      expect(engine, type, Op::prod, size, in_turn(size, {large}), infinity);
      expect(engine, type, Op::prod, size, in_turn(size, {1 / large}), 0);
    }
    expect(engine, Type::f64, Op::prod, size,
           in_turn(size, {0x1p-1074L, 0x1p-1074L, 0x1p1023L, 0x1p1023L}),
           std::ldexp(1.0, std::max<int>(-102 * static_cast<int>(size.length() / 4), -2000)));
    expect(engine, Type::f64, Op::prod, size, with(size, 1, 0x3p-537L, {0, 3}), 0x9p-1074L);
  }
}

TEMPLATE_TEST_CASE("A variance of finite elements that overflows is infinite, and not NaN",
                   "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Size size : {Size{1, 2}, Size{9, 12}, Size{70, 132}}) {
    for (const Number large : {Number{1e200}, Number{std::numeric_limits<double>::max()}}) {
      for (const std::int64_t period : {std::int64_t{1}, size.length() / 2}) {
        std::vector<Number> values = in_turn(size, {large, -large}, period);
        expect(engine, Type::f64, Op::variance, size, values, infinity);
        values.back() = infinity;
        expect(engine, Type::f64, Op::variance, size, values, not_a_number);
        values.back() = large;
        values.front() = not_a_number;
        expect(engine, Type::f64, Op::stddev, size, values, not_a_number);
      }
      expect(engine, Type::f64, Op::variance, size, in_turn(size, {large}), 0);
    }
    expect(engine, Type::f32, Op::stddev, size, in_turn(size, {0x1p127L, -0x1p127L}), 0x1p127L);
  }
}

TEMPLATE_TEST_CASE("LogSumExp keeps terms that are tiny beside its greatest", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : native_floats) {
    expect_near(engine, type, Op::logsumexp, {1, 2}, {0, -50}, 1.9287498479639178e-22L);
    for (const Size size : sizes) {
      const Number rest = static_cast<Number>(size.length() - 1) * std::exp(-50.0L);
      for (const std::int64_t place : {std::int64_t{0}, size.length() / 2, size.length() - 1}) {
        expect_near(engine, type, Op::logsumexp, size, with(size, -50, 0, {place}),
                    std::log1p(rest));
      }
      expect_near(engine, type, Op::logsumexp, size, with(size, -0.0L, 0, {1}),
                  std::log(static_cast<Number>(size.length())));
    }
  }
}

TEST_CASE("The benchmark's reference allows a subnormal result its rounding, and no more",
          "[reference]") {
  const Problem problem = make_problem(Type::f32, Op::mean, row_major({3}), {0});
  const std::array<float, 3> values{0x1p-140F, 0x1p-141F, 0x1p-149F};
  const std::vector<Expected> expected = reference(problem, values.data());
  float mean = 256 * 0x1p-149F;
  CHECK(first_mismatch(problem, expected, &mean, Accuracy::documented) == "");
  mean = 258 * 0x1p-149F;
  CHECK(first_mismatch(problem, expected, &mean, Accuracy::documented) != "");
}
