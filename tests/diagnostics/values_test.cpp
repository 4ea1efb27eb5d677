// Several values for each element, beside naive loops and MPFR.
#include <harness/labels.hpp>

#include <atomic>

using namespace tests;

namespace {

struct Quantities {
  TRUEFOLD_FUNCTION auto operator()(double x, int n) const { return tf::values(x, -x, n); }
};

struct Multiples {
  TRUEFOLD_FUNCTION auto operator()(std::int64_t j, std::int64_t i) const {
    const auto x = static_cast<float>(3 * j + i);
    return tf::values(x, 2 * x, 3 * x, 4 * x, 5 * x, 6 * x, 7 * x, 8 * x, 9 * x);
  }
};

struct First {
  template <class Values> TRUEFOLD_FUNCTION float operator()(const Values& all) const {
    const auto [a, b, c, d, e, f, g, h, i] = all;
    return a;
  }
};

} // namespace

TEMPLATE_TEST_CASE("Each value gets its own operator, along any axes", "[values][mpfr]", ENGINES,
                   TeamsOnHost) {
  TestType::engine();
  require_mpfr();
  for_each_hard_shape(18, [](const Problem& shape, std::uint64_t seed) {
    const HardField<TestType, double> x(shape, seed);
    const Field<TestType, int> n(column_major(shape.input.extents), whole_numbers(seed, -90, 90));
    const auto [sums, means, places] =
        reduced<TestType>(tf::transformed(Quantities{}, x.array(), n.array()), shape.axes,
                          tf::each(tf::ExactSum{}, tf::ExactMean{}, tf::ArgMin{}));
    Doubles values = x.doubles();
    CHECK(difference(sums, rounded_sums(Type::f64, shape, values)) == "");
    std::ranges::transform(values, values.begin(), std::negate{});
    CHECK(difference(means, rounded_means(Type::f64, shape, values)) == "");
    const std::vector<int> numbers = n.values();
    CHECK(places == naively(shape, [&](const Integers& own) -> std::int64_t {
            return own.empty() ? -1 : std::ranges::min_element(own, {}, [&](auto i) {
                                        return numbers[i];
                                      }) - own.begin();
          }));
  });
}

TEMPLATE_TEST_CASE("Exact sums of like values are each redone by themselves", "[values][mpfr]",
                   ENGINES, TeamsOnHost) {
  TestType::engine();
  require_mpfr();
  for (int seed = 0; seed < hardness_count; ++seed) {
    const Doubles a = hard_row(Type::f32, 70001, seed);
    const Doubles b = hard_row(Type::f32, 70001, seed + 3);
    const HardField<TestType, float> x(row_major({70001}), a);
    const HardField<TestType, float> y(row_major({70001}), b, 1);
    const auto [first, second] =
        tf::reduce_1d(Place<TestType>::exec(), tf::zipped(x.array(), y.array()),
                      tf::each(tf::ExactSum{}), typename Place<TestType>::Strategy{});
    CHECK(difference(std::vector{first, second},
                     {rounded_sum(Type::f32, a), rounded_sum(Type::f32, b)}) == "");
  }
}

TEMPLATE_TEST_CASE("One operator serves all values, masked and weighted, flat and by label",
                   "[values]", ENGINES, TeamsOnHost) {
  TestType::engine();
  const Integers extents{130, 257};
  const Field<TestType, std::uint8_t> wet(row_major(extents), whole_numbers(1, 0, 2));
  const Field<TestType, float> area(row_major({130, 1}), whole_numbers(2, 1, 5));
  const Field<TestType, std::int32_t> labels(row_major(extents), labels_for(5, Spread::runs, 3));
  const auto input =
      tf::masked(tf::weighted(tf::generated(Multiples{}, 130, 257), area.array()), wet.array());

  const std::vector<std::uint8_t> flags = wet.values();
  const std::vector<float> weights = area.values(extents);
  const auto mean_of = [&](const Integers& own, const Integers& /*indices*/ = {}) {
    double sum = 0;
    double weight = 0;
    for (const std::int64_t i : own) {
      const std::int64_t value = 3 * (i / 257) + i % 257;
      sum += flags[i] != 0 ? weights[i] * static_cast<double>(value) : 0;
      weight += flags[i] != 0 ? weights[i] : 0;
    }
    return sum / weight;
  };
  const auto all = tf::reduce_1d(Place<TestType>::exec(), input, tf::each(tf::Mean{}),
                                 typename Place<TestType>::Strategy{});
  const double whole =
      naively(make_problem(Type::f32, Op::sum, row_major(extents), {0, 1}), mean_of)[0];
  CHECK(misses(std::vector{std::get<0>(all), std::get<4>(all), std::get<8>(all)},
               Doubles{whole, 5 * whole, 9 * whole}, 1e-6) == 0);

  const std::vector<std::int32_t> narrow = labels.values();
  const Labelling shape{extents, {0, 1}, {narrow.begin(), narrow.end()}, 5};
  const auto pairs = tf::masked(
      tf::weighted(
          tf::zipped(area.array(), tf::transformed(First{}, tf::generated(Multiples{}, 130, 257))),
          area.array()),
      wet.array());
  CHECK(misses(std::get<1>(by_label<TestType>(pairs, labels.array(), shape, tf::each(tf::Mean{}))),
               shape.naively(mean_of), 1e-6) == 0);
}

TEST_CASE("Long sums of a function take each element once, whatever the rows' length", "[values]") {
  require_kokkos();
  const auto cell = [](std::int64_t k, std::int64_t j, std::int64_t i) {
    return tf::values(static_cast<double>(i), static_cast<double>(j + k));
  };
  for (const std::int64_t n : {1, 3, 63, 64, 257, 2049, 70'001}) {
    for (const std::int64_t rows : {std::int64_t{1}, 5000 / n + 2, 300'000 / n}) {
      CAPTURE(n, rows);
      const Kokkos::DefaultHostExecutionSpace exec;
      const auto [sums, means] = fetched<Host>(tf::reduce_axis(
          exec, tf::generated(cell, 2, rows, n), {1, 2}, tf::each(tf::Sum{}, tf::Mean{})));
      CHECK(sums == Doubles(2, 0.5 * static_cast<double>(rows * n * (n - 1))));
      CHECK(means ==
            Doubles{0.5 * static_cast<double>(rows - 1), 0.5 * static_cast<double>(rows + 1)});

      // With one array across its layout, and one that repeats.
      const Field<Host, double> x(column_major({rows, n}), [](std::int64_t i) { return i % 1000; });
      const Field<Host, double> y(Doubles(n, 2));
      const auto twice =
          tf::transformed([](double a, double b) { return a * b; }, x.array(), y.array());
      const std::int64_t rest = rows * n % 1000;
      CHECK(tf::reduce_1d(exec, twice) ==
            static_cast<double>((rows * n - rest) * 999 + rest * (rest - 1)));
    }
  }
}

TEST_CASE("A CPU calls the function once for each element", "[values]") {
  require_kokkos();
  std::atomic<std::int64_t> calls = 0;
  const auto cell = [&](std::int64_t j, std::int64_t i) {
    ++calls;
    return tf::values(j % 2 == 0 ? 1e300 : -1e300, static_cast<double>(i),
                      i == 7 ? NAN : static_cast<float>(j));
  };
  const auto [none, total, least] =
      tf::reduce_1d(Place<Host>::exec(), tf::generated(cell, 300, 301),
                    tf::each(tf::ExactSum{}, tf::ExactSum{}, tf::skip_nan(tf::Min{})));
  CHECK(std::tuple(none, total, least) == std::tuple(0.0, 300.0 * 300 * 301 / 2, 0.0F));
  CHECK(calls == 300L * 301);
}
