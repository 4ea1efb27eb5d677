// Covariances and correlations beside two passes in long double.
#include <harness/labels.hpp>

using namespace tests;

namespace {

struct Pairs {
  Doubles x;
  Doubles y;
  /// 0 for an element that takes no part.
  Doubles weights;

  /// About the first pair, and then about the means.
  long double products(const Doubles& a, const Doubles& b, const Integers& own) const {
    long double a_shift = 0;
    long double b_shift = 0;
    const auto first = std::ranges::max_element(own, {}, [&](auto i) { return weights[i]; });
    const auto from = [&](const Doubles& values, std::int64_t i) {
      return weights[i] > 0 ? static_cast<long double>(values[i]) - values[*first] : 0;
    };
    for (const std::int64_t i : own) {
      a_shift += weights[i] * from(a, i);
      b_shift += weights[i] * from(b, i);
    }
    const long double total = weight(own);
    long double sum = 0;
    for (const std::int64_t i : own) {
      sum += weights[i] * (from(a, i) - a_shift / total) * (from(b, i) - b_shift / total);
    }
    return sum;
  }
  long double weight(const Integers& own) const {
    long double sum = 0;
    for (const std::int64_t i : own) {
      sum += weights[i];
    }
    return sum;
  }
  double covariance(const Integers& own, int ddof) const {
    return weight(own) > ddof ? static_cast<double>(products(x, y, own) / (weight(own) - ddof))
                              : NAN;
  }
  double correlation(const Integers& own) const {
    return static_cast<double>(products(x, y, own) /
                               std::sqrt(products(x, x, own) * products(y, y, own)));
  }
};

} // namespace

TEMPLATE_TEST_CASE("Covariances keep their accuracy when the means dwarf the spread",
                   "[covariance]", ENGINES, TeamsOnHost) {
  TestType::engine();
  for_each_hard_shape(5, [](const Problem& shape, std::uint64_t seed) {
    const auto noise = whole_numbers(seed, 0, 9);
    const Field<TestType, double> x(
        shape.input, [&](std::int64_t i) { return 1e15 + noise(i); }, 1);
    const Field<TestType, double> y(
        seed % 2 == 0 ? shape.input : column_major(shape.input.extents), [&](std::int64_t i) {
          return -3e12 + 0.25 * (noise(i) + noise(i + 1000003) * static_cast<int>(seed % 3));
        });
    const Pairs pairs{x.values(), y.values(), Doubles(shape.input.size(), 1)};
    const auto both = tf::zipped(x.array(), y.array());
    CHECK(misses(reduced<TestType>(both, shape.axes, tf::Covariance{1}),
                 naively(shape, [&](const Integers& own) { return pairs.covariance(own, 1); }),
                 1e-12) == 0);
    CHECK(misses(reduced<TestType>(both, shape.axes, tf::Correlation{}),
                 naively(shape, [&](const Integers& own) { return pairs.correlation(own); }),
                 1e-12) == 0);
  });
}

TEMPLATE_TEST_CASE("Covariances take masks, NaNs, and weights of any size", "[covariance]", ENGINES,
                   TeamsOnHost) {
  TestType::engine();
  for (const Problem& shape : along_every_axis(Type::f32, Op::sum, 37, 700)) {
    INFO(to_text(shape));
    const Layout dense = row_major(shape.input.extents);
    const Field<TestType, float> x(shape.input, [](std::int64_t i) {
      return i % 17 == 0 ? NAN : 3e6F + static_cast<float>(i % 5);
    });
    const Field<TestType, std::int32_t> y(
        dense, [](std::int64_t i) { return 2'000'000'000 - i % 5 - i % 3; });
    const Field<TestType, double> w(
        dense, [](std::int64_t i) { return std::ldexp(1.0, static_cast<int>(i * 7 % 30) - 15); });
    const Field<TestType, bool> wet(dense, [](std::int64_t i) { return i % 4 != 0; });
    const std::vector<float> narrow = x.values();
    const std::vector<std::int32_t> whole = y.values();
    Pairs pairs{{narrow.begin(), narrow.end()}, {whole.begin(), whole.end()}, w.values()};
    for (std::size_t i = 0; i < narrow.size(); ++i) {
      pairs.weights[i] = i % 4 == 0 || std::isnan(narrow[i]) ? 0 : pairs.weights[i];
    }
    const auto input =
        tf::masked(tf::weighted(tf::zipped(x.array(), y.array()), w.array()), wet.array());
    CHECK(misses(reduced<TestType>(input, shape.axes, tf::skip_nan(tf::Covariance{})),
                 naively(shape, [&](const Integers& own) { return pairs.covariance(own, 0); }),
                 1e-12) == 0);
  }
}

TEMPLATE_TEST_CASE("Correlations at their edges", "[covariance]", ENGINES) {
  TestType::engine();
  const auto of = [](const Doubles& x, const Doubles& y, const auto& op) {
    return reduced<TestType>(
        tf::zipped(Field<TestType, double>(x).array(), Field<TestType, double>(y).array()), {0},
        op)[0];
  };
  CHECK(std::isnan(of({}, {}, tf::Correlation{})));
  CHECK(std::isnan(of({1}, {2}, tf::Covariance{1})));
  CHECK(of({1}, {2}, tf::Covariance{}) == 0);
  CHECK(std::isnan(
      of(Doubles(999, 0.1), hard_row(Type::f64, Hardness::ordinary, 999, 1), tf::Correlation{})));
  CHECK(of(Doubles(999, 0.1), hard_row(Type::f64, Hardness::ordinary, 999, 1), tf::Covariance{}) ==
        0);
  CHECK(std::isnan(of({1, INFINITY, 3}, {1, 2, 3}, tf::Covariance{})));
  CHECK(std::isnan(of({1, 2, 3}, {1, NAN, 3}, tf::Correlation{})));
  // The product of the two sums of squares would overflow.
  CHECK(std::abs(of({1e100, 2e100, 4e100}, {-1e100, -2e100, -4e100}, tf::Correlation{}) + 1) <
        1e-15);
  CHECK(std::isnan(of({1e200, 2e200, 4e200}, {1, 2, 4}, tf::Correlation{})));
}
