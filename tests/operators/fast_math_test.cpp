// This program is compiled and linked with -ffast-math. So it compares bits, never values. It uses
// precompiled operators, and others that are compiled here with those flags.
#include <harness/views.hpp>

#include <bit>

using namespace tests;

namespace {

constexpr std::uint32_t infinity = 0x7f800000;
constexpr std::uint32_t sign = 0x80000000;
constexpr std::uint32_t one = 0x3f800000;

/// 1000 floats with these bits, and other bits at index 500.
template <class Space> auto floats(std::uint32_t background, std::uint32_t middle) {
  Right<float*, Space> view("floats", 1000);
  const auto mirror = Kokkos::create_mirror_view(view);
  for (int i = 0; i < 1000; ++i) {
    std::memcpy(&mirror(i), i == 500 ? &middle : &background, sizeof(float));
  }
  Kokkos::deep_copy(view, mirror);
  return view;
}

template <class View, class Op> std::uint32_t bits(const View& view, const Op& op) {
  return std::bit_cast<std::uint32_t>(tf::reduce_1d(view, op));
}

template <class Space, class Wrap> void check_rules(const Wrap& wrap) {
  const auto with_nan = floats<Space>(one, infinity + 1);
  CHECK((bits(with_nan, wrap(tf::Sum{})) & ~sign) > infinity);
  CHECK((bits(with_nan, wrap(tf::Prod{})) & ~sign) > infinity);
  CHECK((bits(with_nan, wrap(tf::Min{})) & ~sign) > infinity);
  CHECK(tf::reduce_1d(with_nan, wrap(tf::ArgMax{})) == 500);
  CHECK(bits(floats<Space>(infinity, infinity), wrap(tf::Min{})) == infinity);
  CHECK(bits(floats<Space>(one, infinity), wrap(tf::Sum{})) == infinity);
  CHECK(bits(floats<Space>(0, sign), wrap(tf::Min{})) == sign);
  // The least subnormal, which this program's CPU flushes to zero in arithmetic.
  CHECK(tf::reduce_1d(floats<Space>(0, 1), wrap(tf::ArgMax{})) == 500);
  CHECK(bits(Right<float*, Space>(), wrap(tf::Min{})) == infinity);
  CHECK((bits(Right<float*, Space>(), wrap(tf::Mean{})) & ~sign) > infinity);
}

template <class Space> void check_statistics() {
  const auto ops = tf::fuse(tf::Variance{}, tf::Norm2{}, tf::NormInf{}, tf::LogSumExp{},
                            tf::skip_nan(tf::Mean{}));
  const auto bits_of = [&](const auto& view) {
    return std::apply(
        [](auto... results) { return std::vector{std::bit_cast<std::uint32_t>(results)...}; },
        tf::reduce_1d(view, ops));
  };
  const auto with_nan = bits_of(floats<Space>(one, infinity + 1));
  CHECK(std::all_of(with_nan.begin(), with_nan.end() - 1,
                    [](std::uint32_t found) { return (found & ~sign) > infinity; }));
  CHECK(with_nan.back() == one);
  const auto with_infinity = bits_of(floats<Space>(one, infinity));
  CHECK((with_infinity[0] & ~sign) > infinity);
  CHECK(std::count(with_infinity.begin(), with_infinity.end(), infinity) == 4);

  for (const double size : {0x1p700, 0x1p-700}) {
    const Right<double*, Space> view("doubles", 1024);
    Kokkos::deep_copy(view, size);
    CHECK(tf::reduce_1d(view, tf::Norm2{}) == 32 * size);
  }
}

} // namespace

TEMPLATE_TEST_CASE("The caller's -ffast-math changes no rule on NaN, infinity or zero", "[flags]",
                   SPACES) {
#ifndef __FAST_MATH__
  FAIL("this file must be compiled with -ffast-math");
#endif
  require_kokkos();
  check_rules<TestType>([](auto op) { return op; });
  check_rules<TestType>([](auto op) { return tf::widened<float>(op); });
  check_statistics<TestType>();
}

TEMPLATE_TEST_CASE("The caller's -ffast-math costs the variance no digits beside a large mean",
                   "[flags]", SPACES) {
  require_kokkos();
  for (const int columns : {1, 37}) {
    const Right<double**, TestType> view("thirds", 27510, columns);
    const auto mirror = Kokkos::create_mirror_view(view);
    for (std::size_t i = 0; i < mirror.size(); ++i) {
      mirror.data()[i] = static_cast<double>(1'000'000'000'000'000 + i / columns % 3);
    }
    Kokkos::deep_copy(view, mirror);
    const auto variances = tf::reduce_axis(view, 0, tf::skip_nan(tf::Variance{}));
    CHECK(std::abs(tf::reduce_1d(variances, tf::Min{}) - 2.0 / 3) < 1e-12);
    CHECK(std::abs(tf::reduce_1d(variances, tf::Max{}) - 2.0 / 3) < 1e-12);
  }
}
