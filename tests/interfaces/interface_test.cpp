// Every form of the calls. The expected values are what NumPy gives for arange(24).reshape(2, 3,
// 4).
#include <harness/views.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tests;

TEST_CASE("Results have the documented types", "[interface]") {
  STATIC_CHECK(std::is_same_v<ResultFor<bool, tf::Sum>, std::int64_t>);
  STATIC_CHECK(std::is_same_v<ResultFor<std::int8_t, tf::Prod>, std::int64_t>);
  STATIC_CHECK(std::is_same_v<ResultFor<std::uint16_t, tf::Sum>, std::uint64_t>);
  STATIC_CHECK(std::is_same_v<ResultFor<tf::half, tf::Sum>, float>);
  STATIC_CHECK(std::is_same_v<ResultFor<tf::bfloat16, tf::Mean>, float>);
  STATIC_CHECK(std::is_same_v<ResultFor<float, tf::Sum>, float>);
  STATIC_CHECK(std::is_same_v<ResultFor<int, tf::Mean>, double>);
  STATIC_CHECK(std::is_same_v<ResultFor<tf::half, tf::Min>, tf::half>);
  STATIC_CHECK(std::is_same_v<ResultFor<float, tf::ArgMax>, std::int64_t>);
}

TEMPLATE_TEST_CASE("reduce_1d takes a View of any rank, blocking or into a result", "[interface]",
                   SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto a = counting<Right<double***, TestType>>("a", 2, 3, 4);
  const Right<const double***, TestType> constant = a;
  CHECK(tf::reduce_1d(a) == 276);
  CHECK(tf::reduce_1d(constant, tf::Max{}) == 23);
  CHECK(tf::reduce_1d(exec, a) == 276);
  CHECK(tf::reduce_1d(exec, a, tf::Mean{}, tf::strategy::Fallback{}) == 11.5);
  CHECK(tf::reduce_1d(Kokkos::subview(a, 1, 2, 1)) == 21);
  CHECK(tf::reduce_1d(counting<Right<double********, TestType>>("b", 2, 2, 2, 2, 2, 2, 2, 2)) ==
        32640);
  CHECK(tf::reduce_1d(counting<Right<double[3][2], TestType>>("c")) == 15);
  CHECK(tf::reduce_1d(Right<double*, TestType>()) == 0);

  const Right<double, TestType> result("result");
  tf::reduce_1d(exec, a, result, tf::Max{});
  exec.fence();
  CHECK(contents(result) == Doubles{23});
}

TEMPLATE_TEST_CASE("reduce_axis allocates a View of the remaining axes", "[interface]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto a = counting<Right<double***, TestType>>("a", 2, 3, 4);

  const auto means = tf::reduce_axis(a, 0, tf::Mean{});
  STATIC_CHECK(decltype(means)::rank == 2);
  CHECK(contents(means) == Doubles{6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17});
  CHECK(contents(tf::reduce_axis(exec, a, -1)) == Doubles{6, 22, 38, 54, 70, 86});

  const auto sums = tf::reduce_axis(a, {0, -1});
  STATIC_CHECK(decltype(sums)::rank == 1);
  CHECK(contents(sums) == Doubles{60, 92, 124});
  CHECK(contents(tf::reduce_axis(exec, a, {2, 0}, tf::ArgMax{})) ==
        std::vector<std::int64_t>{7, 7, 7});
  CHECK(contents(tf::reduce_axis(a, std::array<int, 3>{0, 1, 2})) == Doubles{276});

  const auto kept = tf::reduce_axis(a, tf::keepdims(std::vector{0, 2}));
  CHECK(std::vector{kept.extent(0), kept.extent(1), kept.extent(2)} ==
        std::vector<std::size_t>{1, 3, 1});
  CHECK(contents(kept) == Doubles{60, 92, 124});
}

TEMPLATE_TEST_CASE("reduce_axis writes to an output with or without the reduced axes",
                   "[interface]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto a = counting<Right<double***, TestType>>("a", 2, 3, 4);
  const Left<double**, TestType> transposed("transposed", 2, 4);
  const Right<double*, TestType> dropped("dropped", 3);
  const Right<double***, TestType> kept("kept", 1, 3, 1);
  const Right<double***, TestType> same("same", 2, 3, 4);
  tf::reduce_axis(exec, a, transposed, 1, tf::Sum{});
  tf::reduce_axis(exec, a, dropped, {0, -1}, tf::Sum{});
  tf::reduce_axis(exec, a, kept, std::vector<int>{2, 0}, tf::Min{});
  tf::reduce_axis(exec, a, same, std::vector<int>{});
  exec.fence();
  CHECK(contents(transposed) == Doubles{12, 48, 15, 51, 18, 54, 21, 57});
  CHECK(contents(dropped) == Doubles{60, 92, 124});
  CHECK(contents(kept) == Doubles{0, 4, 8});
  CHECK(contents(same) == contents(a));
}

TEMPLATE_TEST_CASE("Left layouts and subviews give the same answers, and row-major positions",
                   "[interface]", SPACES) {
  require_kokkos();
  // The transpose of the array above.
  const auto a = counting<Left<double***, TestType>>("a", 4, 3, 2);
  const auto sums = tf::reduce_axis(a, 1);
  STATIC_CHECK(std::is_same_v<typename decltype(sums)::array_layout, Kokkos::LayoutLeft>);
  CHECK(contents(sums) == Doubles{12, 15, 18, 21, 48, 51, 54, 57});

  const auto inside = Kokkos::subview(a, std::pair(1, 3), std::pair(1, 3), Kokkos::ALL);
  CHECK(tf::reduce_1d(inside) == 108);
  STATIC_CHECK(std::is_same_v<typename decltype(tf::reduce_axis(inside, 2))::array_layout,
                              typename TestType::Exec::array_layout>);
  CHECK(contents(tf::reduce_axis(inside, {0, 1}, tf::Max{})) == Doubles{10, 22});

  Kokkos::deep_copy(Kokkos::subview(a, 1, 2, 0), -1.0);
  CHECK(tf::reduce_1d(a, tf::ArgMin{}) == 10);
}

TEMPLATE_TEST_CASE("An output may lie between the input's elements", "[interface]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto table = counting<Right<double**, TestType>>("table", 2, 3);
  tf::reduce_axis(exec, Kokkos::subview(table, Kokkos::ALL, std::pair(0, 2)),
                  Kokkos::subview(table, Kokkos::ALL, 2), 1);
  exec.fence();
  CHECK(contents(table) == Doubles{0, 1, 1, 3, 4, 7});
}

TEMPLATE_TEST_CASE("A wider result has the wider precision", "[interface]", SPACES) {
  require_kokkos();
  const typename TestType::Exec exec;
  const auto a = counting<Right<float*, TestType>>("a", 10002);
  constexpr double sum = 50015001;
  STATIC_CHECK(static_cast<float>(sum) != sum);
  CHECK(tf::reduce_1d(a, tf::widened<double>(tf::Sum{})) == sum);

  const Right<double, TestType> wide("wide");
  const Right<long long, TestType> position("position");
  tf::reduce_1d(exec, a, wide);
  tf::reduce_1d(exec, a, position, tf::ArgMax{});
  exec.fence();
  CHECK(contents(wide) == Doubles{sum});
  CHECK(contents(position) == std::vector{10001LL});
}

TEST_CASE("Plain pointers stand in for Views", "[interface]") {
  require_kokkos();
  Doubles values(24);
  std::iota(values.begin(), values.end(), 0);
  const tf::HostArray a(std::as_const(values).data(), {2, 3, std::size_t{4}});
  CHECK(tf::reduce_1d(a) == 276);
  CHECK(tf::reduce_1d(tf::HostArray(values.data(), values.size()), tf::Max{}) == 23);
  CHECK(tf::reduce_1d(tf::HostArray(&values.back(), 12, -2), tf::ArgMin{}) == 11);

  const auto sums = tf::reduce_axis(a, std::vector{0, 2});
  REQUIRE((sums.rank() == 1 && sums.extent(0) == 3));
  CHECK(Doubles(sums.data(), sums.data() + 3) == Doubles{60, 92, 124});
  CHECK(tf::reduce_1d(sums) == 276);
  using Sums = std::remove_const_t<decltype(sums)>;
  STATIC_CHECK(std::is_convertible_v<Sums&, tf::HostArray<double>>);
  STATIC_CHECK_FALSE(std::is_convertible_v<Sums, tf::HostArray<double>>);
  STATIC_CHECK(std::is_move_assignable_v<Sums>);

  double mean = 0;
  tf::reduce_1d(Kokkos::DefaultHostExecutionSpace(), a, tf::HostArray(&mean), tf::Mean{});
  CHECK(mean == 11.5);
}

TEMPLATE_TEST_CASE("The plan names the merged shape", "[interface]", SPACES) {
  require_kokkos();
  using Catch::Matchers::ContainsSubstring;
  const typename TestType::Exec exec;
  const Left<float***, TestType> a("a", 4, 3, 2);
  CHECK_THAT(tf::plan_1d(exec, a), ContainsSubstring("(outer 1, length 24, inner 1)"));
  CHECK_THAT(tf::plan_axis(exec, a, 1, tf::Max{}),
             ContainsSubstring("(outer 2, length 3, inner 4)"));
}

#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
TEMPLATE_TEST_CASE("Kokkos's own 16-bit floats are elements", "[interface]",
                   Kokkos::Experimental::half_t, Kokkos::Experimental::bhalf_t) {
  require_kokkos();
  const Kokkos::View<TestType*> a("a", 5001);
  Kokkos::deep_copy(a, TestType(1.5F));
  CHECK(tf::reduce_1d(a) == 7501.5F);
  CHECK(static_cast<float>(tf::reduce_1d(a, tf::Max{})) == 1.5F);
}
#endif
