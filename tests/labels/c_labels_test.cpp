// Reductions by label and by bin, from C.
#include <harness/c_arrays.hpp>
#include <harness/mpfr_reference.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <complex>

using namespace tests;
using Catch::Matchers::ContainsSubstring;

TEMPLATE_TEST_CASE("From C, every operator by label equals that under each label's mask",
                   "[labels][c]", Host, Gpu) {
  CArrays arrays{TestType::engine().memory};
  require_kokkos();
  constexpr std::int64_t length = 5000;
  constexpr std::int64_t groups = 3;
  Doubles reals(2 * length);
  std::vector<std::int32_t> labels(length);
  for (std::int64_t i = 0; i < length; ++i) {
    reals[i] = random_word(1, i) % 2 == 0 ? 1 : -1;
    reals[length + i] = i < 50 ? static_cast<double>(random_word(2, i) % 9) : 1;
    labels[i] = static_cast<std::int32_t>(random_word(3, i) % 5) - 1;
  }
  const truefold_array narrow = arrays(labels, TRUEFOLD_INT32, {length});
  const truefold_array wide =
      arrays(Integers(labels.begin(), labels.end()), TRUEFOLD_INT64, {length});
  const truefold_array x = arrays(reals, TRUEFOLD_DOUBLE, {2, length});
  const truefold_array whole =
      arrays(Integers(reals.begin(), reals.end()), TRUEFOLD_INT64, {2, length});
  const int axis = 1;
  for (int number = TRUEFOLD_SUM; number <= TRUEFOLD_BIT_XOR; ++number) {
    INFO("operator " << number);
    const auto op = static_cast<truefold_operator>(number);
    const bool is_truth = op == TRUEFOLD_ANY || op == TRUEFOLD_ALL;
    const bool is_integer = op == TRUEFOLD_ARGMIN || op == TRUEFOLD_ARGMAX || op >= TRUEFOLD_COUNT;
    const truefold_type type =
        is_truth ? TRUEFOLD_BOOL : (is_integer ? TRUEFOLD_INT64 : TRUEFOLD_DOUBLE);
    const Type read_as = is_truth ? Type::u8 : (is_integer ? Type::i64 : Type::f64);
    const truefold_array input = op >= TRUEFOLD_BIT_AND ? whole : x;
    Doubles found(2 * groups);
    REQUIRE(truefold_reduce_by_label(op, input, number % 2 == 0 ? narrow : wide,
                                     on_host(found, type, {2, groups}), 1, &axis,
                                     nullptr) == TRUEFOLD_SUCCESS);
    for (int group = 0; group < groups; ++group) {
      std::vector<std::uint8_t> flags(length);
      std::ranges::transform(labels, flags.begin(), [&](int label) { return label == group; });
      const truefold_array mask = arrays(flags, TRUEFOLD_BOOL, {length});
      const truefold_options options{&mask};
      Doubles expected(2);
      REQUIRE(truefold_reduce_axis(op, input, on_host(expected, type, {2}), 1, &axis, &options) ==
              TRUEFOLD_SUCCESS);
      for (int row = 0; row < 2; ++row) {
        const Number wanted = read(read_as, expected.data(), row);
        CHECK(std::abs(read(read_as, found.data(), row * groups + group) - wanted) <=
              1e-12 * std::abs(wanted));
      }
    }
  }
}

TEMPLATE_TEST_CASE("From C, bins in two dimensions take weights, masks and complex numbers",
                   "[labels][c]", Host, Gpu) {
  CArrays arrays{TestType::engine().memory};
  require_kokkos();
  const Doubles edges{0, 1, 10};
  const std::array<truefold_bins, 2> bins{
      {{arrays(std::vector<float>{0, 0.5, 0.25, 1, 2}, TRUEFOLD_FLOAT, {5}), 0, 1},
       {arrays(Integers{0, 1, 0, 10, 0}, TRUEFOLD_INT64, {5}), 0, 0, edges.data(), 3}}};
  const truefold_array x = arrays(std::vector<float>{1, 2, 4, 8, 16}, TRUEFOLD_FLOAT, {5});
  Integers counts(4);
  CHECK(truefold_reduce_by_bin(TRUEFOLD_COUNT, x, 2, bins.data(),
                               on_host(counts, TRUEFOLD_INT64, {2, 2}), 0, nullptr,
                               nullptr) == TRUEFOLD_SUCCESS);
  CHECK(counts == Integers{2, 0, 0, 2});

  const truefold_array weights = arrays(Doubles{3, 1, 1, 1, 1}, TRUEFOLD_DOUBLE, {5});
  const float fill = 8;
  truefold_options options{};
  options.weights = &weights;
  options.fill_value = &fill;
  Doubles means(2);
  CHECK(truefold_reduce_by_bin(TRUEFOLD_EXACT_MEAN, x, 1, bins.data(),
                               on_host(means, TRUEFOLD_DOUBLE, {2}), 0, nullptr,
                               &options) == TRUEFOLD_SUCCESS);
  CHECK(means == Doubles{1.75, 2});

  using Complexes = std::vector<std::complex<double>>;
  const truefold_array z =
      arrays(Complexes{{3, 0}, {1, 2}, {0, 4}, {2, 4}, {9, 9}}, TRUEFOLD_COMPLEX_DOUBLE, {5});
  Complexes sums(2);
  CHECK(truefold_reduce_by_bin(TRUEFOLD_SUM, z, 1, bins.data(),
                               on_host(sums, TRUEFOLD_COMPLEX_DOUBLE, {2}), 0, nullptr,
                               nullptr) == TRUEFOLD_SUCCESS);
  CHECK(sums == Complexes{{3, 4}, {3, 6}});
  CHECK(truefold_reduce_by_bin(TRUEFOLD_NORM2, z, 1, bins.data(),
                               on_host(means, TRUEFOLD_DOUBLE, {1, 2}), 0, nullptr,
                               nullptr) == TRUEFOLD_SUCCESS);
  CHECK(means == Doubles{5, 5});
}

TEST_CASE("From C, bad labels and bins are refused with the cause", "[labels][c]") {
  require_kokkos();
  CArrays arrays{Memory::host};
  const truefold_array x = arrays(Doubles{1, 2, 3}, TRUEFOLD_DOUBLE, {3});
  const truefold_array labels = arrays(Integers{0, 0, 0}, TRUEFOLD_INT64, {3});
  Doubles results(2, 77);
  const truefold_array out = on_host(results, TRUEFOLD_DOUBLE, {2});
  const auto refused = [](truefold_status status) {
    return status == TRUEFOLD_INVALID_ARGUMENT ? std::string(truefold_error_message()) : "";
  };
  const auto by_bin = [&](const truefold_bins& bins, int rank = 1) {
    return refused(truefold_reduce_by_bin(TRUEFOLD_SUM, x, rank, &bins, out, 0, nullptr, nullptr));
  };
  CHECK_THAT(refused(truefold_reduce_by_label(TRUEFOLD_SUM, x, x, out, 0, nullptr, nullptr)),
             ContainsSubstring("labels are int32 or int64, not double"));
  CHECK_THAT(
      refused(truefold_reduce_by_label(TRUEFOLD_SUM, x, labels,
                                       on_host(results, TRUEFOLD_DOUBLE, {}), 0, nullptr, nullptr)),
      ContainsSubstring("lacks an axis for the groups"));
  const Doubles edges{0, 1, 2, 1};
  CHECK_THAT(by_bin({x, 1, 0}), ContainsSubstring("the edges must rise"));
  CHECK_THAT(by_bin({x, 0, 0, edges.data(), 4}), ContainsSubstring("edge 2 is 2 and edge 3 is 1"));
  CHECK_THAT(by_bin({x, 0, 0, edges.data(), 2}),
             ContainsSubstring("room for 2 bins, but 2 edges make 1"));
  CHECK_THAT(by_bin({x, 0, 1}, 4), ContainsSubstring("their rank is 4"));
  CHECK(results == Doubles(2, 77));
}
