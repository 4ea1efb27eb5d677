// Reductions by label over ranks.
#include "world.hpp"

#include <harness/labels.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tests;

TEMPLATE_TEST_CASE("Results by label are those of the whole array, however it is cut",
                   "[mpi][mpfr][labels]", Host, Gpu) {
  TestType::engine();
  require_mpfr();
  const Integers whole{5, 31, 40};
  std::uint64_t seed = 0;
  for (const Integers& axes : {Integers{0, 1, 2}, Integers{1, 2}, Integers{0}}) {
    const Doubles values =
        hard_row(Type::f64, Hardness::whole_range, row_major(whole).size(), ++seed);
    Labelling shape{whole, axes, Integers(values.size()), 9};
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      shape.labels[i] = labels_for(shape.groups, Spread::random, seed)(i);
    }
    const Share share(whole, {1, 0, 2}, seed);
    const Integers own_labels = share.of(shape.labels);
    const Field<TestType, std::int32_t> labels(row_major(share.extents),
                                               [&](std::int64_t i) { return own_labels[i]; });
    const auto [means, positions] = fetched<TestType>(tf::mpi::reduce_by_label(
        MPI_COMM_WORLD, Place<TestType>::exec(), share.field<TestType, double>(values).array(),
        labels.array(), shape.groups, axes, tf::fuse(tf::ExactMean{}, tf::ArgMax{}),
        share.block()));
    CHECK(difference(means, shape.naively([&](const Integers& own, const Integers&) {
            return rounded_mean(Type::f64, picked(values, own));
          })) == "");
    CHECK(positions == shape.naively([&](const Integers& own, const Integers& indices) {
      const Doubles members = picked(values, own);
      return own.empty() ? -1 : indices[std::ranges::max_element(members) - members.begin()];
    }));
  }
}

TEST_CASE("By label, a rank may be empty, and ranks that disagree on the groups all throw",
          "[mpi][labels]") {
  require_kokkos();
  const Doubles values{1, 2, 3, 4};
  const bool idle = own_rank() == 1;
  const tf::HostArray x(values.data(), {idle ? 0 : 2, idle ? 0 : 2});
  const double busy = rank_count() > 1 ? rank_count() - 1 : 1;
  CHECK(fetched<Host>(tf::mpi::reduce_by_label(MPI_COMM_WORLD, x, tf::binned(x, 0, 6, 2), {0})) ==
        Doubles{busy, 3 * busy, 2 * busy, 4 * busy});
  if (rank_count() > 1) {
    CHECK_THROWS_WITH(
        tf::mpi::reduce_by_label(MPI_COMM_WORLD, x, tf::binned(x, 0, 6, idle ? 3 : 2), {0}),
        Catch::Matchers::ContainsSubstring("disagree on the axes, the groups"));
    CHECK_THROWS_WITH(
        tf::mpi::reduce_by_label(MPI_COMM_WORLD, x, tf::binned(x, 0, idle ? 5 : 6, 2)),
        Catch::Matchers::ContainsSubstring("their edges"));
    CHECK_THROWS_AS(
        tf::mpi::reduce_by_label(MPI_COMM_WORLD, x, tf::binned(x, 0, 6, 2), Integers(idle ? 9 : 1)),
        std::invalid_argument);
  }
}
