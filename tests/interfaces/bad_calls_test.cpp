#include <harness/views.hpp>

using namespace tests;

TEMPLATE_TEST_CASE("A bad call names its cause and writes nothing", "[errors]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto wind = counting<Right<double**, TestType>>("wind", 3, 4);
  const auto out = counting<Right<double*, TestType>>("out", 3);

  CHECK_REFUSED(tf::reduce_axis(exec, wind, out, 2),
                "truefold::reduce_axis: axis 2 is out of range for input \"wind\" of shape (3, 4), "
                "which has rank 2");
  CHECK_REFUSED(tf::reduce_axis(wind, -3), "truefold::reduce_axis: axis -3 is out of range for "
                                           "input \"wind\" of shape (3, 4), which has rank 2");
  CHECK_REFUSED(tf::reduce_axis(wind, {1, 0, -1}),
                "truefold::reduce_axis: axis 1 is repeated in the axes (1, 0, -1) of input "
                "\"wind\" of shape (3, 4)");
  CHECK_REFUSED(tf::reduce_axis(exec, wind, out, 0),
                "truefold::reduce_axis: output \"out\" of shape (3) does not fit input \"wind\" of "
                "shape (3, 4): expected (4), or (1, 4) to keep the axes");
  CHECK_REFUSED(tf::reduce_1d(exec, wind, out),
                "truefold::reduce_1d: output \"out\" of shape (3) does not fit input \"wind\" of "
                "shape (3, 4): expected (), or (1, 1) to keep the axes");
  CHECK_REFUSED(tf::reduce_axis(exec, wind, Kokkos::subview(wind, Kokkos::ALL, 3), 1),
                "truefold::reduce_axis: output \"wind\" of shape (3) shares elements with input "
                "\"wind\" of shape (3, 4)");
  CHECK_REFUSED(tf::reduce_1d(exec, wind, Right<double, TestType>()),
                "truefold::reduce_1d: output of shape () has no memory: its pointer is null");

  exec.fence();
  CHECK(contents(out) == std::vector<double>{0, 1, 2});
  CHECK(tf::reduce_1d(wind) == 66);
}

TEST_CASE("Extents and strides that describe no array are refused", "[errors]") {
  require_kokkos();
  std::array<double, 6> values{};
  double* const data = values.data();
  constexpr std::int64_t huge = std::int64_t{1} << 40;
  CHECK_REFUSED(tf::HostArray(data, {2, -3}),
                "truefold: an array of shape (2, -3) has a negative extent");
  CHECK_REFUSED(
      tf::HostArray(data, {2, 3}, {1}),
      "truefold: an array of shape (2, 3) needs one stride for each axis, but has the strides (1)");
  CHECK(tf::HostArray(data, {2, 3}).extent(-1) == 3);
  CHECK_REFUSED(tf::HostArray(data, {2, 3}).stride(2),
                "truefold: an array of shape (2, 3) has no axis 2");
  CHECK_THROWS_AS(tf::HostArray(data, {huge, huge}), std::invalid_argument);
  CHECK_THROWS_AS(tf::HostArray(data, huge, huge), std::invalid_argument);
  CHECK_THROWS_AS(tf::HostArray(data, std::vector(9, 1)), std::invalid_argument);
  CHECK_REFUSED(tf::reduce_1d(tf::HostArray<double>(nullptr, 5)),
                "truefold::reduce_1d: input of shape (5) has no memory: its pointer is null");
  CHECK_REFUSED(tf::reduce_axis(Kokkos::DefaultHostExecutionSpace(), tf::HostArray(data, {2, 2}),
                                tf::HostArray(data + 5, 2, 0), 0),
                "truefold::reduce_axis: output of shape (2) shares an element between two results: "
                "its strides are (0)");
}
