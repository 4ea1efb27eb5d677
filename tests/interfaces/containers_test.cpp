// Kokkos's other containers, and its reducers of values that only look hard to copy.
#include <harness/places.hpp>

#include <truefold/truefold.hpp>

#include <Kokkos_DualView.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>

#include <numeric>

using namespace tests;

namespace {

using Doubles = std::vector<double>;
using HostSpace = Kokkos::DefaultHostExecutionSpace;

/// It holds 0, 1, 2, ... in memory order.
template <class View> View counting(View view) {
  std::iota(view.data(), view.data() + view.span(), 0);
  return view;
}

template <class Array> Doubles contents(const Array& array) {
  return {array.data(), array.data() + array.size()};
}

/// A value as Kokkos's guide to custom reducers has it.
struct Moments {
  double sums[3];

  TRUEFOLD_FUNCTION Moments() : sums{0, 0, 0} {}
  // NOLINTNEXTLINE(modernize-use-equals-default)
  TRUEFOLD_FUNCTION Moments(const Moments& other)
      : sums{other.sums[0], other.sums[1], other.sums[2]} {}
  Moments& operator=(const Moments&) = default;
  ~Moments() = default;

  TRUEFOLD_FUNCTION Moments& operator+=(const Moments& other) {
    for (int i = 0; i < 3; ++i) {
      sums[i] += other.sums[i];
    }
    return *this;
  }
};
static_assert(!std::is_trivially_copyable_v<Moments>);

struct Powers {
  TRUEFOLD_FUNCTION Moments operator()(double x) const {
    Moments own;
    own.sums[0] = 1;
    own.sums[1] = x;
    own.sums[2] = x * x;
    return own;
  }
};

struct Add {
  TRUEFOLD_FUNCTION Moments operator()(Moments a, const Moments& b) const { return a += b; }
};

/// Kokkos's reducers run on a GPU only if that Kokkos does.
template <class Tag> auto sum_into([[maybe_unused]] Moments& total) {
  if constexpr (std::is_same_v<Tag, Gpu>) {
    return tf::fold(Moments{}, Add{});
  } else {
    return Kokkos::Sum<Moments, Kokkos::HostSpace>(total);
  }
}

} // namespace

template <> struct Kokkos::reduction_identity<Moments> {
  TRUEFOLD_FUNCTION static Moments sum() { return {}; }
};

TEST_CASE("An OffsetView is read and written from its first element on", "[interface]") {
  require_kokkos();
  using Kokkos::Experimental::OffsetView;
  const auto a =
      counting(OffsetView<double**, Kokkos::LayoutLeft, HostSpace>("a", {-1, 1}, {5, 6}));
  CHECK(tf::reduce_1d(a) == 15);
  CHECK(tf::reduce_1d(tf::masked(a, a), tf::ArgMin{}) == 2);
  const auto sums = tf::reduce_axis(a, 0);
  STATIC_CHECK(std::is_same_v<decltype(sums)::array_layout, Kokkos::LayoutLeft>);
  CHECK(Doubles{sums(0), sums(1)} == Doubles{3, 12});

  const OffsetView<double*, HostSpace> out("out", {-1, 1});
  tf::reduce_axis(HostSpace(), a, out, 1);
  CHECK(Doubles{out(-1), out(0), out(1)} == Doubles{3, 5, 7});
}

TEMPLATE_TEST_CASE("A DynRankView has the rank that it was made with", "[interface]",
                   Kokkos::LayoutRight, Kokkos::LayoutLeft) {
  require_kokkos();
  using View = Kokkos::DynRankView<double, TestType, HostSpace>;
  constexpr bool is_right = std::is_same_v<TestType, Kokkos::LayoutRight>;
  const auto a = counting(View("a", 2, 3));
  CHECK(tf::reduce_1d(a) == 15);
  CHECK(contents(tf::reduce_axis(a, -1)) == (is_right ? Doubles{3, 12} : Doubles{6, 9}));
  CHECK(tf::reduce_1d(tf::products(a, counting(View("w", 3)))) == (is_right ? 19 : 23));
  CHECK(tf::reduce_1d(Kokkos::subdynrankview(a, Kokkos::ALL(), 1)) == 5);

  const View peak("peak");
  tf::reduce_1d(HostSpace(), a, peak, tf::Max{});
  CHECK(peak() == 5);
  CHECK_REFUSED(tf::reduce_axis(a, 2), "truefold::reduce_axis: axis 2 is out of range for input "
                                       "\"a\" of shape (2, 3), which has rank 2");
  STATIC_CHECK(!tf::concepts::Array<Kokkos::DualView<double*>>);
}

TEMPLATE_TEST_CASE("A Kokkos reducer's value may have a copy constructor", "[custom]", ENGINES) {
  for (const Problem& shape : varied_shapes(8)) {
    INFO(to_text(shape));
    const Field<TestType, double> x(shape.input, whole_numbers(2, -9, 9));
    const auto xs = x.values();
    Moments unused;
    const auto out =
        tf::reduce_axis(Place<TestType>::exec(), tf::transformed(Powers{}, x.array()), shape.axes,
                        sum_into<TestType>(unused), typename Place<TestType>::Strategy{});
    Doubles found;
    for (const Moments& moments : fetched<TestType>(out)) {
      found.push_back(moments.sums[0] + 1e3 * moments.sums[1] + 1e6 * moments.sums[2]);
    }
    CHECK(found == naively(shape, [&](const Integers& members) {
            return std::accumulate(members.begin(), members.end(), 0.0,
                                   [&](double sum, std::int64_t i) {
                                     return sum + 1 + 1e3 * xs[i] + 1e6 * xs[i] * xs[i];
                                   });
          }));
  }
  // Stored ones, too.
  const Field<TestType, Moments> stored(row_major({5000}),
                                        [](std::int64_t i) { return Powers{}(double(i % 3)); });
  Moments place;
  const Moments total =
      tf::reduce_1d(Place<TestType>::exec(), stored.array(), sum_into<TestType>(place),
                    typename Place<TestType>::Strategy{});
  CHECK(Doubles(total.sums, total.sums + 3) == Doubles{5000, 4999, 8331});
}
