// How a CPU reads masks and weights: at each length where it changes its method, and with any
// broadcast and padding.
#include <harness/places.hpp>
#include <harness/random_problems.hpp>

#include <limits>

using namespace tests;

namespace {

Integers random_extents(RandomProblems& random) {
  constexpr std::array lengths{2,  3,  5,  7,  8,  9,  10,  15,   16,   17,
                               23, 24, 32, 33, 50, 72, 300, 1100, 17000};
  for (;;) {
    Integers extents(random.between(2, 3));
    for (std::int64_t& extent : extents) {
      extent = lengths.at(random.between(0, lengths.size() - 1));
    }
    if (row_major(extents).size() <= 60000) {
      return extents;
    }
  }
}

/// Row-major, and perhaps padded.
Layout random_layout(RandomProblems& random, Integers extents, bool may_broadcast) {
  for (std::int64_t& extent : extents) {
    extent = may_broadcast && random.one_in(3) ? 1 : extent;
  }
  Integers padded = extents;
  padded.back() += random.one_in(4) ? 3 : 0;
  return {extents, row_major(padded).strides};
}

/// `flags` are the mask's values. Each has few bits set, so that a lost one shows.
template <class T, class Flag>
void check_means(std::uint64_t seed, const std::vector<Flag>& flags) {
  RandomProblems random(seed);
  for (std::uint64_t round = 0; round < 150; ++round) {
    const Integers extents = random_extents(random);
    Integers axes;
    for (std::int64_t axis = 0, set = random.between(1, (1 << extents.size()) - 1); set != 0;
         ++axis, set /= 2) {
      if (set % 2 != 0) {
        axes.push_back(axis);
      }
    }
    const Problem shape =
        make_problem(Type::f32, Op::sum, random_layout(random, extents, false), axes);
    const Layout of_mask = random_layout(random, extents, true);
    const Layout of_weights = random_layout(random, extents, true);
    INFO(to_text(shape) << " with a mask by " << to_text(of_mask.strides) << " and weights by "
                        << to_text(of_weights.strides));
    const Field<Host, Flag> mask(
        of_mask, [&](std::int64_t i) { return flags[random_word(round, i) % flags.size()]; });
    const auto wet = mask.values(extents);
    const Field<Host, T> x(shape.input, [&](std::int64_t i) {
      return wet[i] != 0 ? static_cast<T>(whole_numbers(1, -50, 50)(i))
                         : std::numeric_limits<T>::signaling_NaN();
    });
    const Field<Host, T> weights(of_weights, whole_numbers(2, 1, 9));
    const auto xs = x.values();
    const auto ws = weights.values(extents);
    const auto expected = naively(shape, [&](const Integers& members) {
      double sum = 0;
      double weight = 0;
      for (const std::int64_t i : members) {
        sum += wet[i] != 0 ? xs[i] * ws[i] : 0;
        weight += wet[i] != 0 ? ws[i] : 0;
      }
      return weight > 0 ? static_cast<T>(sum / weight) : std::numeric_limits<T>::quiet_NaN();
    });
    const auto input = tf::weighted(tf::masked(x.array(), mask.array()), weights.array());
    CHECK(misses(reduced<Host>(input, axes, tf::Mean{}), expected, 0) == 0);
  }
}

} // namespace

TEST_CASE("Any bit of a mask keeps its element, at any length, broadcast and padding - Host",
          "[inputs]") {
  const std::vector<std::uint8_t> bytes{0, 0, 1, 2, 64, 128};
  const std::vector<std::int32_t> words{0,   0,     1,
                                        256, 65536, std::numeric_limits<std::int32_t>::min()};
  check_means<float>(1, bytes);
  check_means<double>(2, bytes);
  check_means<float>(3, words);
  check_means<double>(4, words);
}

TEST_CASE("Narrow values take a mask of any width, and keep their positions - Host", "[inputs]") {
  RandomProblems random(5);
  const auto check = [&]<class T, class Flag>(T /*value*/, Flag flag) {
    const Integers extents = random_extents(random);
    const Problem shape = make_problem(Type::f32, Op::sum, random_layout(random, extents, false),
                                       {random.between(0, std::ssize(extents) - 1)});
    const Layout of_mask =
        random.one_in(3) ? column_major(extents) : random_layout(random, extents, true);
    INFO(to_text(shape) << " with a mask by " << to_text(of_mask.strides));
    const Field<Host, Flag> mask(
        of_mask, [&](std::int64_t i) { return whole_numbers(3, 0, 2)(i) == 0 ? 0 : flag; });
    const Field<Host, T> x(shape.input, whole_numbers(4, -100, 100));
    const auto wet = mask.values(extents);
    const auto xs = x.values();
    CHECK(reduced<Host>(tf::masked(x.array(), mask.array()), shape.axes, tf::ArgMax{}) ==
          naively(shape, [&](const Integers& members) {
            std::int64_t best = -1;
            for (std::int64_t place = 0; place < std::ssize(members); ++place) {
              const std::int64_t i = members[place];
              best = wet[i] != 0 && (best < 0 || xs[i] > xs[members[best]]) ? place : best;
            }
            return best;
          }));
  };
  for (int round = 0; round < 80; ++round) {
    check(std::int8_t{}, std::int32_t{256});
    check(std::int16_t{}, std::uint8_t{128});
  }
}

TEST_CASE("Equal short rows under a mask give equal bits - Host", "[inputs]") {
  for (std::int64_t length = 2; length <= 20; ++length) {
    INFO(length);
    const Layout layout = row_major({513, length});
    const Field<Host, std::uint8_t> mask(layout, [](std::int64_t /*i*/) { return 1; });
    const Field<Host, double> x(
        layout, [&](std::int64_t i) { return whole_numbers(length, 1, 999)(i % length) / 10.0; });
    const auto means = reduced<Host>(tf::weighted(tf::masked(x.array(), mask.array()), x.array()),
                                     {1}, tf::Mean{});
    CHECK(std::ranges::count(means, means[0]) == 513);
  }
}
