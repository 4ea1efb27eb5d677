// Reductions inside a kernel, for teams of several sizes.
#include <harness/hard_sums.hpp>
#include <harness/hash.hpp>
#include <harness/views.hpp>

using namespace tests;

namespace own = tf::detail::kokkos;

// nvcc takes no kernel's type from an anonymous namespace.
namespace team_tests {

/// Each thread writes what it got. `AsDevice` has a host's team take a device's route.
template <class Space, bool AsDevice> struct Columns {
  Right<double**, Space> x;
  Right<double***, Space> results;

  template <class Team, class Function, class Op>
  KOKKOS_INLINE_FUNCTION auto reduce(const Team& team, const Function& function,
                                     const Op& op) const {
    const auto levels = static_cast<int>(x.extent(1));
    if constexpr (AsDevice) {
      return own::ForKernel{}(
          own::reduce_in_device_team(team, own::TeamElements<Function, int>{function, levels}, op));
    } else {
      return tf::reduce_in_team(team, levels, function, op);
    }
  }

  template <class Team> KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int i = team.league_rank();
    const double sum = reduce(team, [&](int k) { return x(i, k); }, tf::ExactSum{});
    const auto [mean, place, plain] = reduce(
        team, [&](int k) { return tf::values(x(i, k), (k * 37 + i) % 101, static_cast<float>(k)); },
        tf::each(tf::ExactMean{}, tf::ArgMax{}, tf::Mean{}));
    const auto ordered =
        static_cast<double>(reduce(team, [&](int k) { return (k + i) % 7; }, Hash{}) % 1000003);
    const double all[] = {sum, mean, static_cast<double>(place), plain, ordered};
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 5),
                         [&](int n) { results(i, team.team_rank(), n) = all[n]; });
  }
};

template <class Space, bool AsDevice> void check_teams() {
  require_kokkos();
  require_mpfr();
  using Policy = Kokkos::TeamPolicy<typename Space::Exec>;
  for (const int levels : {0, 1, 13, 72, 128, 9001}) {
    const Problem shape =
        make_problem(Type::f64, Op::sum, row_major({hardness_count, levels}), {1});
    const Doubles values = hard_values(Type::f64, shape, levels);
    Columns<Space, AsDevice> kernel{Right<double**, Space>("x", hardness_count, levels), {}};
    Kokkos::deep_copy(kernel.x,
                      Right<const double**, OnHostSpace>(values.data(), hardness_count, levels));
    const Doubles sums = rounded_sums(Type::f64, shape, values);
    const Doubles means = rounded_means(Type::f64, shape, values);
    for (const auto& [threads, lanes] :
         {std::pair(1, 1), {2, 1}, {1, 32}, {3, 4}, {32, 1}, {96, 1}, {16, 8}}) {
      if (lanes > Policy::vector_length_max() ||
          threads > Policy(1, 1, lanes).team_size_max(kernel, Kokkos::ParallelForTag{})) {
        continue;
      }
      INFO(levels << " levels, " << threads << " threads of " << lanes << " lanes");
      kernel.results = Right<double***, Space>("results", hardness_count, threads, 5);
      Kokkos::parallel_for(Policy(hardness_count, threads, lanes), kernel);
      Doubles expected;
      for (int i = 0; i < hardness_count; ++i) {
        int place = -1;
        std::uint64_t digits = 0;
        for (int k = 0; k < levels; ++k) {
          place = place < 0 || (k * 37 + i) % 101 > (place * 37 + i) % 101 ? k : place;
          digits = digits * Hash::base + (k + i) % 7 + 50;
        }
        for (int thread = 0; thread < threads; ++thread) {
          expected.insert(expected.end(), {sums[i], means[i], static_cast<double>(place),
                                           levels > 0 ? (levels - 1) / 2.0 : NAN,
                                           static_cast<double>(digits % 1000003)});
        }
      }
      CHECK(difference(contents(kernel.results), expected) == "");
    }
  }
}

} // namespace team_tests

TEMPLATE_TEST_CASE("Every thread of a team gets the result, whatever the team's size",
                   "[team][mpfr]", SPACES) {
  team_tests::check_teams<TestType, false>();
}

TEST_CASE("A device's route gives the same in a host's teams", "[team][mpfr]") {
  team_tests::check_teams<OnHostSpace, true>();
}
