// Exact sums over ranks, bit for bit against MPFR.
#include "world.hpp"

using namespace tests;

TEMPLATE_TEST_CASE("A flat exact sum over the ranks agrees with MPFR, in one integer MPI_SUM",
                   "[mpi][mpfr]", Host, Gpu) {
  require_mpfr();
  for (std::uint64_t seed = 0; seed < std::uint64_t{4} * hardness_count; ++seed) {
    INFO(seed);
    const auto length = static_cast<std::int64_t>(seed * seed * 5);
    const Doubles values = hard_row(Type::f64, length, seed);
    const auto x = Share({length}, {0}, seed).field<TestType, double>(values);
    take_traffic();
    const double sum =
        tf::mpi::reduce_1d(MPI_COMM_WORLD, Place<TestType>::exec(), x.array(), tf::ExactSum{});
    const Traffic traffic = take_traffic();
    CHECK(difference(Doubles{sum}, {rounded_sum(Type::f64, values)}) == "");
    CHECK((traffic.collectives == 1 && traffic.only_integer_sums));
    CHECK(traffic.bytes == 616);

    CHECK(
        difference(Doubles{tf::mpi::reduce_1d(MPI_COMM_WORLD, Place<TestType>::exec(),
                                              tf::weighted(x.array(), x.array()), tf::ExactMean{})},
                   {rounded_quotient(Type::f64, values, values)}) == "");
    CHECK(take_traffic().bytes == 1712);

    tf::ExactAccumulator<double> own;
    own.add(Place<TestType>::exec(), x.array());
    const auto all = tf::mpi::merged(MPI_COMM_WORLD, own);
    CHECK(difference(Doubles{all.sum(), all.mean()},
                     {rounded_sum(Type::f64, values), rounded_mean(Type::f64, values)}) == "");
  }
}

TEMPLATE_TEST_CASE("The zonal wind sums to 0x1.1f425p+15 on any decomposition", "[mpi][wind]", Host,
                   Gpu) {
  const Doubles wind = zonal_wind();
  for (const Integers& cuts : {Integers{0}, {2}, {1, 2}, {2, 1, 0}}) {
    const auto x = Share(zonal_wind_extents, cuts, 1).field<TestType, float>(wind);
    CHECK(tf::mpi::reduce_1d(MPI_COMM_WORLD, Place<TestType>::exec(), x.array(), tf::ExactSum{}) ==
          zonal_wind_sum);
  }
}

TEMPLATE_TEST_CASE("Exact sums and means along spread axes agree with MPFR", "[mpi][mpfr]", Host,
                   Gpu) {
  require_mpfr();
  std::uint64_t seed = 0;
  const Integers extents{9, 40, 13};
  for (const Integers& axes : {Integers{0}, {1}, {2}, {0, 2}, {0, 1, 2}}) {
    for (const Integers& cuts : {Integers{1}, {2, 0}, {0, 1, 2}}) {
      INFO(to_text(axes) << " cut along " << to_text(cuts));
      const Problem shape = shape_of(extents, axes);
      const Doubles values = hard_values(Type::f32, shape, ++seed);
      const Share share(extents, cuts, seed);
      const auto x = share.field<TestType, float>(values);
      const auto blank = [](std::int64_t) { return 77; };
      const Field<TestType, double> sums(column_major(shape.output.extents), blank);
      const Field<TestType, float> means(shape.output, blank);
      const Field<TestType, std::int64_t> counts(shape.output, blank);
      tf::mpi::reduce_axis(MPI_COMM_WORLD, Place<TestType>::exec(), x.array(),
                           std::tuple(sums.array(), counts.array(), means.array()), axes,
                           tf::fuse(tf::ExactSum{}, tf::Count{}, tf::ExactMean{}), share.block());
      CHECK(difference(sums.values(), rounded_sums(Type::f64, shape, values)) == "");
      CHECK(difference(means.values(), rounded_means(Type::f32, shape, values)) == "");
      CHECK(counts.values() == Integers(shape.output.size(), shape.reduced().size()));

      const Doubles weights = hard_values(Type::f32, shape, 3 * seed);
      const auto w = share.field<TestType, float>(weights);
      tf::mpi::reduce_axis(MPI_COMM_WORLD, Place<TestType>::exec(),
                           tf::weighted(x.array(), w.array()), means.array(), axes, tf::ExactMean{},
                           share.block());
      CHECK(difference(means.values(), naively(shape, [&](const Integers& all) {
                         return rounded_quotient(Type::f32, picked(values, all),
                                                 picked(weights, all));
                       })) == "");
    }
  }
}

TEMPLATE_TEST_CASE("Many exact outputs travel in chunks, and only the cells that are used",
                   "[mpi][mpfr]", Host, Gpu) {
  require_mpfr();
  for (const Integers& extents : {Integers{1, 4, 30011}, {2, 4, 9001}, {173, 4, 101}}) {
    const Problem shape = shape_of(extents, {1});
    const Doubles values = hard_row(Type::f64, Hardness::ordinary, shape.input.size(), 1);
    const Share share(extents, {2, 1, 0}, 3);
    const auto x = share.field<TestType, double>(values);
    take_traffic();
    const auto sums = tf::mpi::reduce_axis(MPI_COMM_WORLD, Place<TestType>::exec(), x.array(), 1,
                                           tf::ExactSum{}, share.block());
    const Traffic traffic = take_traffic();
    CHECK(difference(fetched<TestType>(sums), rounded_sums(Type::f64, shape, values)) == "");
    CHECK(traffic.collectives > 5);
    CHECK(traffic.bytes < 49 * shape.output.size());
  }
}

TEST_CASE("Requests start without the other ranks, and end in any order", "[mpi][mpfr]") {
  require_mpfr();
  const Doubles values = hard_row(Type::f64, Hardness::ordinary, 5000, 1);
  const Share share({5000}, {0}, 2);
  const auto x = share.field<Host, double>(values);
  // Each rank starts only after the one before has, so a start that waited would hang.
  int token = 0;
  const auto neighbour = [](int rank) {
    return rank >= 0 && rank < rank_count() ? rank : MPI_PROC_NULL;
  };
  MPI_Recv(&token, 1, MPI_INT, neighbour(own_rank() - 1), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  auto dot =
      tf::mpi::start_reduce_1d(MPI_COMM_WORLD, tf::products(x.array(), x.array()), tf::ExactSum{});
  auto both = tf::mpi::start_reduce_1d(MPI_COMM_WORLD, x.array(),
                                       tf::fuse(tf::ArgMax{}, tf::ExactMean{}), share.block());
  const auto abandoned = tf::mpi::start_reduce_1d(MPI_COMM_WORLD, x.array());
  MPI_Send(&token, 1, MPI_INT, neighbour(own_rank() + 1), 0, MPI_COMM_WORLD);

  auto moved = std::move(both);
  while (!moved.test()) {
  }
  CHECK(moved.wait() == std::tuple(std::ranges::max_element(values) - values.begin(),
                                   rounded_mean(Type::f64, values)));
  CHECK(dot.wait() == rounded_sum(Type::f64, values, values));
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK_THROWS_AS(both.wait(), std::logic_error);
}
