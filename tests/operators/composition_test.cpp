// The forms in which Views, inputs and operators are put together, with the answers spelled out.
#include <harness/views.hpp>

#include <cmath>

using namespace tests;

namespace {

/// A function that nvcc has not been told about, which is fine on the host.
double cube(double x) { return x * x * x; }

/// nvcc needs a device lambda to stand in a named function.
template <class View> std::tuple<double, double> sum_and_product(const View& x) {
  return tf::reduce_1d(
      tf::transformed(
          KOKKOS_LAMBDA(double value) { return value + 1; }, x),
      tf::fuse(tf::Sum{}, tf::fold(1.0, KOKKOS_LAMBDA(double a, double b) { return a * b; })));
}

} // namespace

TEST_CASE("The spreads, norms and logical operators have the documented types", "[interface]") {
  using Z = Kokkos::complex<float>;
  STATIC_CHECK(std::is_same_v<ResultFor<tf::half, tf::Variance>, float>);
  STATIC_CHECK(std::is_same_v<ResultFor<int, tf::StdDev>, double>);
  STATIC_CHECK(std::is_same_v<ResultFor<int, tf::Norm1>, double>);
  STATIC_CHECK(std::is_same_v<ResultFor<float, tf::Any>, bool>);
  STATIC_CHECK(std::is_same_v<ResultFor<int, tf::BitXor>, int>);
  STATIC_CHECK(std::is_same_v<tf::detail::ReducerFor<tf::Mean, Z>::Result, Z>);
  STATIC_CHECK(std::is_same_v<tf::detail::ReducerFor<tf::Variance, Z>::Result, float>);
}

TEMPLATE_TEST_CASE("Fused operators return a tuple, or write to one", "[interface]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto a = counting<Right<float**, TestType>>("a", 2, 3);
  const auto [mean, spread, where] =
      tf::reduce_1d(a, tf::fuse(tf::Mean{}, tf::Variance{1}, tf::ArgMax{}));
  CHECK((mean == 2.5F && spread == 3.5F && where == 5));

  // Each output has its own layout and its own precision.
  const Right<float*, TestType> peaks("peaks", 2);
  const Left<double**, TestType> variances("variances", 2, 1);
  tf::reduce_axis(exec, a, std::tie(peaks, variances), 1, tf::fuse(tf::Max{}, tf::Variance{}));
  exec.fence();
  CHECK(contents(peaks) == std::vector{2.0F, 5.0F});
  CHECK(std::abs(contents(variances)[1] - 2.0 / 3) < 1e-15);
}

TEMPLATE_TEST_CASE("Many fused results reach outputs of unlike layouts", "[interface]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  // A GPU takes these in strips along the first output, and a rest.
  constexpr int rows = 701;
  constexpr int columns = 809;
  const auto a = counting<Left<float***, TestType>>("a", rows, columns, 2);
  Kokkos::deep_copy(Kokkos::subview(a, Kokkos::ALL, Kokkos::ALL, 1), 0.0F);
  const Right<float**, TestType> peaks("peaks", rows, columns);
  const Left<double**, TestType> variances("variances", rows, columns);
  tf::reduce_axis(exec, a, std::tie(peaks, variances), 2, tf::fuse(tf::Max{}, tf::Variance{}));
  exec.fence();

  const std::vector<float> found_peaks = contents(peaks);
  const Doubles found_variances = contents(variances);
  int wrong = 0;
  for (int place = 0; place < rows * columns; ++place) {
    const double value = place;
    const double variance = value * value / 4;
    wrong += found_peaks[place % rows * columns + place / rows] == value ? 0 : 1;
    wrong += std::abs(found_variances[place] - variance) <= 1e-6 * variance ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE(
    "The variance divides by the count less ddof, and is NaN unless that is positive",
    "[interface]", SPACES) {
  require_kokkos();
  const auto a = counting<Right<double*, TestType>>("a", 4);
  CHECK(tf::reduce_1d(a, tf::Variance{}) == 1.25);
  CHECK(tf::reduce_1d(a, tf::Variance{2}) == 2.5);
  CHECK(tf::reduce_1d(a, tf::StdDev{3}) == std::sqrt(5.0));
  CHECK(std::isnan(tf::reduce_1d(a, tf::Variance{4})));
}

TEST_CASE("Integers with float weights are not rounded to float", "[interface]") {
  require_kokkos();
  const int value = (1 << 24) + 1;
  const float weight = 1;
  CHECK(tf::reduce_1d(tf::weighted(tf::HostArray(&value), tf::HostArray(&weight)),
                      tf::fuse(tf::Sum{}, tf::Mean{})) == std::tuple<double, double>(value, value));
}

TEMPLATE_TEST_CASE("Lambdas serve as functions and as operators", "[interface]", SPACES) {
  require_kokkos();
  CHECK(sum_and_product(counting<Right<double*, TestType>>("a", 5)) == std::tuple(15.0, 120.0));
}

TEST_CASE("Code that runs on the host needs no annotation", "[interface]") {
  require_kokkos();
  const auto a = counting<Right<double*, OnHostSpace>>("a", 4);
  const auto limit = std::make_shared<double>(30);
  CHECK(tf::reduce_1d(tf::transformed(cube, a), tf::fold(0.0, [limit](double x, double y) {
                        return std::min(x + y, *limit);
                      })) == 30);
}

TEMPLATE_TEST_CASE("Kokkos's reducers are operators, and get their result", "[interface]", SPACES) {
  require_kokkos();
  const auto a = counting<Left<double**, TestType>>("a", 300, 2);
  Kokkos::deep_copy(Kokkos::subview(a, std::pair(7, 200), 1), 1000.0);
  double total = 0;
  CHECK(tf::reduce_1d(a, Kokkos::Sum<double>(total)) == 294921);
  CHECK(total == 294921);

  using Extremes = Kokkos::MinMaxLoc<double, std::int64_t>;
  Extremes::value_type found;
  tf::reduce_1d(a, Extremes(found));
  CHECK((found.min_val == 0 && found.min_loc == 0 && found.max_val == 1000 && found.max_loc == 15));
  const auto columns = contents(tf::reduce_axis(a, 0, Extremes(found)));
  CHECK((columns[0].max_loc == 299 && columns[1].max_loc == 7 && columns[1].min_val == 300));
}

TEMPLATE_TEST_CASE("Views broadcast as in NumPy, and a bad shape or a shared output is refused",
                   "[interface][errors]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto a = counting<Right<double**, TestType>>("a", 2, 3);
  const auto row = counting<Right<double*, TestType>>("row", 3);
  const auto pair = counting<Right<double*, TestType>>("pair", 2);
  const auto sums = tf::reduce_axis(tf::weighted(a, row), 1);
  STATIC_CHECK(decltype(sums)::rank == 1);
  CHECK(contents(sums) == Doubles{5, 14});

  CHECK_REFUSED(tf::reduce_axis(tf::weighted(a, pair), 1),
                "truefold::reduce_axis: input \"pair\" of shape (2) does not broadcast with input "
                "\"a\" of shape (2, 3): matched from the last axis, extents must be equal or 1");
  CHECK_REFUSED(tf::reduce_axis(exec, tf::weighted(a, row), row, 0),
                "truefold::reduce_axis: output \"row\" of shape (3) shares elements with input "
                "\"row\" of shape (2, 3)");
  CHECK_REFUSED(tf::reduce_axis(exec, a, std::tie(pair, pair), 1, tf::fuse(tf::Min{}, tf::Max{})),
                "truefold::reduce_axis: output \"pair\" of shape (2) shares elements with output "
                "\"pair\" of shape (2)");
  CHECK(contents(pair) == Doubles{0, 1});
}

TEMPLATE_TEST_CASE("reduce_segments takes Views, and refuses wrong shapes", "[interface][errors]",
                   SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto values = counting<Right<double*, TestType>>("values", 5);
  const auto offsets = counting<Right<std::size_t*, TestType>>("offsets", 4);
  CHECK(contents(tf::reduce_segments(values, offsets)) == Doubles{0, 1, 2});
  CHECK_REFUSED(tf::reduce_segments(exec, values, offsets, Right<double*, TestType>("out", 4)),
                "truefold::reduce_segments: output \"out\" of shape (4) must have shape (3): one "
                "entry fewer than the offsets");
  CHECK_REFUSED(tf::reduce_segments(Right<double**, TestType>("table", 2, 2), offsets),
                "truefold::reduce_segments: values \"table\" of shape (2, 2) must have rank 1");
}
