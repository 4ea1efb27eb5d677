// Running reductions beside a naive loop over each element's history.
#include <harness/exact_places.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <numeric>

using namespace tests;
using Catch::Matchers::ContainsSubstring;

namespace {

template <class Tag, class Source, class Op> auto running_on(const Source& field, const Op& op) {
  return tf::running(Place<Tag>::exec(), field, op, typename Place<Tag>::Strategy{});
}

/// `steps[step][position]`, as a list for each position.
template <class ResultOf>
Doubles over_time(const std::vector<Doubles>& steps, const ResultOf& result_of) {
  Doubles results;
  for (std::size_t position = 0; position < steps[0].size(); ++position) {
    Doubles history;
    for (const Doubles& step : steps) {
      history.push_back(step[position]);
    }
    results.push_back(result_of(history));
  }
  return results;
}

Doubles without_nan(Doubles values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

double mean_of(const Doubles& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

struct Span {
  struct State {
    float least;
    float most;
  };
  TRUEFOLD_FUNCTION State identity() const { return {1e9F, -1e9F}; }
  TRUEFOLD_FUNCTION void accumulate(State& state, float x) const { state = combine(state, {x, x}); }
  TRUEFOLD_FUNCTION State combine(State a, State b) const {
    return {a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
  }
  TRUEFOLD_FUNCTION float finalize(State state) const { return state.most - state.least; }
};

} // namespace

TEMPLATE_TEST_CASE("Running results are those of each element's history, in any layout",
                   "[running]", ENGINES, TeamsOnHost) {
  TestType::engine();
  for (const Integers& extents :
       {Integers{}, Integers{0, 3}, Integers{33}, Integers{7, 5, 9}, Integers{130, 513}}) {
    INFO(to_text(extents));
    const auto op = tf::fuse(tf::Mean{}, tf::ArgMax{}, tf::Variance{}, Span{});
    const Field<TestType, float> shape(column_major(extents), [](auto) { return 0; });
    auto whole = running_on<TestType>(shape.array(), op);
    auto later = running_on<TestType>(
        Field<TestType, float>(row_major(extents), [](auto) { return 0; }).array(), op);
    std::vector<Doubles> steps;
    for (int step = 0; step < 7; ++step) {
      Layout layout = step % 2 == 0 ? row_major(extents) : column_major(extents);
      for (std::int64_t& stride : layout.strides) {
        stride *= step == 3 ? -2 : 1;
      }
      const auto is_valid = [&](std::int64_t i) {
        return step % 3 == 0 ? i % 11 != 0 || step == 0 : true;
      };
      const Field<TestType, float> x(layout, [&](std::int64_t i) {
        return is_valid(i) ? static_cast<float>(whole_numbers(step, -9, 9)(i)) : NAN;
      });
      const Field<TestType, bool> valid(row_major(extents), is_valid);
      auto& own = step < 4 ? whole : later;
      step % 3 == 0 ? own.add(tf::masked(x.array(), valid.array())) : own.add(x.array());
      const std::vector<float> values = x.values();
      steps.emplace_back(values.begin(), values.end());
    }
    whole.merge(later);
    const auto [means, peaks, variances, spans] = fetched<TestType>(whole.results());
    CHECK(misses(means,
                 over_time(steps, [](const Doubles& own) { return mean_of(without_nan(own)); }),
                 1e-7) == 0);
    CHECK(misses(peaks,
                 over_time(steps,
                           [](const Doubles& own) {
                             return static_cast<double>(
                                 std::ranges::find(own, std::ranges::max(without_nan(own))) -
                                 own.begin());
                           }),
                 0) == 0);
    CHECK(misses(variances,
                 over_time(steps,
                           [](const Doubles& own) {
                             Doubles squares = without_nan(own);
                             std::ranges::transform(squares, squares.begin(),
                                                    [mean = mean_of(squares)](double x) {
                                                      return (x - mean) * (x - mean);
                                                    });
                             return mean_of(squares);
                           }),
                 1e-6) == 0);
    CHECK(misses(spans,
                 over_time(steps,
                           [](const Doubles& own) {
                             return std::ranges::max(without_nan(own)) -
                                    std::ranges::min(without_nan(own));
                           }),
                 0) == 0);

    whole.reset();
    CHECK(std::get<1>(fetched<TestType>(whole.results())) == Integers(steps[0].size(), -1));
  }
}

TEMPLATE_TEST_CASE("Exact running results have MPFR's bits, across a restart on the host",
                   "[running][mpfr]", ENGINES, TeamsOnHost) {
  TestType::engine();
  require_mpfr();
  constexpr std::int64_t size = 77;
  constexpr std::int64_t length = 12;
  const Doubles values =
      hard_values(Type::f64, make_problem(Type::f64, Op::sum, row_major({length, size}), {0}), 4);
  const Doubles weights = hard_row(Type::f64, Hardness::ordinary, length, 1);
  std::vector<Doubles> steps;
  steps.reserve(length);
  for (std::int64_t step = 0; step < length; ++step) {
    steps.emplace_back(values.begin() + step * size, values.begin() + (step + 1) * size);
  }
  const auto op = tf::fuse(tf::ExactSum{}, tf::ExactMean{});
  const auto add = [&]<class Tag>(Tag /*tag*/, auto& running, std::int64_t first,
                                  std::int64_t end) {
    for (; first < end; ++first) {
      const Field<Tag, double> x(steps[first]);
      const Field<Tag, double> dt(Doubles{weights[first]});
      running.add(tf::weighted(x.array(), dt.array()));
      wait(Tag::engine().memory);
    }
  };
  auto before = running_on<TestType>(Field<TestType, double>(steps[0]).array(), op);
  add(TestType{}, before, 0, 5);
  auto after = running_on<Host>(Field<Host, double>(steps[0]).array(), op);
  after.load(before.save());
  add(Host{}, after, 5, length);
  add(TestType{}, before, 5, length);
  CHECK(before.save() == after.save());
  const auto [sums, means] = fetched<TestType>(before.results());
  CHECK(difference(sums, over_time(steps, [&](const Doubles& own) {
                     return rounded_sum(Type::f64, own, weights);
                   })) == "");
  CHECK(difference(means, over_time(steps, [&](const Doubles& own) {
                     return rounded_quotient(Type::f64, own, weights);
                   })) == "");
}

TEMPLATE_TEST_CASE("A restart keeps every bit, and may take the field in other blocks", "[running]",
                   ENGINES, TeamsOnHost) {
  TestType::engine();
  const auto op = tf::fuse(tf::Mean{}, tf::ArgMax{}, tf::Variance{}, Span{});
  const auto block = [&](std::int64_t first, std::int64_t rows, int step) {
    return Field<TestType, float>(row_major({rows, 50}), [=](std::int64_t i) {
      return 1e-3 * whole_numbers(step, 0, 9999)(first * 50 + i);
    });
  };
  const auto run = [&](auto& running, std::int64_t first, std::int64_t rows, int begin, int end) {
    for (; begin < end; ++begin) {
      const auto x = block(first, rows, begin);
      running.add(x.array());
      wait(TestType::engine().memory);
    }
  };
  auto unbroken = running_on<TestType>(block(2, 5, 0).array(), op);
  run(unbroken, 2, 5, 0, 9);

  auto resumed = running_on<TestType>(block(2, 5, 0).array(), op);
  run(resumed, 2, 5, 20, 22);
  CHECK_THROWS_WITH(resumed.load(unbroken.save(), {1, 0}),
                    ContainsSubstring("from step 9, but the other states are from step 2"));
  CHECK_THROWS_WITH(resumed.load(unbroken.save(), {5, 0}), ContainsSubstring("lie wholly outside"));
  CHECK_THROWS_WITH(resumed.load(unbroken.save(), {-5, 0}),
                    ContainsSubstring("lie wholly outside"));
  resumed.reset();
  for (const auto& [first, rows] :
       {std::pair(0, 3), std::pair(3, 1), std::pair(4, 6), std::pair(10, 0)}) {
    auto old = running_on<TestType>(block(first, rows, 0).array(), op);
    run(old, first, rows, 0, 4);
    resumed.load(old.save(), {first - 2, 0});
  }
  run(resumed, 2, 5, 4, 9);
  CHECK(resumed.save() == unbroken.save());
}

TEST_CASE("A running variance outlives a first element that is far off", "[running]") {
  require_kokkos();
  double x = 1e8;
  auto variance = tf::running(tf::HostArray(&x), tf::Variance{});
  constexpr int steps = 200'000;
  for (int step = 0; step < steps; ++step, x = step % 2 == 0 ? 0.1 : -0.1) {
    variance.add(tf::HostArray(&x));
  }
  const long double mean = (1e8L - 0.1) / steps;
  const long double expected = (1e16L + (steps - 1) * 0.1L * 0.1) / steps - mean * mean;
  CHECK(std::abs(*variance.results().data() / expected - 1) < 1e-9);
}

TEST_CASE("A running reduction refuses what does not fit, and stays as it was", "[running]") {
  require_kokkos();
  Doubles values{1, 2, 3, 4, 5, 6};
  const tf::HostArray x(values.data(), {2, 3});
  auto mean = tf::running(x, tf::Mean{});
  mean.add(x);
  const std::vector<std::byte> before = mean.save();
  CHECK_REFUSED(mean.add(tf::HostArray(values.data(), {3, 2})),
                "truefold::Running::add: input of shape (3, 2) does not fit the running "
                "reduction's shape (2, 3)");
  CHECK_THROWS_WITH(
      mean.add(tf::weighted(x, x)),
      ContainsSubstring(
          "holds Mean of float64, and cannot take Mean of weighted(float64, float64)"));
  CHECK_THROWS_WITH(mean.results(tf::HostArray(values.data(), 6)),
                    ContainsSubstring("expected (2, 3)"));
  CHECK_THROWS_WITH(mean.merge(tf::running(tf::HostArray(values.data(), 6), tf::Mean{})),
                    ContainsSubstring("shape (6) does not fit"));
  CHECK_REFUSED(mean.load(tf::running(x, tf::Max{}).save()),
                "truefold::Running::load: the saved bytes hold another reduction: Max of float64, "
                "not Mean of float64");
  CHECK_REFUSED(mean.load(tf::running(tf::HostArray(values.data(), 6), tf::Mean{}).save()),
                "truefold::Running::load: the saved bytes have the shape (6), not (2, 3)");
  CHECK_THROWS_WITH(mean.load(before, {1}), ContainsSubstring("at the offsets (1) do not suit"));
  CHECK(mean.save() == before);
  CHECK_THROWS_AS(
      tf::running(tf::HostArray(values.data(), {1LL << 30, 1LL << 30}, {0, 0}), tf::Mean{}),
      std::invalid_argument);

  const auto moved = std::move(mean);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK_THROWS_WITH(mean.reset(), ContainsSubstring("has been moved from"));
  CHECK(fetched<Host>(moved.results()) == values);
}
