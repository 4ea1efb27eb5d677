// The code in the manual's page on labels.
#include "fields.hpp"

using namespace tests;

TEST_CASE("The manual's calls by label", "[manual]") {
  require_kokkos();
  const Kokkos::DefaultExecutionSpace exec;
  const auto t = counting<View<double***>>("t", 2, 2, 3);
  const auto region = view_of<int**>({0, 2, -1, 1, 2, 0}, 2, 3);
  const View<double**> out("out", 2, 3);
#include "by_label.inc"
  CHECK(contents(means) == Doubles{5.5, 6, 5.5});
  CHECK(contents(levels) == Doubles{5, 3, 4, 11, 9, 10});
  CHECK(contents(out) == Doubles{5, 3, 5, 17, 9, 17});
}

TEST_CASE("The manual's bins", "[manual]") {
  require_kokkos();
  const auto radius = view_of<double*>({0.5, 2, 8, 3, 9}, 5);
  const auto mass = view_of<double*>({1, 2, 6, 1, 5}, 5);
#include "bins.inc"
  CHECK(contents(profile) == Doubles{1, 3, 0, 6});
  CHECK(contents(shells) == Doubles{1, 3});
  CHECK(contents(counts) == Longs{1, 2, 0, 1});
  CHECK(contents(joint) == Longs{2, 1, 0, 1});
}
