// Calls from C on a stream or a queue of the program's own, under BACKEND=Kokkos.
#include <harness/views.hpp>

#include <truefold/truefold.h>

using namespace tests;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// It takes long enough for a kernel that did not wait to overtake it.
struct SlowFill {
  Kokkos::View<std::int64_t*> values;
  std::int64_t value;

  KOKKOS_FUNCTION void operator()(int /*only*/) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      Kokkos::atomic_exchange(&values(i), value);
    }
  }
};

} // namespace

TEST_CASE("A call from C takes its turn on the caller's stream", "[c]") {
  require_gpu();
  constexpr std::int64_t length = 100000;
  const Exec own = Kokkos::Experimental::partition_space(Exec(), 1, 1)[0];
  const Kokkos::View<std::int64_t*> values("values", length);
  const Kokkos::View<std::int64_t*> totals("totals", 20);
  Kokkos::fence();
  truefold_options options{};
  options.stream = tf::detail::kokkos::stream_of(own);
  REQUIRE(options.stream != gpu_queue());

  std::vector<std::int64_t> expected;
  for (std::int64_t round = 0; round < std::ssize(totals); ++round) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(own, 0, 1), SlowFill{values, round});
    REQUIRE(truefold_reduce_1d(
                TRUEFOLD_SUM,
                truefold_device_array(values.data(), TRUEFOLD_INT64, 1, &length, nullptr),
                truefold_device_array(totals.data() + round, TRUEFOLD_INT64, 0, nullptr, nullptr),
                &options) == TRUEFOLD_SUCCESS);
    expected.push_back(round * length);
  }
  own.fence();
  CHECK(contents(totals) == expected);
}
