// ExactSum of floats and doubles, bit for bit against MPFR.
#include <harness/hard_sums.hpp>

#include <support/true_sum.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>

using namespace tests;

namespace {

Problem exact(Type type, const Layout& layout, const Integers& axes) {
  return make_problem(type, Op::exact_sum, layout, axes);
}

/// Elements that share memory keep the last value, and `values` learns of that.
Elements laid_out(const Problem& problem, Doubles& values, std::int64_t misalignment = 0) {
  Elements input(Memory::host, problem.type, problem.input, misalignment);
  // Every byte of a gap belongs to a NaN.
  input.buffer.fill(std::byte{0xff});
  for (std::int64_t position = 0; position < std::ssize(values); ++position) {
    write(problem.type, input.origin(), problem.input.offset(position), values[position]);
  }
  for (std::int64_t position = 0; position < std::ssize(values); ++position) {
    values[position] =
        static_cast<double>(read(problem.type, input.origin(), problem.input.offset(position)));
  }
  return input;
}

Doubles sums_of(const Engine& engine, const Problem& problem, const Elements& input) {
  const std::vector<Number> sums = values_of(problem, run(engine, problem, input));
  return {sums.begin(), sums.end()};
}

void check_sums(const Engine& engine, const Problem& problem, Doubles values,
                std::int64_t misalignment = 0) {
  INFO(to_text(problem));
  const Elements input = laid_out(problem, values, misalignment);
  CHECK(difference(sums_of(engine, problem, input), rounded_sums(problem.type, problem, values)) ==
        "");
}

/// The whole sum of a field of rank 3, however it lies in memory.
void check_any_order(const Engine& engine, Type type, const Integers& extents, Doubles values,
                     double expected) {
  const auto check = [&](const Layout& layout, std::int64_t misalignment) {
    const Problem problem = exact(type, layout, {0, 1, 2});
    INFO(to_text(problem) << ", misaligned by " << misalignment);
    CHECK(difference(sums_of(engine, problem, laid_out(problem, values, misalignment)),
                     {expected}) == "");
  };
  for (const std::int64_t misalignment : {0, 1, 3}) {
    check(row_major(extents), misalignment);
  }
  check(column_major(extents), 0);
  check({extents, {-(extents[2] + 3), extents[0] * (extents[2] + 3), 1}}, 2);
  std::shuffle(values.begin(), values.end(),
               std::mt19937(1)); // NOLINT(bugprone-random-generator-seed)
  check(row_major(extents), 0);
}

} // namespace

TEST_CASE("MPFR gives the known answers, and the hard rows are hard", "[exact]") {
  require_mpfr();
  constexpr double most = std::numeric_limits<double>::max();
  const auto sum = [](const Doubles& values) { return rounded_sum(Type::f64, values); };
  CHECK(difference(Doubles{sum({1, 0x1p-53}), sum({1, 0x1p-53, 0x1p-1074}),
                           sum({most, most, -most}), sum({-0.0, -0.0}), sum({1, -1}), sum({})},
                   {1, 1 + 0x1p-52, most, -0.0, 0.0, 0.0}) == "");
  CHECK(rounded_sum(Type::f32, {0x1p-100, 0x1p-100}, {0x1p-50, 0x1p-99}) == 0x1p-149);
  CHECK(difference(Doubles{0.0}, {-0.0}) != "");

  double worst_condition = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Doubles row = hard_row(Type::f64, Hardness::ill_conditioned, 500, seed);
    const double total = std::abs(sum(row));
    std::ranges::for_each(row, [](double& value) { value = std::abs(value); });
    worst_condition = std::max(worst_condition, total > 0 ? sum(row) / total : 0);
  }
  CHECK(worst_condition >= 1e300);
}

TEST_CASE("The benchmark's reference for exact sums agrees with MPFR", "[exact][reference]") {
  require_mpfr();
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    const Type type = seed % 2 == 0 ? Type::f32 : Type::f64;
    const auto length = static_cast<std::int64_t>(1 + seed % 41);
    const Doubles x = hard_row(type, length, seed);
    const Doubles y = seed % 3 == 0 ? hard_row(type, length, seed / 3) : Doubles(length, 1);
    TrueSum sum;
    for (std::int64_t i = 0; i < length; ++i) {
      sum.add(x[i], y[i]);
    }
    const double found =
        type == Type::f32 ? static_cast<float>(sum.value()) : static_cast<double>(sum.value());
    const double expected = rounded_sum(type, x, y);
    INFO(seed);
    CHECK((std::isnan(expected) ? std::isnan(found)
                                : difference(Doubles{found}, {expected}).empty()));
  }
}

TEMPLATE_TEST_CASE("A flat exact sum agrees with MPFR on every kind of hard input", "[exact]",
                   ENGINES) {
  require_mpfr();
  const Engine& engine = TestType::engine();
  std::uint64_t seed = 0;
  for (const Type type : {Type::f32, Type::f64}) {
    for (const std::int64_t length : {0, 1, 2, 3, 7, 32, 257, 1000, 4099, 70001}) {
      for (int round = 0; round < hardness_count * (length < 2000 ? 6 : 1); ++round, ++seed) {
        Problem problem = exact(type, row_major({length}), {0});
        problem.to_host = seed % 2 == 0;
        INFO("seed " << seed);
        check_sums(engine, problem, hard_row(type, length, seed),
                   static_cast<std::int64_t>(seed % 4));
      }
    }
  }
}

TEMPLATE_TEST_CASE("Exact sums along any axes agree with MPFR, hard outputs beside easy ones",
                   "[exact]", ENGINES) {
  require_mpfr();
  const Engine& engine = TestType::engine();
  std::uint64_t seed = 0;
  for (const Type type : {Type::f32, Type::f64}) {
    for (Problem problem : varied_shapes(4)) {
      problem.type = type;
      problem.op = Op::exact_sum;
      seed += 1000;
      check_sums(engine, problem, hard_values(type, problem, seed),
                 static_cast<std::int64_t>(seed % 3));
    }
  }
}

TEMPLATE_TEST_CASE("Exact sums that fill the machine agree with MPFR", "[exact][fills-card]",
                   ENGINES) {
  require_mpfr();
  const Engine& engine = TestType::engine();
  for (const Type type : {Type::f32, Type::f64}) {
    for (const Integers& extents : {Integers{200003, 5, 1},
                                    {1, 4, 200003},
                                    {3001, 300, 1},
                                    {701, 1500, 1},
                                    {1, 300, 3001},
                                    {1, 2003, 500},
                                    {37, 1001, 29}}) {
      const Problem problem = exact(type, row_major(extents), {1});
      check_sums(engine, problem, hard_values(type, problem, 5));
    }
  }
}

TEMPLATE_TEST_CASE("An exact sum has the same bits when permuted, misaligned and transposed",
                   "[exact][threads]", ENGINES) {
  require_mpfr();
  const Engine& engine = TestType::engine();
  const Integers extents{31, 53, 101};
  const Type type = GENERATE(Type::f32, Type::f64);
  for (const Hardness hardness :
       {Hardness::ordinary, Hardness::ill_conditioned, Hardness::halfway}) {
    const Doubles values = hard_row(type, hardness, row_major(extents).size(), 6);
    check_any_order(engine, type, extents, values, rounded_sum(type, values));
  }
  for (const std::int64_t axis : {0, 2}) {
    const Problem problem =
        exact(type, row_major({axis == 0 ? 30011 : 5, 1, axis == 0 ? 5 : 30011}), {axis});
    check_sums(engine, problem, hard_values(type, problem, 0));
  }
}

TEMPLATE_TEST_CASE("The zonal wind sums to 0x1.1f425p+15 in any order", "[exact][wind]", ENGINES) {
  const Engine& engine = TestType::engine();
  const Doubles wind = zonal_wind();
  check_any_order(engine, Type::f32, zonal_wind_extents, wind, zonal_wind_sum);
  for (const std::int64_t axis : {0, 1, 2}) {
    check_sums(engine, exact(Type::f32, row_major(zonal_wind_extents), {axis}), wind);
  }
}

TEST_CASE("Kokkos runs the threads that OMP_NUM_THREADS asks for", "[.][threads]") {
  require_kokkos();
  const char* const asked = std::getenv("OMP_NUM_THREADS"); // NOLINT(concurrency-mt-unsafe)
  REQUIRE(asked != nullptr);
  CHECK(std::to_string(Runtime::host_threads()) == asked);
}

TEST_CASE("The CPU's rounding mode changes no bit of an exact sum", "[exact]") {
  require_mpfr();
  const Engine& engine = Host::engine();
  const int mode = GENERATE(FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO);
  for (std::uint64_t seed = 0; seed < std::uint64_t{8} * hardness_count; ++seed) {
    // Short enough to stay on this thread.
    const Problem problem = exact(seed % 2 == 0 ? Type::f32 : Type::f64, row_major({777}), {0});
    Doubles values = hard_row(problem.type, 777, seed);
    const Elements input = laid_out(problem, values);
    std::fesetround(mode);
    const Doubles found = sums_of(engine, problem, input);
    std::fesetround(FE_TONEAREST);
    CHECK(difference(found, rounded_sums(problem.type, problem, values)) == "");
  }
}
