// Complex elements, against std::complex<long double>.
#include <harness/places.hpp>

#include <complex>
#include <numeric>

using namespace tests;

namespace {

using Precise = std::complex<Number>;

/// The real parts, then the imaginary ones.
template <class Z> std::vector<Number> parts_of(const std::vector<Z>& numbers) {
  std::vector<Number> parts(2 * numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    parts[i] = numbers[i].real();
    parts[numbers.size() + i] = numbers[i].imag();
  }
  return parts;
}

template <class Part> auto random_numbers(std::uint64_t seed) {
  return [seed](std::int64_t i) {
    return Kokkos::complex<Part>(static_cast<Part>(whole_numbers(seed, -9, 9)(i)),
                                 static_cast<Part>(whole_numbers(seed + 1, -8, 8)(i)) / 8);
  };
}

/// For each output, the sum of `term(z)`.
template <class Z, class Term>
auto sums_of(const Problem& shape, const std::vector<Z>& zs, const Term& term) {
  return naively(shape, [&](const Integers& members) {
    decltype(term(Precise{})) sum = 0;
    for (const std::int64_t i : members) {
      sum += term(Precise(zs[i].real(), zs[i].imag()));
    }
    return sum;
  });
}

} // namespace

TEMPLATE_TEST_CASE("Sums, means, variances and norms take complex elements", "[complex]", ENGINES) {
  for (const Problem& shape : varied_shapes(8)) {
    INFO(to_text(shape));
    const Field<TestType, Kokkos::complex<double>> z(shape.input, random_numbers<double>(1));
    const auto zs = z.values();
    const auto [sums, means, variances, norms] = reduced<TestType>(
        z.array(), shape.axes, tf::fuse(tf::Sum{}, tf::Mean{}, tf::Variance{}, tf::Norm2{}));
    STATIC_CHECK(std::is_same_v<decltype(variances), const std::vector<double>>);

    const auto count = static_cast<Number>(shape.reduced().size());
    auto expected = sums_of(shape, zs, [](Precise value) { return value; });
    auto squares = sums_of(shape, zs, [](Precise value) { return std::norm(value); });
    CHECK(parts_of(sums) == parts_of(expected));
    std::vector<Number> spreads(squares.size());
    for (std::size_t i = 0; i < squares.size(); ++i) {
      expected[i] /= count;
      spreads[i] = squares[i] / count - std::norm(expected[i]);
      squares[i] = std::sqrt(squares[i]);
    }
    CHECK(misses(parts_of(means), parts_of(expected), 1e-15) == 0);
    CHECK(misses(variances, spreads, 1e-12) == 0);
    CHECK(misses(norms, squares, 1e-13) == 0);
  }
}

TEMPLATE_TEST_CASE("The other operators that have a meaning take complex elements too", "[complex]",
                   ENGINES) {
  for (const Problem& shape : along_every_axis(Type::f32, Op::sum, 5, 9)) {
    INFO(to_text(shape));
    const Field<TestType, Kokkos::complex<float>> z(shape.input, random_numbers<float>(3));
    const auto zs = z.values();
    const auto [products, logarithms, sizes, peaks, nonzero] =
        reduced<TestType>(z.array(), shape.axes,
                          tf::fuse(tf::widened<double>(tf::Prod{}), tf::LogSumExp{}, tf::Norm1{},
                                   tf::NormInf{}, tf::CountNonzero{}));

    std::vector<Number> greatest;
    const auto right_products = naively(shape, [&](const Integers& members) {
      Precise product = 1;
      greatest.push_back(0);
      for (const std::int64_t i : members) {
        product *= Precise(zs[i].real(), zs[i].imag());
        greatest.back() = std::max(greatest.back(), std::abs(Precise(zs[i].real(), zs[i].imag())));
      }
      return product;
    });
    auto exponentials = sums_of(shape, zs, [](Precise value) { return std::exp(value); });
    std::ranges::transform(exponentials, exponentials.begin(),
                           [](Precise sum) { return std::log(sum); });
    CHECK(misses(parts_of(products), parts_of(right_products), 1e-11) == 0);
    CHECK(misses(parts_of(logarithms), parts_of(exponentials), 1e-6) == 0);
    CHECK(misses(sizes, sums_of(shape, zs, [](Precise value) { return std::abs(value); }), 1e-6) ==
          0);
    CHECK(misses(peaks, greatest, 1e-7) == 0);
    CHECK(nonzero ==
          sums_of(shape, zs, [](Precise value) { return std::int64_t{value != Precise{}}; }));
  }
}
