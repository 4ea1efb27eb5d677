// The code in the manual's page on MPI.
#include "fields.hpp"

#include <truefold/mpi.hpp>

using namespace tests;

TEST_CASE("The manual's reductions over ranks", "[manual]") {
  require_kokkos();
  MPI_Comm comm = MPI_COMM_WORLD;
  int i0 = 0;
  int nx = 0;
  MPI_Comm_rank(comm, &i0);
  MPI_Comm_size(comm, &nx);
  const int nz = 2;
  const int ny = 1;
  const int k0 = 0;
  const int j0 = 0;
  const auto field = view_of<double***>({1, 2.0 * i0 + 2}, nz, ny, 1);
  const auto advance_one_step = [&] { Kokkos::deep_copy(field, 0); };
#include "over_ranks.inc"
  CHECK(mass == nx * (nx + 2));
  CHECK(hottest == 2 * nx - 1);
  CHECK(contents(profile) == Doubles{1, nx + 1.0});
  CHECK(total == mass);
}
