// Inputs that are never stored, against naive loops.
#include <harness/places.hpp>

#include <limits>

using namespace tests;

namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Layouts of a second array: the input's, the other order, and broadcasts of several kinds.
std::vector<Layout> secondaries_of(const Layout& input) {
  std::vector<Layout> layouts{input, column_major(input.extents), Layout{}};
  if (!input.extents.empty()) {
    layouts.push_back(row_major({input.extents.begin() + 1, input.extents.end()}));
    Integers extents = input.extents;
    extents.back() = 1;
    layouts.push_back(row_major(extents));
  }
  return layouts;
}

/// Calls `check(shape, layout, misalignment)` for each shape and each layout of a second array.
template <class Check> void for_each_pairing(std::uint64_t seed, const Check& check) {
  std::int64_t round = 0;
  std::vector<Problem> shapes = varied_shapes(seed);
  // Wide columns, whose axes merge in the input but not in a broadcast array.
  for (const std::int64_t axis : {0, 1}) {
    shapes.push_back(make_problem(Type::f32, Op::sum, row_major({19, 11, 301}), {axis}));
  }
  for (const Problem& shape : shapes) {
    for (const Layout& layout : secondaries_of(shape.input)) {
      INFO(to_text(shape) << " with " << to_text(layout.extents) << " by "
                          << to_text(layout.strides));
      check(shape, layout, ++round % 3 == 0 ? 1 : 0);
    }
  }
}

/// It divides, so it must not see the zeros that the mask hides.
struct Quotient {
  TRUEFOLD_FUNCTION std::int64_t operator()(std::int16_t x, int y, std::int64_t position) const {
    return position * x / y;
  }
};

struct LastIndex {
  TRUEFOLD_FUNCTION std::int64_t operator()(std::int64_t index) const { return index; }
};

struct Digits {
  TRUEFOLD_FUNCTION std::int64_t operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return i * 1000000 + j * 1000 + k;
  }
};

} // namespace

TEMPLATE_TEST_CASE("Sums of products match a naive loop, with any layout or broadcast of a factor",
                   "[inputs]", ENGINES) {
  for_each_pairing(1, [](const Problem& shape, const Layout& layout, std::int64_t misalignment) {
    const Field<TestType, float> x(shape.input, whole_numbers(1, -9, 9));
    const Field<TestType, float> y(layout, whole_numbers(2, -9, 9), misalignment);
    const auto xs = x.values();
    const auto ys = y.values(shape.input.extents);
    const auto sums = naively(shape, [&](const Integers& members) {
      float sum = 0;
      for (const std::int64_t i : members) {
        sum += xs[i] * ys[i];
      }
      return sum;
    });
    CHECK(reduced<TestType>(tf::products(x.array(), y.array()), shape.axes, tf::Sum{}) == sums);
    CHECK(reduced<TestType>(tf::products(y.array(), x.array()), shape.axes, tf::Sum{}) == sums);
  });
}

TEMPLATE_TEST_CASE("A masked-out element has no effect, even as NaN, and positions stay unmasked",
                   "[inputs]", ENGINES) {
  for_each_pairing(2, [](const Problem& shape, const Layout& layout, std::int64_t misalignment) {
    const Field<TestType, bool> mask(layout, whole_numbers(3, 0, 1), misalignment);
    const auto wet = mask.values(shape.input.extents);
    const Field<TestType, float> x(
        shape.input,
        [&](std::int64_t i) {
          return wet[i] ? static_cast<float>(whole_numbers(4, 0, 50)(i)) : not_a_number;
        },
        misalignment);
    const auto xs = x.values();
    const auto [means, places] = reduced<TestType>(tf::masked(x.array(), mask.array()), shape.axes,
                                                   tf::fuse(tf::Mean{}, tf::ArgMax{}));
    const auto expected_means = naively(shape, [&](const Integers& members) {
      double sum = 0;
      double count = 0;
      for (const std::int64_t i : members) {
        sum += wet[i] ? xs[i] : 0;
        count += wet[i] ? 1 : 0;
      }
      return count > 0 ? sum / count : not_a_number;
    });
    CHECK(misses(means, expected_means, 1e-7) == 0);
    const auto expected_places = naively(shape, [&](const Integers& members) {
      std::int64_t best = -1;
      for (std::int64_t place = 0; place < std::ssize(members); ++place) {
        // Where strides repeat an element, a wet one may be NaN too.
        const bool wins = best < 0 || (!std::isnan(xs[members[best]]) &&
                                       !(xs[members[place]] <= xs[members[best]]));
        best = wet[members[place]] && wins ? place : best;
      }
      return best;
    });
    CHECK(places == expected_places);
  });
}

TEMPLATE_TEST_CASE("Weights change the mean and the variance, and leave counts and extremes alone",
                   "[inputs]", ENGINES) {
  for_each_pairing(3, [](const Problem& shape, const Layout& layout, std::int64_t misalignment) {
    const Field<TestType, float> x(shape.input, [](std::int64_t i) {
      const int value = whole_numbers(5, 0, 9)(i);
      return value == 0 ? not_a_number : static_cast<float>(1000000 + value);
    });
    const Field<TestType, double> weights(layout, whole_numbers(6, 0, 4), misalignment);
    const auto xs = x.values();
    const auto ws = weights.values(shape.input.extents);
    const auto [counts, means, variances, peaks] = reduced<TestType>(
        tf::weighted(x.array(), weights.array()), shape.axes,
        tf::skip_nan(tf::fuse(tf::Count{}, tf::Mean{}, tf::Variance{}, tf::Max{})));
    std::vector<std::int64_t> right_counts;
    std::vector<Number> right_means;
    std::vector<float> right_peaks;
    const auto right_variances = naively(shape, [&](Integers members) {
      std::erase_if(members, [&](std::int64_t i) { return std::isnan(xs[i]); });
      Number weight = 0;
      Number sum = 0;
      Number squares = 0;
      float peak = -std::numeric_limits<float>::infinity();
      for (const std::int64_t i : members) {
        weight += ws[i];
        sum += ws[i] * xs[i];
        peak = std::max(peak, xs[i]);
      }
      for (const std::int64_t i : members) {
        squares += ws[i] * (xs[i] - sum / weight) * (xs[i] - sum / weight);
      }
      right_counts.push_back(std::ssize(members));
      right_means.push_back(sum / weight);
      right_peaks.push_back(peak);
      return squares / weight;
    });
    CHECK(counts == right_counts);
    CHECK(peaks == right_peaks);
    CHECK(misses(means, right_means, 1e-13) == 0);
    CHECK(misses(variances, right_variances, 1e-12) == 0);
  });
}

TEMPLATE_TEST_CASE("Inputs compose, and a function is not called where a mask hides its arguments",
                   "[inputs]", ENGINES) {
  for_each_pairing(4, [](const Problem& shape, const Layout& layout, std::int64_t misalignment) {
    const Field<TestType, std::int16_t> x(shape.input, whole_numbers(7, -99, 99));
    const Field<TestType, int> y(layout, whole_numbers(8, -2, 2), misalignment);
    const std::int64_t last = shape.input.extents.empty() ? 1 : shape.input.extents.back();
    const auto quotients =
        tf::transformed(Quotient{}, x.array(), y.array(), tf::generated(LastIndex{}, last));
    const auto xs = x.values();
    const auto ys = y.values(shape.input.extents);
    CHECK(reduced<TestType>(tf::masked(quotients, y.array()), shape.axes, tf::Sum{}) ==
          naively(shape, [&](const Integers& members) {
            std::int64_t sum = 0;
            for (const std::int64_t i : members) {
              sum += ys[i] != 0 ? i % last * xs[i] / ys[i] : 0;
            }
            return sum;
          }));
  });
}

TEMPLATE_TEST_CASE("An input may be computed from its indices alone", "[inputs]", ENGINES) {
  TestType::engine();
  const Integers extents{13, 501, 37};
  for (const Integers& axes : {Integers{0}, {1}, {2}, {0, 2}, {0, 1, 2}}) {
    const auto sums =
        tf::reduce_axis(Place<TestType>::exec(), tf::generated(Digits{}, 13, 501, 37),
                        tf::keepdims(axes), tf::Sum{}, typename Place<TestType>::Strategy{});
    CHECK(fetched<TestType>(sums) ==
          naively(make_problem(Type::i64, Op::sum, row_major(extents), axes),
                  [](const Integers& members) {
                    std::int64_t sum = 0;
                    for (const std::int64_t i : members) {
                      sum += Digits{}(i / 37 / 501, i / 37 % 501, i % 37);
                    }
                    return sum;
                  }));
  }
}

TEMPLATE_TEST_CASE("A broadcast factor is found beyond 2^31 elements", "[inputs][large]", ENGINES) {
  constexpr std::int64_t rows = 70001;
  constexpr std::int64_t columns = 32771;
  const Field<TestType, float> x(row_major({columns}),
                                 [](std::int64_t i) { return i == 5 ? 1 : 0; });
  const Field<TestType, float> y(row_major({rows, 1}), [](std::int64_t i) { return i % 7; });
  const typename Field<TestType, float>::Array repeated(x.array().data(), {rows, columns}, {0, 1});
  CHECK(reduced<TestType>(tf::products(repeated, y.array()), {0, 1}, tf::Sum{}) ==
        std::vector{210000.0F});
}
