// Whatever goes wrong on one rank, all ranks throw, none hangs, and the next call works.
#include "world.hpp"
#include <harness/traps.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tests;
using Catch::Matchers::ContainsSubstring;

namespace {

bool is_last() { return own_rank() == rank_count() - 1; }

template <class Call> void check_refused_on_last_rank(const std::string& cause, const Call& call) {
  const std::string told = "an argument is wrong on rank " + std::to_string(rank_count() - 1);
  CHECK_THROWS_MATCHES(
      call(), std::invalid_argument,
      Catch::Matchers::MessageMatches(ContainsSubstring(is_last() ? cause : told)));
}

} // namespace

TEST_CASE("A bad argument on one rank throws on all, and nothing is written", "[mpi]") {
  require_kokkos();
  Doubles ones(12, 1);
  Doubles results(5, 77);
  const tf::HostArray good(ones.data(), {3, 4});
  const tf::HostArray null(is_last() ? nullptr : ones.data(), {3, 4});
  const tf::HostArray out(results.data(), 4);
  const auto exec = Place<Host>::exec();
  MPI_Comm world = MPI_COMM_WORLD;

  check_refused_on_last_rank("pointer is null",
                             [&] { tf::mpi::reduce_1d(world, null, tf::ExactSum{}); });
  check_refused_on_last_rank("pointer is null",
                             [&] { tf::mpi::reduce_1d(world, null, tf::ArgMax{}); });
  check_refused_on_last_rank("pointer is null",
                             [&] { tf::mpi::start_reduce_1d(world, null).wait(); });
  check_refused_on_last_rank("axis 2 is out of range", [&] {
    tf::mpi::reduce_axis(world, exec, good, out, is_last() ? 2 : 0);
  });
  check_refused_on_last_rank("output of shape (5) does not fit", [&] {
    tf::mpi::reduce_axis(world, exec, good, tf::HostArray(results.data(), is_last() ? 5 : 4), 0,
                         tf::ExactSum{});
  });
  check_refused_on_last_rank("shares elements", [&] {
    tf::mpi::reduce_axis(world, exec, good, is_last() ? tf::HostArray(ones.data(), 4) : out, 0);
  });
  check_refused_on_last_rank("has no room along axis 0 for input of shape (3, 4)", [&] {
    tf::mpi::reduce_1d(world, good, tf::ArgMax{},
                       tf::mpi::Block{{3 * own_rank(), 0}, {3 * rank_count() - 1, 4}});
  });
  check_refused_on_last_rank("needs one of each for each axis", [&] {
    tf::mpi::reduce_axis(world, exec, good, out, 0, tf::Sum{},
                         is_last() ? tf::mpi::Block{0, 12} : tf::mpi::Block{{0, 0}, {3, 4}});
  });
  const std::vector<int> axes(is_last() ? 9 : 1, 0);
  check_refused_on_last_rank("more than 8 entries",
                             [&] { tf::mpi::reduce_axis(world, good, axes); });
  check_refused_on_last_rank("more than 8 entries",
                             [&] { tf::mpi::reduce_axis(world, exec, good, out, axes); });
  CHECK(results == Doubles(5, 77));
  CHECK_REFUSED(tf::mpi::reduce_1d(MPI_COMM_NULL, good),
                "truefold::mpi::reduce_1d: the communicator is MPI_COMM_NULL");
  CHECK(tf::mpi::reduce_1d(world, good) == 12 * rank_count());
}

TEST_CASE("Ranks that disagree on the shape all throw", "[mpi]") {
  require_kokkos();
  if (rank_count() == 1) {
    SKIP("one rank agrees with itself");
  }
  Doubles ones(64, 1);
  const auto disagree = [](const std::string& subject) {
    return Catch::Matchers::MessageMatches(ContainsSubstring("the ranks disagree on " + subject));
  };
  // On three ranks, the middle one's extent is the mean.
  CHECK_THROWS_MATCHES(
      tf::mpi::reduce_axis(MPI_COMM_WORLD, tf::HostArray(ones.data(), {2, 1 + own_rank() % 32}), 0),
      std::invalid_argument, disagree("the extents of the kept axes"));
  const tf::HostArray square(ones.data(), {4, 4});
  CHECK_THROWS_MATCHES(tf::mpi::reduce_axis(MPI_COMM_WORLD, square, is_last() ? 1 : 0),
                       std::invalid_argument, disagree("the axes"));
  CHECK_THROWS_MATCHES(tf::mpi::reduce_1d(MPI_COMM_WORLD, square, tf::ArgMax{},
                                          tf::mpi::Block{{0, 0}, {4, 4 + own_rank()}}),
                       std::invalid_argument, disagree("the axes or the global extents"));
  CHECK_THROWS_MATCHES(is_last() ? tf::mpi::reduce_1d(MPI_COMM_WORLD, square, tf::ArgMax{})
                                 : tf::mpi::reduce_1d(MPI_COMM_WORLD, square, tf::ArgMax{},
                                                      tf::mpi::Block{{0, 0}, {4, 4}}),
                       std::invalid_argument, disagree("the axes"));
}

TEST_CASE("Ranks that disagree on the operator or the element type all throw", "[mpi]") {
  require_kokkos();
  if (rank_count() == 1) {
    SKIP("one rank agrees with itself");
  }
  const Doubles ones(12, 1);
  const std::vector<float> narrow_ones(12, 1);
  const tf::HostArray x(ones.data(), {3, 4});
  const tf::HostArray narrow(narrow_ones.data(), {3, 4});
  MPI_Comm world = MPI_COMM_WORLD;
  const auto check = [](const auto& on_last, const auto& on_others) {
    CHECK_THROWS_MATCHES(
        is_last() ? void(on_last()) : void(on_others()), std::invalid_argument,
        Catch::Matchers::MessageMatches(ContainsSubstring("the ranks disagree on the operator")));
  };
  const auto flat = [&](const auto& input, auto op) {
    return [&, op] { return tf::mpi::reduce_1d(world, input, op); };
  };
  const auto along_axis = [&](const auto& input, auto op) {
    return [&, op] { return tf::mpi::reduce_axis(world, input, 0, op); };
  };
  check(flat(x, tf::Variance{1}), flat(x, tf::Variance{0}));
  check(flat(x, tf::StdDev{}), flat(x, tf::Variance{}));
  check(flat(x, tf::Max{}), flat(x, tf::Sum{}));
  check(flat(narrow, tf::Sum{}), flat(x, tf::Sum{}));
  check(flat(x, tf::ExactMean{}), flat(x, tf::ExactSum{}));
  const auto weighted = tf::weighted(x, x);
  check(flat(weighted, tf::Sum{}), flat(x, tf::Sum{}));
  check(along_axis(x, tf::ExactSum{}), along_axis(x, tf::Sum{}));
  check(along_axis(narrow, tf::Sum{}), along_axis(x, tf::Sum{}));
  CHECK(tf::mpi::reduce_1d(world, x) == 12 * rank_count());
}

TEST_CASE("Joining the ranks' states sets off no trap", "[mpi][traps]") {
  require_traps();
  require_kokkos();
  // Their difference overflows, though its exponential is only 0.
  const double own = own_rank() == 0 ? 1e308 : -1e308;
  const tf::HostArray x(&own, {1, 1});
  std::array<double, 2> results{};
  under_traps([&] {
    results = {tf::mpi::reduce_1d(MPI_COMM_WORLD, x, tf::LogSumExp{}),
               *tf::mpi::reduce_axis(MPI_COMM_WORLD, x, 0, tf::LogSumExp{}).data()};
  });
  CHECK(results == std::array{1e308, 1e308});
}

TEST_CASE("An exception from the user's function on one rank ends the call on all", "[mpi]") {
  require_kokkos();
  Doubles ones(12, 1);
  const auto input = tf::transformed(
      [](double x) { return is_last() ? throw std::domain_error("no such value") : x; },
      tf::HostArray(ones.data(), {3, 4}));
  const std::string told = "the call failed on rank " + std::to_string(rank_count() - 1);
  CHECK_THROWS_WITH(tf::mpi::reduce_axis(MPI_COMM_WORLD, input, 0),
                    ContainsSubstring(is_last() ? "no such value" : told));
}
