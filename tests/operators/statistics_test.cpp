// The rules of the spreads, the norms, and the logical operators, with their right answers.
#include <harness/rules.hpp>

#include <cfenv>
#include <cmath>

using namespace tests;

TEMPLATE_TEST_CASE("With nothing to reduce, spreads are NaN and the rest give their identity",
                   "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  const std::map<Op, Number> results{{Op::variance, not_a_number},
                                     {Op::stddev, not_a_number},
                                     {Op::norm1, 0},
                                     {Op::norm2, 0},
                                     {Op::norminf, 0},
                                     {Op::logsumexp, -infinity},
                                     {Op::count_nonzero, 0},
                                     {Op::any, 0},
                                     {Op::all, 1},
                                     {Op::bit_and, -1},
                                     {Op::bit_or, 0},
                                     {Op::bit_xor, 0}};
  for (const auto& [op, result] : results) {
    expect(engine, op >= Op::bit_and ? Type::i32 : Type::f32, op, {0, 5}, {}, result);
  }
  expect(engine, Type::f64, Op::norm2, {0, 5}, {}, 0);
}

TEMPLATE_TEST_CASE("A NaN propagates through spreads and norms, even beside an infinity", "[rules]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Size size : sizes) {
    std::vector<Number> values = with(size, 1, infinity, {0, 5});
    values[size.length() / 2] = not_a_number;
    for (const Type type : native_floats) {
      for (const Op op : {Op::variance, Op::norm1, Op::norm2, Op::norminf, Op::logsumexp}) {
        expect(engine, type, op, size, values, not_a_number);
        expect(engine, type, op, size, with(size, 1, infinity, {0, 5}),
               op == Op::variance ? not_a_number : infinity);
      }
    }
    expect(engine, Type::f32, Op::count_nonzero, size, with(size, -0.0L, not_a_number, {1, 4}), 2);
    expect(engine, Type::f32, Op::any, size, with(size, 0, 0x1p-149L, {size.length() - 1}), 1);
    expect(engine, Type::f32, Op::all, size, with(size, not_a_number, -0.0L, {size.length() - 1}),
           0);
  }
}

TEMPLATE_TEST_CASE("The variance is accurate when the mean dwarfs the spread", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const auto& [type, mean] :
       {std::pair(Type::f32, 1e4L), {Type::f64, 1e8L}, {Type::f64, 1e15L}}) {
    for (const Size size : sizes) {
      // The three values in turn, from any point of which the variance is 2/3.
      const Size thirds{size.rows, 3 * size.columns};
      std::vector<Number> values(thirds.length());
      for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = mean + static_cast<Number>(index % 3);
      }
      expect_near(engine, type, Op::variance, thirds, values, 2.0L / 3);
      expect(engine, type, Op::stddev, size, std::vector(size.length(), mean / 3), 0);
    }
  }
}

TEMPLATE_TEST_CASE("An outlier in front does not spoil the variance", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Problem& problem : along_every_axis(Type::f64, Op::variance, 300, 401)) {
    check_against_reference(engine, problem,
                            repeated_input(problem, with({300, 401}, 0.1, 1e9, {0})));
  }
}

TEMPLATE_TEST_CASE("An outlier at the top of many columns costs their variances no digit",
                   "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  constexpr std::int64_t rows = 256;
  const Problem problem = make_problem(Type::f64, Op::variance, row_major({rows, 1024}), {0});
  const Elements input(Memory::host, problem.type, problem.input);
  std::vector<Expected> expected;
  for (std::int64_t column = 0; column < 1024; ++column) {
    const Number value = static_cast<double>(column + 1) / 10.3;
    for (std::int64_t row = 0; row < rows; ++row) {
      write(problem.type, input.origin(), row * 1024 + column, row == 0 ? 0 : value);
    }
    const Number variance = value * value * (rows - 1) / (rows * rows);
    expected.push_back({variance, variance});
  }
  CHECK(first_mismatch(problem, expected, run(engine, problem, input).origin(),
                       Accuracy::documented) == "");
}

TEST_CASE("A spread of too few elements raises no floating-point exception", "[rules]") {
  for (const Type type : native_floats) {
    const Problem problem = make_problem(type, Op::stddev, row_major({0, 40}), {0});
    const Call call = Host::engine().prepare(problem);
    const Buffer input(Memory::host, 8);
    const Elements output(Memory::host, type, problem.output);
    std::feclearexcept(FE_ALL_EXCEPT);
    call(input.data(), output.origin());
    CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO) == 0);
    CHECK(std::isnan(values_of(problem, output).back()));
  }
}

TEMPLATE_TEST_CASE("Norm2 neither overflows nor underflows on the way", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  expect(engine, Type::f64, Op::norm2, {2, 2}, std::vector<Number>(4, 1e200), 2e200);
  for (const Size size : sizes) {
    const Number root = std::sqrt(static_cast<Number>(size.length()));
    for (const auto& [type, value] : {std::pair(Type::f32, 0x3p115L),
                                      {Type::f32, 0x3p-120L},
                                      {Type::f64, 0x3p1010L},
                                      {Type::f64, 0x3p-1010L},
                                      {Type::f64, 0x3p446L},
                                      {Type::f64, 0x3p-454L}}) {
      expect_near(engine, type, Op::norm2, size, std::vector(size.length(), -value), value * root);
    }
    // Two elements that fall into different totals.
    for (const Number unit : {0x1p448L, 0x1p-452L, 0x1p-1074L}) {
      std::vector<Number> values = with(size, 0, 3.0L * unit, {0});
      values.back() = 4 * unit;
      expect(engine, Type::f64, Op::norm2, size, values, 5 * unit);
      values = with(size, 0, 5 * unit, {0});
      values.back() = 12 * unit;
      expect(engine, Type::f64, Op::norm2, size, values, 13 * unit);
    }
  }
}

TEMPLATE_TEST_CASE("LogSumExp takes elements whose exponentials are out of range", "[rules]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : native_floats) {
    for (const Size size : sizes) {
      for (const Number value : {-5000.0L, 5000.0L}) {
        expect_near(engine, type, Op::logsumexp, size, with(size, value, -infinity, {0}),
                    value + std::log(static_cast<Number>(size.length() - 1)));
      }
      expect(engine, type, Op::logsumexp, size, std::vector(size.length(), -infinity), -infinity);
    }
  }
}

TEMPLATE_TEST_CASE("One element decides a bitwise result", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Size size : sizes) {
    const Integers last{size.length() - 1};
    expect(engine, Type::i32, Op::bit_and, size, with(size, -3, 6, last), 4);
    expect(engine, Type::i32, Op::bit_or, size, with(size, 1, -8, last), -7);
    expect(engine, Type::boolean, Op::bit_and, size, with(size, 1, 0, last), 0);
    expect(engine, Type::i32, Op::norm1, size, with(size, 0, -0x1p31L, {0, 1}), 0x1p32L);
  }
}
