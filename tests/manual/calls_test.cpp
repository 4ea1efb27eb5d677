// The code in the manual's pages on calls, inputs and ragged data.
#include "fields.hpp"

#include <Kokkos_DualView.hpp>

using namespace tests;

TEST_CASE("The manual's calls", "[manual]") {
  require_kokkos();
  const Kokkos::DefaultExecutionSpace exec;
  const auto a = counting<View<double***>>("a", 2, 3, 2);
  const View<double*> out("out", 3);
#include "calls.inc"
  CHECK(total == 66);
  CHECK(contents(means) == Doubles{3, 4, 5, 6, 7, 8});
  CHECK(contents(out) == Doubles{7, 9, 11});
}

TEST_CASE("The manual's wrappers round pointers", "[manual]") {
  require_kokkos();
  const int nz = 1;
  const int ny = 2;
  const int nx = 3;
  const std::array<double, 6> values{1, 2, 3, 4, 5, 6};
  const double* const pointer = values.data();
#include "host_arrays.inc"
  CHECK(tf::reduce_1d(scalar) == 1);
  CHECK(tf::reduce_1d(field) == 21);
  CHECK(tf::reduce_1d(column) == 5);
}

TEST_CASE("The manual's weighted and masked levels", "[manual]") {
  require_kokkos();
  const auto field = counting<View<double***>>("field", 2, 2, 2);
  const auto is_wet = view_of<bool**>({true, false, false, true}, 2, 2);
  const auto area = view_of<double**>({1, 2}, 2, 1);
#include "wet_levels.inc"
  CHECK(contents(wet) == Longs{2, 2});
  CHECK(contents(mean) == Doubles{2, 6});
  CHECK(contents(peak) == Doubles{3, 7});
}

TEST_CASE("The manual's segments and runs of keys", "[manual]") {
  require_kokkos();
  const Kokkos::DefaultExecutionSpace exec;
  const auto values = counting<View<double*>>("values", 5);
  const auto offsets = view_of<int*>({0, 2, 5}, 3);
  const View<double*> out("out", 2);
#include "segments.inc"
  CHECK(contents(sums) == Doubles{1, 9});
  CHECK(contents(out) == Doubles{1, 4});

  const auto keys = view_of<int*>({8, 8, 8, 3, 3}, 5);
  const View<int*> unique_keys("unique keys", 2);
  const View<std::int64_t> run_count("run count");
#include "runs_of_keys.inc"
  CHECK(runs == 2);
  CHECK(contents(run_count) == Longs{2});
  CHECK(contents(unique_keys) == std::vector{8, 3});
  CHECK(contents(out) == Doubles{3, 7});
}

TEST_CASE("The manual passes a DualView, and a View of packs", "[manual]") {
  require_kokkos();
  Kokkos::DualView<double*> dual("dual", 5);
  Kokkos::deep_copy(dual.view_device(), 2);
  dual.modify_device();
  struct Pack {
    double lanes[8];
  };
  const std::size_t levels = 11;
  const Kokkos::View<Pack**, Kokkos::LayoutRight, Kokkos::HostSpace> packs("packs", 2, 2);
  for (int i = 0; i < 32; ++i) {
    packs(i / 16, i % 16 / 8).lanes[i % 8] = i;
  }
#include "other_containers.inc"
  CHECK(total == 10);
  CHECK(Doubles(column_sums.data(), column_sums.data() + 2) == Doubles{55, 231});
}
