// The code in the tutorial, whose own loop gives the expected means.
#include "fields.hpp"

using namespace tests;

TEST_CASE("The tutorial's calls give what its loop does", "[manual]") {
  require_kokkos();
  const Kokkos::DefaultHostExecutionSpace exec;
  // Enough for every thread.
  const int nz = 3;
  const int ny = 200;
  const int nx = 301;
  const Kokkos::View<double***, Kokkos::HostSpace> t("t", nz, ny, nx);
  const Kokkos::View<bool***, Kokkos::HostSpace> wet("wet", nz, ny, nx);
  const Kokkos::View<double**, Kokkos::HostSpace> area("area", ny, nx);
  const Kokkos::View<double*, Kokkos::HostSpace> level_means("means", nz);
  Longs wet_cells(nz);
  double whole_heat = 0;
  // Whole numbers, whose sums are exact in any order.
  for (int cell = 0; cell < nz * ny * nx; ++cell) {
    t.data()[cell] = cell % 29;
    wet.data()[cell] = cell % 7 > cell / (ny * nx);
    area.data()[cell % (ny * nx)] = 1 + cell / nx % ny;
    wet_cells[cell / (ny * nx)] += wet.data()[cell] ? 1 : 0;
    whole_heat += wet.data()[cell] ? t.data()[cell] * area.data()[cell % (ny * nx)] : 0;
  }
#include "tutorial_loop.inc"
  const Doubles expected = contents(level_means);
  Kokkos::deep_copy(level_means, 0.0);
#include "tutorial_call.inc"
#include "tutorial_exact.inc"
#include "tutorial_fuse.inc"
#include "tutorial_halo.inc"
#include "tutorial_output.inc"
  CHECK(contents(means) == expected);
  CHECK(contents(level_means) == expected);
  CHECK(contents(cells) == wet_cells);
  CHECK(contents(coldest) == Doubles(nz, 0));
  CHECK(contents(warmest) == Doubles(nz, 28));
  CHECK(total == whole_heat);
  // The areas of its rows are 2 to ny - 1.
  CHECK(2 * inner_area == (nx - 2) * (ny - 2) * (ny + 1));
}
