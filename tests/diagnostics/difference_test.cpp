// Differences of accumulators beside MPFR, also after a save.
#include <harness/exact_places.hpp>

using namespace tests;

using Total = tf::ExactAccumulator<double>;

TEMPLATE_TEST_CASE("A difference of accumulators is exact", "[accumulator][mpfr]", ENGINES) {
  TestType::engine();
  require_mpfr();
  for (int seed = 0; seed < 2 * hardness_count; ++seed) {
    INFO("seed " << seed);
    Doubles all = hard_row(Type::f64, 5000, seed);
    const Doubles taken = hard_row(Type::f64, 3000, seed + seed / hardness_count);
    Total now;
    Total before;
    now.add(Place<TestType>::exec(), Field<TestType, double>(all).array());
    before.add(Place<TestType>::exec(), Field<TestType, double>(taken).array());
    CHECK(difference(Doubles{Total::load(now.save()).sum()}, {rounded_sum(Type::f64, all)}) == "");

    now.subtract(Total::load(before.save()));
    std::ranges::transform(taken, std::back_inserter(all), std::negate{});
    all.push_back(0);
    CHECK(now.count() == 2000);
    CHECK(difference(Doubles{now.sum(), Total::load(now.save()).mean()},
                     {rounded_sum(Type::f64, all), rounded_sum(Type::f64, all, {}, 2000)}) == "");
  }
}

TEST_CASE("A drift of 1000 shows on 1.3e21, and has no mean without a count", "[accumulator]") {
  Total before;
  before.add(1.3e21);
  before.add(0);
  Total now;
  now.add(1.3e21);
  now.add(1000);
  Total change = now;
  change.subtract(before);
  CHECK(change.sum() == 1000);
  CHECK(std::isnan(change.mean()));
  change.subtract(change);
  CHECK(change.sum() == 0);
  change.subtract(now);
  CHECK(std::tuple(change.sum(), change.count()) == std::tuple(-1.3e21, -2));
  CHECK(std::isnan(change.mean()));
}
