// Bins, histograms, and the calls by label that are refused.
#include <harness/labels.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>
#include <npy.hpp>

using namespace tests;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Each value's bin, or -1: the one in which a histogram of that value alone counts it.
template <class Tag, class Bins> Integers bins_of(const Bins& bins, std::int64_t size) {
  const Field<Tag, bool> one(row_major({size, 1}), [](auto) { return true; });
  const Integers counts = fetched<Tag>(tf::reduce_by_label(
      Place<Tag>::exec(), one.array(), bins, {1}, tf::Count{}, typename Place<Tag>::Strategy{}));
  Integers found(size, -1);
  for (std::int64_t i = 0, groups = std::ssize(counts) / size; i < std::ssize(counts); ++i) {
    found[i / groups] = counts[i] > 0 ? i % groups : found[i / groups];
  }
  return found;
}

/// The rows of bins.npy that have one type and one range.
template <class Tag, class T> void check_even_bins(std::span<const std::array<double, 6>> rows) {
  const auto [type, low, high, count, first, its_bin] = rows[0];
  INFO(count << " bins from " << low << " to " << high << " of type " << type);
  const Field<Tag, T> x(row_major({std::ssize(rows), 1}),
                        [&](std::int64_t i) { return rows[i][4]; });
  Integers expected;
  for (const auto& row : rows) {
    expected.push_back(static_cast<std::int64_t>(row[5]));
  }
  CHECK(bins_of<Tag>(tf::binned(x.array(), low, high, static_cast<std::int64_t>(count)),
                     std::ssize(rows)) == expected);
}

} // namespace

TEMPLATE_TEST_CASE("Even bins match NumPy's on and beside each edge", "[labels]", ENGINES,
                   TeamsOnHost) {
  TestType::engine();
  const bench::NpyArray file = bench::read_npy(TEST_DATA "/bins.npy", 1 << 20);
  std::span rows(reinterpret_cast<const std::array<double, 6>*>(file.elements.data()),
                 file.layout.extents[0]);
  REQUIRE(rows.size() > 600);
  while (!rows.empty()) {
    const std::span own(rows.begin(), std::ranges::find_if(rows, [&](const auto& row) {
                          return !std::equal(row.begin(), row.begin() + 4, rows[0].begin());
                        }));
    const std::array by_type{check_even_bins<TestType, float>, check_even_bins<TestType, double>,
                             check_even_bins<TestType, std::int32_t>};
    by_type.at(static_cast<std::size_t>(own[0][0]))(own);
    rows = rows.subspan(own.size());
  }
}

TEMPLATE_TEST_CASE("Bins between edges are closed on the left, and the last on both sides",
                   "[labels]", ENGINES, TeamsOnHost) {
  TestType::engine();
  for (const int count : {1, 2, 7, 600}) {
    Doubles edges;
    Doubles values{std::nan(""), -HUGE_VAL, HUGE_VAL};
    Integers expected{-1, -1, -1};
    for (int edge = 0; edge <= count; ++edge) {
      const double place = edges.emplace_back(0.1 * edge * edge - 3);
      values.insert(values.end(), {std::nextafter(place, -1e9), place, std::nextafter(place, 1e9)});
      expected.insert(expected.end(),
                      {edge - 1, std::min(edge, count - 1), edge < count ? edge : -1});
    }
    const Field<TestType, double> x(row_major({std::ssize(values), 1}),
                                    [&](auto i) { return values[i]; });
    CHECK(bins_of<TestType>(tf::binned(x.array(), edges), std::ssize(values)) == expected);
    const Field<TestType, double> backwards({{count + 1}, {-2}}, [&](auto i) { return edges[i]; });
    CHECK(bins_of<TestType>(tf::binned(x.array(), backwards.array()), std::ssize(values)) ==
          expected);
  }
}

TEMPLATE_TEST_CASE("Histograms in one and in three dimensions match a naive loop", "[labels]", Host,
                   Gpu) {
  TestType::engine();
  const Layout layout = row_major({100003});
  const Field<TestType, float> x(layout, whole_numbers(1, -2, 17));
  const Field<TestType, double> y(layout, whole_numbers(2, 0, 9));
  const Field<TestType, std::uint8_t> z(layout, whole_numbers(3, 0, 5));
  const auto xs = x.values();
  const auto ys = y.values();
  const auto zs = z.values();
  Integers flat(8);
  Integers cube(std::size_t{8} * 2 * 5);
  for (std::int64_t i = 0; i < layout.size(); ++i) {
    if (xs[i] >= 0 && xs[i] <= 16) {
      const int bin = std::min(static_cast<int>(xs[i]) / 2, 7);
      ++flat[bin];
      if (ys[i] >= 1 && zs[i] != 0) {
        ++cube[(bin * 2 + (ys[i] < 3 ? 0 : 1)) * 5 + zs[i] - 1];
      }
    }
  }
  const auto exec = Place<TestType>::exec();
  CHECK(fetched<TestType>(tf::histogram(exec, x.array(), 0, 16, 8)) == flat);
  const auto counts = tf::histogram(
      exec, tf::binned(tf::binned(x.array(), 0, 16, 8), tf::binned(y.array(), {1, 3, 9}),
                       tf::binned(tf::masked(z.array(), z.array()), 0.5, 5.5, 5)));
  CHECK(Integers{counts.extent(0), counts.extent(1), counts.extent(2)} == Integers{8, 2, 5});
  CHECK(fetched<TestType>(counts) == cube);
}

TEST_CASE("Bad bins are refused with the cause", "[labels]") {
  const float value = 1;
  const tf::HostArray x(&value, 1);
  const std::string call = "truefold::binned: ";
  CHECK_REFUSED(tf::binned(x, 1, 1, 4), call + "4 bins from 1 to 1: the edges must rise");
  CHECK_REFUSED(tf::binned(x, 0, 1, 0),
                call + "0 bins from 0 to 1: there must be from 1 to 2^31 - 1");
  CHECK_REFUSED(tf::binned(x, 0, 1e39, 4),
                call + "4 bins from 0 to 1e+39: the range must be finite");
  CHECK_REFUSED(
      tf::binned(x, 1e8, 1e8 + 8, 4),
      call + "4 bins from 100000000 to 100000008: the values' type cannot tell their edges apart");
  CHECK_REFUSED(tf::binned(x, {0, 2, 2}),
                call + "the edges must rise, but edge 1 is 2 and edge 2 is 2");
  CHECK_THROWS_WITH(tf::binned(x, {0, std::nan("")}), ContainsSubstring("the edges must rise"));
  CHECK_REFUSED(tf::binned(x, {0.5}), call + "bins need two or more edges, but there are 1");
  CHECK_THROWS_WITH(tf::binned(x, Integers{0, INT64_MAX}), ContainsSubstring("would be rounded"));
  CHECK_THROWS_WITH(tf::binned(tf::binned(x, 0, 1, 1 << 16), tf::binned(x, 0, 1, 1 << 16)),
                    ContainsSubstring("their number must be from 0 to 2^31 - 1"));
}

TEST_CASE("A bad call by label names the cause, and writes nothing", "[labels]") {
  require_kokkos();
  const auto exec = Place<Host>::exec();
  const Doubles ones(6, 1);
  std::vector<int> zeros(6);
  Doubles results(8, 77);
  const tf::HostArray x(ones.data(), {2, 3});
  const tf::HostArray labels(zeros.data(), 3);
  const std::string call = "truefold::reduce_by_label: ";
  CHECK_REFUSED(tf::reduce_by_label(exec, x, labels, tf::HostArray(results.data())),
                call + "the output has rank 0, but its last extent must be the number of groups");
  CHECK_REFUSED(tf::reduce_by_label(exec, x, labels, tf::HostArray(results.data(), {2, 4}), 0),
                call +
                    "output of shape (2, 4) does not fit input of shape (2, 3): expected (3, 4), "
                    "or (1, 3, 4) to keep the axes. The groups come last");
  CHECK_THROWS_WITH(
      tf::reduce_by_label(exec, x, tf::binned(x, 0, 1, 5), tf::HostArray(results.data(), 4)),
      ContainsSubstring("expected (5)"));
  CHECK_THROWS_WITH(tf::reduce_by_label(x, tf::HostArray(zeros.data(), 2), 4),
                    ContainsSubstring("does not broadcast"));
  CHECK_THROWS_WITH(tf::reduce_by_label(x, labels, 4, 2),
                    ContainsSubstring("axis 2 is out of range"));
  CHECK_THROWS_WITH(tf::reduce_by_label(x, labels, -1), ContainsSubstring("the shape (-1)"));
  CHECK_THROWS_WITH(
      tf::reduce_by_label(exec, labels, labels, tf::HostArray(zeros.data(), 2), tf::Max{}),
      ContainsSubstring("shares elements"));
  CHECK(results == Doubles(8, 77));
  CHECK(tf::reduce_by_label(x, labels, 0).size() == 0);
}
