// Exact results by label, beside MPFR.
#include <harness/labels.hpp>

#include <algorithm>
#include <random>

using namespace tests;

namespace {

/// Each of up to 44 groups gets a hard row, and the elements are then shuffled.
struct HardGroups {
  Doubles values;
  Labelling shape;

  HardGroups(Type type, std::int64_t groups, std::int64_t length, std::uint64_t seed)
      : shape{{}, {0}, {}, groups} {
    const std::int64_t used = std::min<std::int64_t>(groups, std::int64_t{4} * hardness_count);
    for (std::int64_t number = 0; number < used; ++number) {
      const Doubles row = hard_row(type, length, seed + number);
      values.insert(values.end(), row.begin(), row.end());
      shape.labels.resize(values.size(), number * (groups / used));
    }
    shape.extents = {std::ssize(values)};
  }

  void shuffle(std::uint64_t seed) {
    std::ranges::shuffle(values, std::mt19937_64(seed));
    std::ranges::shuffle(shape.labels, std::mt19937_64(seed));
  }
};

template <class Tag, class T> void check_hard_groups() {
  Tag::engine();
  require_mpfr();
  std::uint64_t seed = 0;
  for (const auto& [groups, length] :
       {std::pair{1, 40000}, {3, 9000}, {11, 3}, {44, 700}, {900, 2000}, {20000, 300}}) {
    HardGroups hard(type_of<T>, groups, length, seed += 100);
    const auto expected = [&](const auto& result_of) {
      return hard.shape.naively([&](const Integers& own, const Integers&) {
        return result_of(picked(hard.values, own));
      });
    };
    const Doubles sums = expected([](const Doubles& own) { return rounded_sum(type_of<T>, own); });
    const Doubles means =
        expected([](const Doubles& own) { return rounded_mean(type_of<T>, own); });
    for (int round = 0; round < 2; ++round, hard.shuffle(seed)) {
      INFO(groups << " groups of " << length << ", round " << round);
      const HardField<Tag, T> x(row_major(hard.shape.extents), hard.values);
      const Field<Tag, std::int32_t> labels(row_major(hard.shape.extents),
                                            [&](std::int64_t i) { return hard.shape.labels[i]; });
      CHECK(difference(by_label<Tag>(x.array(), labels.array(), hard.shape, tf::ExactSum{}),
                       sums) == "");
      CHECK(difference(by_label<Tag>(x.array(), labels.array(), hard.shape, tf::ExactMean{}),
                       means) == "");
    }
  }
}

} // namespace

TEMPLATE_TEST_CASE("Exact results by label have MPFR's bits, in any order",
                   "[labels][exact][threads]", ENGINES, TeamsOnHost) {
  check_hard_groups<TestType, float>();
  check_hard_groups<TestType, double>();
}

TEMPLATE_TEST_CASE("Exact results by label are right on ordinary data, along kept axes",
                   "[labels][exact][threads]", ENGINES, TeamsOnHost) {
  TestType::engine();
  require_mpfr();
  for (const auto& [extents, labelled, axes] :
       {std::tuple<Integers, Integers, Integers>{{200000}, {200000}, {0}},
        {{36, 700}, {36, 1}, {0}},
        {{3, 90, 200}, {90, 1}, {1, 2}}}) {
    const Layout layout = row_major(extents);
    const HardField<TestType, float> x(layout,
                                       hard_row(Type::f32, Hardness::ordinary, layout.size(), 1));
    const Field<TestType, std::int32_t> labels(row_major(labelled),
                                               labels_for(12, Spread::random, 2));
    const std::vector<std::int32_t> narrow = labels.values(extents);
    const Labelling shape{extents, axes, {narrow.begin(), narrow.end()}, 12};
    const Doubles values = x.doubles();
    CHECK(difference(by_label<TestType>(x.array(), labels.array(), shape, tf::ExactMean{}),
                     shape.naively([&](const Integers& own, const Integers&) {
                       return rounded_mean(Type::f32, picked(values, own));
                     })) == "");
  }
}

TEMPLATE_TEST_CASE("Exact weighted means by label have MPFR's bits", "[labels][exact]", ENGINES,
                   TeamsOnHost) {
  TestType::engine();
  require_mpfr();
  for (const std::int64_t groups : {2, 44, 5000}) {
    for (const Hardness hardness : {Hardness::ordinary, Hardness::whole_range}) {
      HardGroups hard(Type::f64, groups, 500, groups);
      hard.shuffle(1);
      const Layout layout = row_major(hard.shape.extents);
      const Doubles weights = hard_row(Type::f64, hardness, layout.size(), 7);
      const HardField<TestType, double> x(layout, hard.values);
      const HardField<TestType, double> w(layout, weights);
      const Field<TestType, std::int64_t> labels(hard.shape.labels);
      CHECK(difference(by_label<TestType>(tf::weighted(x.array(), w.array()), labels.array(),
                                          hard.shape, tf::ExactMean{}),
                       hard.shape.naively([&](const Integers& own, const Integers&) {
                         return rounded_quotient(Type::f64, picked(hard.values, own),
                                                 picked(weights, own));
                       })) == "");
    }
  }
}

TEMPLATE_TEST_CASE("Exact sums by label take products of floats, and complex numbers",
                   "[labels][exact]", ENGINES, TeamsOnHost) {
  TestType::engine();
  require_mpfr();
  for (const std::int64_t groups : {44, 5000}) {
    HardGroups hard(Type::f32, groups, 500, groups);
    hard.shuffle(1);
    const Layout layout = row_major(hard.shape.extents);
    const Doubles others = HardGroups(Type::f32, groups, 500, 3).values;
    const Field<TestType, std::int64_t> labels(hard.shape.labels);
    const auto sums_of = [&](const Doubles& x, const Doubles& y) {
      return hard.shape.naively([&](const Integers& own, const Integers&) {
        return rounded_sum(Type::f32, picked(x, own), y.empty() ? y : picked(y, own));
      });
    };
    const HardField<TestType, float> x(layout, hard.values);
    const HardField<TestType, float> y(layout, others);
    CHECK(difference(by_label<TestType>(tf::products(x.array(), y.array()), labels.array(),
                                        hard.shape, tf::ExactSum{}),
                     sums_of(hard.values, others)) == "");

    const Field<TestType, Kokkos::complex<float>> z(layout, [&](std::int64_t i) {
      return Kokkos::complex<float>(static_cast<float>(hard.values[i]),
                                    static_cast<float>(others[i]));
    });
    std::vector<float> real;
    std::vector<float> imaginary;
    for (const auto& sum :
         by_label<TestType>(z.array(), labels.array(), hard.shape, tf::ExactSum{})) {
      real.push_back(sum.real());
      imaginary.push_back(sum.imag());
    }
    CHECK(difference(real, sums_of(hard.values, {})) == "");
    CHECK(difference(imaginary, sums_of(others, {})) == "");
  }
}

TEMPLATE_TEST_CASE("A sum by label keeps its accuracy where one group gets every other element",
                   "[labels]", ENGINES, TeamsOnHost) {
  TestType::engine();
  constexpr std::int64_t size = 1 << 22;
  const Field<TestType, double> x(row_major({1}), [](auto) { return 0.1; });
  const Field<TestType, std::int32_t> labels(row_major({size}),
                                             [](std::int64_t i) { return i % 2; });
  // A plain loop is off by 4e-11 of that.
  CHECK(misses(by_label<TestType>(x.array(), labels.array(), {{size}, {0}, {}, 2}, tf::Sum{}),
               Doubles(2, 0.05 * size), 1e-13) == 0);
}
