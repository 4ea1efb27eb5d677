#include "views.hpp"

#include <thread>

using namespace tests;

TEST_CASE("Host threads may call at once where Kokkos allows that", "[concurrency]") {
#if KOKKOS_VERSION < 40000
  SKIP("this Kokkos's host backends serve one host thread");
#endif
  require_kokkos();
  constexpr int rows = 50000;
  std::array<int, 4> wrong{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(wrong.size());
    for (int thread = 0; thread < std::ssize(wrong); ++thread) {
      threads.emplace_back([&wrong, thread] {
        const std::vector<double> values(std::size_t{2} * rows, thread);
        std::array<double, 2> sums{};
        for (int round = 0; round < 50; ++round) {
          tf::reduce_axis(Kokkos::DefaultHostExecutionSpace(),
                          tf::HostArray(values.data(), {rows, 2}), tf::HostArray(sums.data(), 2),
                          0);
          const double total = tf::reduce_1d(tf::HostArray(values.data(), values.size()));
          wrong.at(thread) +=
              sums[0] != thread * rows || sums[1] != sums[0] || total != 2 * sums[0] ? 1 : 0;
        }
      });
    }
  }
  CHECK(wrong == std::array<int, 4>{});
}
