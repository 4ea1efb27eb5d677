// Several values, covariances and accumulators over ranks.
#include "world.hpp"

using namespace tests;

using Total = tf::ExactAccumulator<double>;

TEMPLATE_TEST_CASE("Each value is reduced over ranks, however the array is cut",
                   "[mpi][mpfr][values]", Host, Gpu) {
  TestType::engine();
  require_mpfr();
  const Integers whole{31, 40};
  const Doubles a = hard_row(Type::f64, Hardness::whole_range, 1240, 1);
  Doubles b(1240);
  for (std::int64_t i = 0; i < 1240; ++i) {
    b[i] = 1e12 + static_cast<double>(i * 7 % 1240);
  }
  const Share share(whole, {1, 0}, 3);
  const auto x = share.field<TestType, double>(a);
  const auto y = share.field<TestType, double>(b);
  const auto all = tf::zipped(x.array(), y.array(), y.array());
  const auto op = tf::each(tf::ExactSum{}, tf::ArgMax{}, tf::ExactMean{});
  take_traffic();
  const auto [sum, place, mean] =
      tf::mpi::reduce_1d(MPI_COMM_WORLD, Place<TestType>::exec(), all, op, share.block());
  // One for both exact sums, one for the other state, and the scan for positions.
  CHECK(take_traffic().collectives == 3);
  CHECK(difference(Doubles{sum, mean}, {rounded_sum(Type::f64, a), 1e12 + 619.5}) == "");
  CHECK(place == std::ranges::max_element(b) - b.begin());

  const auto [sums, places, means] = fetched<TestType>(
      tf::mpi::reduce_axis(MPI_COMM_WORLD, Place<TestType>::exec(), all, 0, op, share.block()));
  CHECK(difference(sums, rounded_sums(Type::f64, shape_of(whole, {0}), a)) == "");
  CHECK(difference(means, rounded_means(Type::f64, shape_of(whole, {0}), b)) == "");

  const double variance = tf::mpi::reduce_1d(MPI_COMM_WORLD, Place<TestType>::exec(),
                                             tf::zipped(y.array(), y.array()), tf::Covariance{});
  CHECK(std::abs(variance / ((1240.0 * 1240 - 1) / 12) - 1) < 1e-13);
}

TEST_CASE("Over ranks, a CPU works out each element's values once", "[mpi][values]") {
  require_kokkos();
  int calls = 0;
  const auto cell = [&](std::int64_t i) {
    ++calls;
    return tf::values(static_cast<double>(i), 1.0, own_rank());
  };
  const auto results =
      tf::mpi::reduce_1d(MPI_COMM_WORLD, Place<Host>::exec(), tf::generated(cell, 10),
                         tf::each(tf::ExactSum{}, tf::ExactSum{}, tf::Mean{}));
  CHECK(results == std::tuple(45.0 * rank_count(), 10.0 * rank_count(), (rank_count() - 1) / 2.0));
  CHECK(calls == 10);
}

TEMPLATE_TEST_CASE("Totals that one rank saved resume on all, and merge in one collective",
                   "[mpi][mpfr][accumulator]", Host, Gpu) {
  TestType::engine();
  require_mpfr();
  const Doubles early = hard_row(Type::f64, Hardness::ill_conditioned, 900, 5);
  const Doubles late = hard_row(Type::f64, Hardness::whole_range, 700, 6);
  std::vector<Total> totals(5);
  if (own_rank() == rank_count() - 1) {
    Total before;
    before.add(Place<TestType>::exec(), Field<TestType, double>(early).array());
    totals[1] = totals[4] = Total::load(before.save());
  }
  const auto own = Share({700}, {0}, 2).field<Host, double>(late);
  totals[1].add(own.array());
  totals[3].add(own.array());
  take_traffic();
  totals = tf::mpi::merged(MPI_COMM_WORLD, totals);
  CHECK(take_traffic().collectives == 1);

  Doubles unbroken = early;
  unbroken.insert(unbroken.end(), late.begin(), late.end());
  CHECK(difference(Doubles{totals[0].sum(), totals[1].sum(), totals[3].sum(), totals[4].mean()},
                   {0, rounded_sum(Type::f64, unbroken), rounded_sum(Type::f64, late),
                    rounded_mean(Type::f64, early)}) == "");
}
