// Reductions by label beside a naive loop, on shapes that reach each kernel.
#include <harness/hash.hpp>
#include <harness/labels.hpp>
#include <harness/random_problems.hpp>

using namespace tests;

namespace {

struct Case {
  Layout input;
  Layout labels;
  Integers axes;
  std::int64_t groups;
  Spread spread = Spread::random;
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const std::int64_t groups : {1, 12, 1000, 30011}) {
    for (const Spread spread : {Spread::random, Spread::runs, Spread::crowded}) {
      all.push_back({row_major({70001}), row_major({70001}), {0}, groups, spread});
    }
  }
  all.insert(all.end(), {{row_major({0}), row_major({0}), {0}, 3},
                         {row_major({}), row_major({}), {}, 2},
                         {row_major({4, 0}), row_major({0}), {1}, 3},
                         // A climatology, latitude bands, and a map of regions in both layouts.
                         {row_major({50, 20, 41}), row_major({50, 1, 1}), {0}, 12},
                         {row_major({2, 30, 501}), row_major({30, 1}), {1}, 40},
                         {row_major({5, 45, 300}), row_major({45, 1}), {1, 2}, 9},
                         {row_major({3, 200, 77}), row_major({3, 200, 1}), {1, 2}, 5000},
                         {row_major({90, 34, 6}), row_major({90, 1, 1}), {0, 1}, 9},
                         {row_major({5, 45, 300}), row_major({45, 300}), {1, 2}, 20},
                         {column_major({40, 45, 30}), column_major({45, 30}), {1, 2}, 20},
                         {row_major({20000, 3}), row_major({20000, 1}), {0}, 100},
                         {row_major({150, 300}), row_major({150, 300}), {0}, 5},
                         {row_major({3000, 7}), row_major({3000, 7}), {1}, 4},
                         {row_major({9000}), row_major({3, 9000}), {1}, 6}});
  RandomProblems random(17);
  for (int round = 0; round < 40; ++round) {
    const Problem problem = random.next(Type::f32, Op::sum, round % 4 == 0 ? 1 << 16 : 1 << 11);
    Integers extents = problem.input.extents;
    for (std::int64_t& extent : extents) {
      extent = random.one_in(3) ? 1 : extent;
    }
    if (extents.size() < 8) {
      all.push_back({problem.input, random.one_in(2) ? row_major(extents) : column_major(extents),
                     problem.axes, random.between(1, problem.kept().size() > 1000 ? 4 : 60),
                     static_cast<Spread>(round % 3)});
    }
  }
  return all;
}

/// Calls `check(x, its_values, labels, shape)`.
template <class Tag, class T, class Check> void for_each_case(const Check& check) {
  Tag::engine();
  std::uint64_t seed = 0;
  for (const Case& own : cases()) {
    ++seed;
    INFO("input " << to_text(own.input.extents) << " with strides " << to_text(own.input.strides)
                  << ", labels " << to_text(own.labels.extents) << ", axes " << to_text(own.axes)
                  << ", " << own.groups << " groups, seed " << seed);
    const Field<Tag, T> x(own.input, whole_numbers(seed, -40, 50), seed % 3 == 0 ? 1 : 0);
    const Field<Tag, std::int32_t> labels(own.labels, labels_for(own.groups, own.spread, seed));
    const Integers& extents = std::ssize(own.labels.extents) > std::ssize(own.input.extents)
                                  ? own.labels.extents
                                  : own.input.extents;
    const std::vector<std::int32_t> narrow = labels.values(extents);
    check(x.array(), x.values(extents), labels.array(),
          Labelling{extents, own.axes, {narrow.begin(), narrow.end()}, own.groups});
  }
}

template <class T> double total(const std::vector<T>& values, const Integers& positions) {
  double sum = 0;
  for (const std::int64_t position : positions) {
    sum += static_cast<double>(values[position]);
  }
  return sum;
}

/// In two passes, about the first element and then about the mean.
double variance_of(const Doubles& values) {
  const auto count = static_cast<long double>(values.size());
  long double shift = 0;
  for (const long double value : values) {
    shift += (value - values[0]) / count;
  }
  long double squares = 0;
  for (const long double value : values) {
    squares += (value - values[0] - shift) * (value - values[0] - shift);
  }
  return static_cast<double>(squares / count);
}

template <class Tag, class T> void check_hard_variances(double tolerance) {
  using Limits = std::numeric_limits<T>;
  constexpr std::int64_t size = 70000;
  // Means far above the spread, of both signs; a constant; a wide range; and one that is not
  // finite.
  const Field<Tag, T> x(row_major({size}), [](std::int64_t i) {
    const auto noise = static_cast<double>(random_word(9, i) % 4);
    const std::array<double, 7> values{1 / Limits::epsilon() + noise,
                                       -0x1p40 * (1 + noise * Limits::epsilon()),
                                       Limits::max(),
                                       std::ldexp(noise - 1.5, static_cast<int>(i % 90) - 45),
                                       0x1p-40 * noise,
                                       i == 5 ? Limits::infinity() : noise,
                                       0};
    return values.at(i % 7);
  });
  const Field<Tag, std::int16_t> labels(row_major({size}), [](std::int64_t i) { return i % 7; });
  const std::vector<T> values = x.values();
  for (const std::int64_t groups : {7, 1000, 20000}) {
    const std::vector<T> found =
        by_label<Tag>(x.array(), labels.array(), {{size}, {0}, {}, groups}, tf::Variance{});
    for (std::int64_t group = 0; group < 7; ++group) {
      INFO("group " << group << " of " << groups);
      Doubles members;
      for (std::int64_t i = group; i < size; i += 7) {
        members.push_back(values[i]);
      }
      const double expected = variance_of(members);
      CHECK((group == 5 ? std::isnan(found[group])
                        : std::abs(found[group] - expected) <= tolerance * expected));
    }
  }
}

struct Index {
  TRUEFOLD_FUNCTION std::int64_t operator()(std::int64_t i) const { return i; }
};
struct Remainder {
  std::int64_t divisor;
  TRUEFOLD_FUNCTION std::int64_t operator()(std::int64_t i) const { return i % divisor; }
};

} // namespace

TEMPLATE_TEST_CASE("Sums, means, counts and extremes by label match a naive loop", "[labels]",
                   ENGINES, TeamsOnHost) {
  for_each_case<TestType, float>([](const auto& x, const std::vector<float>& values,
                                    const auto& labels, const Labelling& shape) {
    const Doubles sums =
        shape.naively([&](const Integers& own, const Integers&) { return total(values, own); });
    CHECK(misses(by_label<TestType>(x, labels, shape, tf::Sum{}), sums, 0) == 0);

    const auto [means, counts, least] =
        by_label<TestType>(x, labels, shape, tf::fuse(tf::Mean{}, tf::Count{}, tf::Min{}));
    CHECK(counts ==
          shape.naively([](const Integers& own, const Integers&) { return std::ssize(own); }));
    CHECK(misses(means, shape.naively([&](const Integers& own, const Integers&) {
            return total(values, own) / static_cast<double>(own.size());
          }),
                 1e-7) == 0);
    CHECK(least == shape.naively([&](const Integers& own, const Integers&) {
      float value = std::numeric_limits<float>::infinity();
      for (const std::int64_t position : own) {
        value = std::min(value, values[position]);
      }
      return value;
    }));
  });
}

TEMPLATE_TEST_CASE("Positions and variances by label match a naive loop", "[labels]", ENGINES,
                   TeamsOnHost) {
  for_each_case<TestType, double>(
      [](const auto& x, const Doubles& values, const auto& labels, const Labelling& shape) {
        const auto [positions, variances] =
            by_label<TestType>(x, labels, shape, tf::fuse(tf::ArgMax{}, tf::Variance{}));
        CHECK(positions == shape.naively([&](const Integers& own, const Integers& indices) {
          const Doubles members = picked(values, own);
          return own.empty() ? -1 : indices[std::ranges::max_element(members) - members.begin()];
        }));
        const Doubles expected = shape.naively(
            [&](const Integers& own, const Integers&) { return variance_of(picked(values, own)); });
        CHECK(misses(variances, expected, 1e-12) == 0);
        CHECK(misses(by_label<TestType>(x, labels, shape, tf::Variance{}), expected, 1e-12) == 0);
      });
}

TEMPLATE_TEST_CASE("Variances by label keep their accuracy on hard data", "[labels]", ENGINES,
                   TeamsOnHost) {
  TestType::engine();
  check_hard_variances<TestType, float>(1e-6);
  check_hard_variances<TestType, double>(1e-12);
}

TEMPLATE_TEST_CASE("A row of one label may overflow where its group's sum does not", "[labels]",
                   ENGINES, TeamsOnHost) {
  TestType::engine();
  const Integers extents{6, 64};
  const Field<TestType, float> x(row_major(extents), [](std::int64_t position) {
    const std::array<float, 6> rows{0x1p127F, -0x1p127F, 0x1p120F, INFINITY, 1, NAN};
    return rows.at(position / 64);
  });
  const Field<TestType, std::int32_t> labels(
      row_major({6, 1}), [](std::int64_t row) { return row < 3 ? 0 : (row < 5 ? 1 : 2); });
  CHECK(misses(by_label<TestType>(x.array(), labels.array(), {extents, {0, 1}, {}, 3}, tf::Sum{}),
               Doubles{0x1p126, INFINITY, NAN}, 0) == 0);
}

TEMPLATE_TEST_CASE("An ordered operator gets each group's elements in order", "[labels]", ENGINES,
                   TeamsOnHost) {
  for_each_case<TestType, std::int16_t>([](const auto& x, const std::vector<std::int16_t>& values,
                                           const auto& labels, const Labelling& shape) {
    CHECK(by_label<TestType>(x, labels, shape, Hash{}) ==
          shape.naively([&](const Integers& own, const Integers&) {
            std::uint64_t hash = 0;
            for (const std::int64_t position : own) {
              hash = hash * Hash::base + values[position] + 50;
            }
            return hash;
          }));
  });
}

TEMPLATE_TEST_CASE("Masks, weights and NaNs count within each group", "[labels]", ENGINES,
                   TeamsOnHost) {
  TestType::engine();
  const Integers extents{3, 61, 170};
  const Field<TestType, float> x(column_major(extents), [](std::int64_t position) {
    return position % 13 == 0 ? std::nanf("") : static_cast<float>(position % 29);
  });
  const Field<TestType, double> area(row_major({61, 1}), whole_numbers(1, 1, 9));
  const Field<TestType, std::uint8_t> wet(row_major(extents), whole_numbers(2, 0, 2));
  const Field<TestType, std::int8_t> regions(row_major({61, 170}), whole_numbers(3, -3, 20));
  const std::vector<float> values = x.values();
  const Doubles weights = area.values(extents);
  const std::vector<std::uint8_t> flags = wet.values();
  const std::vector<std::int8_t> narrow = regions.values(extents);
  // Read without a sign, the negative labels would name groups.
  const Labelling shape{extents, {1, 2}, {narrow.begin(), narrow.end()}, 256};

  const Doubles expected = shape.naively([&](const Integers& own, const Integers&) {
    double sum = 0;
    double weight = 0;
    for (const std::int64_t position : own) {
      if (flags[position] != 0 && !std::isnan(values[position])) {
        sum += values[position] * weights[position];
        weight += weights[position];
      }
    }
    return sum / weight;
  });
  CHECK(misses(by_label<TestType>(tf::masked(tf::weighted(x.array(), area.array()), wet.array()),
                                  regions.array(), shape, tf::skip_nan(tf::Mean{})),
               expected, 1e-15) == 0);
}

TEMPLATE_TEST_CASE("Integers of 64 bits are whole, as elements and as labels", "[labels]", ENGINES,
                   TeamsOnHost) {
  TestType::engine();
  constexpr std::int64_t size = 50000;
  const Field<TestType, std::int64_t> x(row_major({size}), [](std::int64_t i) {
    return i % 3 == 0 ? random_word(5, i) : (i % 3 == 1 ? INT64_MAX : INT64_MIN);
  });
  const Field<TestType, std::int64_t> labels(
      row_major({size}), [](std::int64_t i) { return i % 6 + (i % 5 == 0 ? i << 32 : 0); });
  const Integers values = x.values();
  for (const std::int64_t groups : {6, 70000}) {
    const Labelling shape{{size}, {0}, labels.values(), groups};
    const auto [sums, means, greatest] = by_label<TestType>(
        x.array(), labels.array(), shape, tf::fuse(tf::Sum{}, tf::Mean{}, tf::Max{}));
    CHECK(sums == shape.naively([&](const Integers& own, const Integers&) {
      std::uint64_t sum = 0;
      for (const std::int64_t position : own) {
        sum += values[position];
      }
      return static_cast<std::int64_t>(sum);
    }));
    CHECK(misses(means, shape.naively([&](const Integers& own, const Integers&) {
            return total(values, own) / static_cast<double>(own.size());
          }),
                 1e-11) == 0);
    CHECK(greatest == shape.naively([&](const Integers& own, const Integers&) {
      std::int64_t value = INT64_MIN;
      for (const std::int64_t position : own) {
        value = std::max(value, values[position]);
      }
      return value;
    }));
  }
}

TEMPLATE_TEST_CASE("Ten million groups, of generated elements and labels", "[labels][large]",
                   ENGINES, TeamsOnHost) {
  TestType::engine();
  constexpr std::int64_t groups = 10'000'000;
  constexpr std::int64_t size = 5 * groups / 2;
  const auto call = [&]<class Result>(const auto& op, Result /*type*/) {
    const Field<TestType, Result> out{std::vector<Result>(groups)};
    tf::reduce_by_label(Place<TestType>::exec(), tf::generated(Index{}, size),
                        tf::generated(Remainder{groups}, size), out.array(), op,
                        typename Place<TestType>::Strategy{});
    return out.values();
  };
  const Doubles means = call(tf::ExactMean{}, double{});
  const Integers last = call(tf::ArgMax{}, std::int64_t{});
  std::int64_t wrong = 0;
  for (std::int64_t group = 0; group < groups; ++group) {
    const std::int64_t reach = group < groups / 2 ? 2 * groups : groups;
    wrong +=
        2 * means[group] == static_cast<double>(2 * group + reach) && last[group] == group + reach
            ? 0
            : 1;
  }
  CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE("One group takes more than 2^32 elements", "[labels][large]", ENGINES) {
  TestType::engine();
  const Integers extents{(1 << 16) + 1, 1 << 16};
  const Field<TestType, float> row(row_major({1 << 16}), [](auto) { return 0x1.fffffep0F; });
  const Field<TestType, std::int32_t> labels(row_major({extents[0], 1}), [](auto) { return 1; });
  const Labelling shape{extents, {0, 1}, {}, 2};
  const auto [counts, sums] =
      by_label<TestType>(row.array(), labels.array(), shape,
                         tf::fuse(tf::Count{}, tf::widened<double>(tf::ExactSum{})));
  CHECK(counts == Integers{0, extents[0] << 16});
  CHECK(sums == Doubles{0, 0x1.fffffep0 * static_cast<double>(extents[0] << 16)});
}
