// Kokkos's own types over ranks.
#include "world.hpp"

using namespace tests;

TEST_CASE("Views reduce over the ranks, and an empty rank's need not be allocated",
          "[mpi][views]") {
  require_kokkos();
  using View = Kokkos::View<float**>;
  const bool idle = own_rank() == 1;
  const View ones = idle ? View() : View("ones", 3, 5);
  Kokkos::deep_copy(ones, 1);
  const int rows = 3 * (rank_count() > 1 ? rank_count() - 1 : 1);
  CHECK(tf::mpi::reduce_1d(MPI_COMM_WORLD, ones) == static_cast<float>(5 * rows));
  const auto sums = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace(), tf::mpi::reduce_axis(MPI_COMM_WORLD, ones, {0}, tf::ExactSum{}));
  CHECK(std::vector(sums.data(), sums.data() + sums.size()) ==
        std::vector(5, static_cast<float>(rows)));
}

TEST_CASE("A Kokkos reducer gets its result, with a global position", "[mpi][views]") {
  require_kokkos();
  const Doubles own{3, 2.0 - own_rank(), 5};
  using MinLoc = Kokkos::MinLoc<double, int, Kokkos::HostSpace>;
  MinLoc::value_type least;
  tf::mpi::reduce_1d(MPI_COMM_WORLD, tf::HostArray(own.data(), 3), MinLoc(least));
  CHECK(least.val == 3 - rank_count());
  CHECK(least.loc == 3 * rank_count() - 2);
}
