// The stored format. The files of version 1 must open in every release: tests/data/README.md says
// what they hold.
#include <harness/views.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <fstream>
#include <iterator>

using namespace tests;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

namespace {

using Bytes = std::vector<std::byte>;
using Total = tf::ExactAccumulator<double>;

Bytes file(const std::string& name) {
  std::ifstream stream(TEST_DATA "/saved_v1/" + name + ".bin", std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  const auto bytes = std::as_bytes(std::span(text));
  REQUIRE(!bytes.empty());
  return {bytes.begin(), bytes.end()};
}

template <class T> tf::HostArray<T> field_of(const Integers& extents) {
  static T memory[2];
  return {memory, extents};
}

/// All the results of a field's element with that number, as doubles.
template <class Results> Doubles results_at(const Results& results, int number) {
  if constexpr (tf::detail::is_tuple<Results>) {
    Doubles all;
    std::apply(
        [&](const auto&... parts) {
          (std::ranges::copy(results_at(parts, number), std::back_inserter(all)), ...);
        },
        results);
    return all;
  } else if constexpr (requires { results.data()->imag(); }) {
    return {results.data()[number].real(), results.data()[number].imag()};
  } else {
    return {static_cast<double>(results.data()[number])};
  }
}

template <class Source, class Op>
void check_file(const char* name, const Source& field, const Op& op,
                const std::vector<Doubles>& expected, double tolerance) {
  INFO(name);
  auto running = tf::running(field, op);
  running.load(file(name));
  CHECK(running.save() == file(name));
  for (int number = 0; number < std::ssize(expected); ++number) {
    const Doubles found = results_at(running.results(), number);
    REQUIRE(found.size() == expected[number].size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      INFO("result " << i << " of element " << number << " is " << found[i]);
      CHECK(std::abs(found[i] - expected[number][i]) <= tolerance * std::abs(expected[number][i]));
    }
  }
}

/// Calls `refuse` with every truncation of the bytes, with one more, and with each bit flipped.
template <class Refuse> void for_each_damage(const Bytes& whole, const Refuse& refuse) {
  for (std::size_t size = 0; size < whole.size(); ++size) {
    refuse(Bytes(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size)), "cut short");
  }
  Bytes bytes = whole;
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
    refuse(bytes, "damaged");
    bytes[bit / 8] = whole[bit / 8];
  }
  bytes.push_back({});
  refuse(bytes, "followed by others");
}

} // namespace

TEST_CASE("Accumulators of version 1 open", "[saved]") {
  Total total = Total::load(file("accumulator"));
  CHECK(total.save() == file("accumulator"));
  CHECK(total.count() == 3);
  CHECK(total.sum() == 1.3e21);
  total.add(-1.3e21);
  CHECK(total.sum() == 1000);
  total.add(-1000);
  CHECK(total.sum() == -0x1p-1074);
  CHECK(tf::ExactAccumulator<float>::load(file("accumulator")).sum() == 1.3e21F);

  const auto sum =
      tf::ExactAccumulator<Kokkos::complex<double>>::load(file("accumulator_complex")).sum();
  CHECK(Doubles{sum.real(), sum.imag()} == Doubles{1.75, -INFINITY});
  CHECK_THROWS_WITH(Total::load(file("accumulator_complex")),
                    ContainsSubstring("of complex numbers, not"));
}

TEST_CASE("Running reductions of version 1 open", "[saved]") {
  require_kokkos();
  using namespace truefold;
  check_file("doubles", field_of<double>({2}),
             fuse(Sum{}, Prod{}, Mean{}, ExactMean{}, Variance{1}, Min{}, ArgMax{}, ArgMin{},
                  Norm1{}, Norm2{}, NormInf{}, LogSumExp{}, Count{}, CountNonzero{}, Any{}, All{},
                  skip_nan(Mean{})),
             {{5, -3, 5. / 3, 5. / 3, 61. / 12, -0.5, 1, 2, 6, std::sqrt(18.5), 4,
               std::log(std::exp(1.5) + std::exp(4) + std::exp(-0.5)), 3, 3, 1, 1, 5. / 3},
              {6.25, -4, 6.25 / 3, 6.25 / 3, 1321. / 48, -2, 2, 0, 10.25, 8.25, 8,
               std::log(std::exp(-2) + std::exp(0.25) + std::exp(8)), 3, 3, 1, 1, 6.25 / 3}},
             1e-15);
  check_file(
      "weighted_floats", field_of<float>({1, 2}),
      fuse(Sum{}, Mean{}, ExactSum{}, ExactMean{}, StdDev{}, Max{}),
      {{9.25, 9.25 / 3.5, 9.25, 9.25 / 3.5, std::sqrt(34.375 / 3.5 - 9.25 * 9.25 / 12.25), 4},
       {2.5, 2.5 / 3.5, 2.5, 2.5 / 3.5, std::sqrt(36.125 / 3.5 - 6.25 / 12.25), 8}},
      1e-7);
  check_file("integers", field_of<std::int64_t>({2}),
             fuse(Sum{}, Prod{}, Mean{}, Variance{}, Max{}, BitAnd{}, BitOr{}, BitXor{}, Norm2{},
                  fold(std::int64_t{0}, std::plus<>{})),
             {{17, -252, 17. / 3, 434. / 9, 14, 4, -1, -11, std::sqrt(241), 17},
              {25, 455, 25. / 3, 104. / 9, 13, 5, 15, 15, std::sqrt(243), 25}},
             1e-15);
  check_file("pairs", zipped(field_of<double>({}), field_of<double>({})),
             fuse(Covariance{1}, Correlation{}, each(Sum{}, Max{})),
             {{-197. / 24, -197. / 24 / std::sqrt(61. / 12 * 1321 / 48), 5, 8}}, 1e-15);
  check_file("complex", field_of<Kokkos::complex<double>>({}), fuse(Sum{}, ExactSum{}, Variance{}),
             {{5, 6.25, 5, 6.25, (61. / 12 + 1321. / 48) * 2 / 3}}, 1e-15);
}

TEST_CASE("Every truncation and every flipped bit is refused, and changes nothing", "[saved]") {
  require_kokkos();
  for_each_damage(file("accumulator"), [](const Bytes& bytes, const char* cause) {
    REQUIRE_THROWS_WITH(Total::load(bytes), StartsWith("truefold::ExactAccumulator::load: ") &&
                                                ContainsSubstring(cause));
  });
  const auto field = tf::zipped(field_of<double>({}), field_of<double>({}));
  auto running = tf::running(
      field, tf::fuse(tf::Covariance{1}, tf::Correlation{}, tf::each(tf::Sum{}, tf::Max{})));
  running.add(field);
  const Bytes before = running.save();
  for_each_damage(file("pairs"), [&](const Bytes& bytes, const char* cause) {
    REQUIRE_THROWS_WITH(running.load(bytes), ContainsSubstring(cause));
    REQUIRE(running.save() == before);
  });

  Bytes newer = file("accumulator");
  newer[8] = std::byte{2};
  CHECK_THROWS_WITH(Total::load(newer),
                    ContainsSubstring("format version 2, and this release reads version 1"));
  CHECK_THROWS_WITH(Total::load(before),
                    ContainsSubstring("hold another reduction: fuse(Covariance(1)"));
}
