// Each MISUSE must fail to compile, with the message that CMakeLists.txt expects.
#include <truefold/truefold.hpp>

namespace tf = truefold;

void misuse(const Kokkos::View<int**, Kokkos::HostSpace>& a, [[maybe_unused]] int* ints,
            [[maybe_unused]] std::int64_t* longs) {
  const Kokkos::DefaultHostExecutionSpace host;
#if MISUSE == 1
  tf::reduce_1d(host, tf::DeviceArray(ints, 3));
#elif MISUSE == 2
  tf::reduce_1d(host, a, tf::DeviceArray(longs));
#elif MISUSE == 3
  tf::reduce_1d(host, a, tf::HostArray(ints));
#elif MISUSE == 4
  tf::reduce_axis(a, std::vector{0});
#elif MISUSE == 5
  tf::reduce_1d(a, tf::Sum{}, tf::strategy::OneWarp{});
#elif MISUSE == 6
  tf::reduce_1d(tf::weighted(a, a), tf::Norm2{});
#elif MISUSE == 7
  tf::reduce_1d(Kokkos::View<Kokkos::complex<float>*, Kokkos::HostSpace>(), tf::Max{});
#elif MISUSE == 8
  tf::reduce_1d(tf::HostArray(longs, 3), tf::fold(0, std::plus<>{}));
#elif MISUSE == 9
  tf::ExactAccumulator<double>().add(
      tf::weighted(a, tf::transformed([](int x) { return x * 0.5; }, a)));
#elif MISUSE == 10
  tf::reduce_1d(Kokkos::View<std::uint32_t*, Kokkos::HostSpace>(), tf::fold(0, std::plus<>{}));
#elif MISUSE == 11
  tf::reduce_1d(a, tf::fold(0U, std::plus<>{}));
#elif MISUSE == 12
  tf::reduce_1d(Kokkos::View<std::uint32_t*, Kokkos::HostSpace>(), Kokkos::Max<int>(*ints));
#else
  tf::reduce_1d(host, a, tf::HostArray(longs));
#endif
}
