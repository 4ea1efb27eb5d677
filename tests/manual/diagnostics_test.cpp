// The code in the manual on several quantities, time steps and teams.
#include "fields.hpp"

using namespace tests;

namespace {

void each_value() {
  const int ny = 2;
  const int nx = 2;
  const double dx = 2;
  const auto rho = view_of<double**>({1, 2, 3, 4}, ny, nx);
  const auto u = view_of<double**>({8, 6, 4, 2}, ny, nx);
#include "each_value.inc"
  CHECK(Doubles{mass, energy, dt} == Doubles{10, 100, 0.25});
  CHECK(contents(rho_means) == Doubles{1.5, 3.5});
  CHECK(contents(u_means) == Doubles{7, 3});
  CHECK(std::abs(r + 1) < 1e-15);
}

void in_team() {
  using Team = Kokkos::TeamPolicy<>::member_type;
  const int columns = 2;
  const int levels = 3;
  const auto q = view_of<double**>({1e30, 1, -1e30, 1, 2, 3}, columns, levels);
  const auto dp = view_of<double**>({2, 5, 2, 1, 10, 100}, columns, levels);
  const View<double*> path("path", columns);
#include "in_team.inc"
  CHECK(contents(path) == Doubles{5, 321});
}

} // namespace

TEST_CASE("The manual's several quantities", "[manual]") {
  require_kokkos();
  each_value();
}

TEST_CASE("The manual's call in a team", "[manual]") {
  require_kokkos();
  in_team();
}

TEST_CASE("The manual's drift", "[manual]") {
  tf::ExactAccumulator<double> before;
  before.add(1.3e21);
  tf::ExactAccumulator<double> now = before;
  now.add(1000);
#include "drift.inc"
  CHECK(restored.sum() == 1000);
}

TEST_CASE("The manual's running reduction", "[manual]") {
  require_kokkos();
  const Kokkos::DefaultExecutionSpace exec;
  const View<double**> field("field", 2, 1);
  View<double**> mean("mean", 2, 1);
  View<double**> peak("peak", 2, 1);
  const auto valid = view_of<int**>({1, 0}, 2, 1);
  const int steps = 3;
  double time = 0;
  const auto advance = [&](const View<double**>& own) { Kokkos::deep_copy(own, ++time); };
#include "running.inc"
  CHECK(contents(mean)[0] == 2);
  CHECK(contents(peak) == Doubles{3, -std::numeric_limits<double>::infinity()});

  const std::vector<std::byte> saved = monthly.save();
  const int j0 = 4;
  const int saved_j0 = 5;
#include "resume_blocks.inc"
  monthly.results(std::tie(mean, peak));
  CHECK(contents(mean) == Doubles{2, 2});
}
