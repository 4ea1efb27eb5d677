// The code in the manual's pages on operators and exact sums.
#include "fields.hpp"

#include <climits>
#include <cmath>

using namespace tests;

namespace {
#include "recurrence.inc"
}

TEST_CASE("The manual's combined operators", "[manual]") {
  require_kokkos();
  const Kokkos::DefaultExecutionSpace exec;
  const auto x = view_of<double*>({1, std::nan(""), 3, 5}, 4);
  const auto a = view_of<double**>({1, 9, 4, 2}, 2, 2);
  const View<double*> peaks("peaks", 2);
  const View<std::int64_t*> places("places", 2);
#include "fused.inc"
  CHECK((mean == 3 && spread == 2));
  CHECK(contents(peaks) == Doubles{4, 9});
  CHECK(contents(places) == Longs{1, 0});
}

TEST_CASE("The manual's own operators", "[manual]") {
  require_kokkos();
  const auto ints = view_of<int*>({-4, 8, 5}, 3);
#include "fold.inc"
  CHECK(peak == 8);

  const auto series = view_of<float**>({100, 10, 1}, 3, 1);
#include "recurrence_call.inc"
  CHECK(contents(smoothed) == Doubles{31});
}

TEST_CASE("The manual's exact sums", "[manual]") {
  require_kokkos();
  const auto x = view_of<double*>({0x1p80, 3, -0x1p80}, 3);
  const auto y = view_of<double*>({5, 2, 5}, 3);
#include "exact_sums.inc"
  CHECK((mass == 3 && dot == 6));

  const double pressure = 4;
  const double volume = 10;
  tf::ExactAccumulator<double> elsewhere;
  elsewhere.add(100);
#include "accumulator.inc"
  CHECK(total == 146.5);
}
