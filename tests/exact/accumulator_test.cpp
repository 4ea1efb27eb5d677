// ExactAccumulator, bit for bit against MPFR.
#include <harness/exact_places.hpp>

#include <limits>

using namespace tests;

TEMPLATE_TEST_CASE("An accumulator takes arrays, products and single values, and rounds once",
                   "[exact]", Host, Gpu) {
  require_mpfr();
  for (std::uint64_t seed = 0; seed < std::uint64_t{4} * hardness_count; ++seed) {
    INFO(seed);
    const auto length = static_cast<std::int64_t>(1 + seed * seed * 7);
    Doubles x = hard_row(Type::f64, 3 * length, seed);
    Doubles y(x.size(), 1);
    const Doubles floats = hard_row(Type::f32, length, seed);
    const Doubles factors = hard_row(Type::f64, Hardness::ordinary, length, seed);
    const Layout vector = row_major({length});
    const auto exec = [] { return Place<TestType>::exec(); };

    tf::ExactAccumulator<double> total;
    tf::ExactAccumulator<double> other;
    const HardField<TestType, double> first(vector, x);
    total.add(exec(), first.array());
    for (std::int64_t i = length; i < 3 * length; ++i) {
      (i % 2 == 0 ? total : other).add(x[i]);
    }
    total.merge(other);
    CHECK(difference(Doubles{total.sum(), total.mean()},
                     {rounded_sum(Type::f64, x), rounded_mean(Type::f64, x)}) == "");

    // Reading has changed nothing. The products then cancel, if neither way rounds them.
    total.add(exec(), HardField<TestType, float>(vector, floats).array());
    total.add(exec(),
              tf::products(first.array(), HardField<TestType, double>(vector, factors).array()));
    for (std::int64_t i = 0; i < length; ++i) {
      total.add_product(x[i], -factors[i]);
      x.insert(x.end(), {floats[i], double{x[i]}, double{x[i]}});
      y.insert(y.end(), {1, factors[i], -factors[i]});
    }
    CHECK(total.count() == 6 * length);
    CHECK(difference(Doubles{total.sum(), total.mean()},
                     {rounded_sum(Type::f64, x, y), rounded_sum(Type::f64, x, y, 6 * length)}) ==
          "");
  }
}

TEST_CASE("An accumulator rounds no number on its way in", "[exact]") {
  tf::ExactAccumulator<float> real;
  CHECK(difference(Doubles{real.sum(), real.mean()},
                   {0.0, std::numeric_limits<double>::quiet_NaN()}) == "");
  real.add(std::numeric_limits<std::int64_t>::max());
  real.add(-0x1p63);
  real.add(1e300);
  real.add_product(tf::half(0.5F), -1e300);
  real.add_product(-1e300, 0.5F);
  CHECK(real.sum() == -1);
  CHECK(real.mean() == -0.2F);

  using Complex = Kokkos::complex<double>;
  tf::ExactAccumulator<Complex> complex;
  complex.add(Complex(1e100, -0.0));
  CHECK(std::signbit(complex.sum().imag()));
  complex.add(-1e100);
  CHECK(!std::signbit(complex.sum().imag()));
  complex.add_product(Complex(1, 2), Complex(3, 4));
  complex.add(1);
  CHECK(complex.sum() == Complex(-4, 10));
  CHECK(complex.mean() == Complex(-1, 2.5));
}

TEST_CASE("An accumulator that doubles itself carries on to 2^62 elements", "[exact]") {
  require_mpfr();
  const Doubles values{0x1.fffffffffffffp-3, -0x1.fffffffffffffp-700, 0x1p-1074};
  tf::ExactAccumulator<double> total;
  for (const double value : values) {
    total.add(value);
  }
  for (int doublings = 1; doublings <= 61; ++doublings) {
    total.merge(total);
    CHECK(difference(Doubles{total.sum(), total.mean()},
                     {rounded_sum(Type::f64, values, Doubles(3, std::ldexp(1.0, doublings))),
                      rounded_mean(Type::f64, values)}) == "");
  }
}

TEST_CASE("The states of a million ranks add up as plain integers without overflow", "[exact]") {
  require_mpfr();
  using Sums = tf::detail::Superaccumulators<tf::detail::TermFormat<double, 1>, 1>;
  constexpr std::int64_t ranks = 1 << 20;
  for (const double sign : {1, -1}) {
    // Each digit of the sum is as far from zero as a carried one can be, and all have one sign.
    const double digit = sign > 0 ? 0x1p31 - 1 : -0x1p31;
    Doubles values;
    Sums own{};
    for (int place = 1; place < 64; ++place) {
      values.push_back(std::ldexp(digit, 32 * place - 1075));
      own.parts[0].add_marks(own.parts[0].add_digits({{values.back()}}));
    }
    own = own.summable();
    const auto& cells = own.parts[0].cells;
    REQUIRE(std::count(cells, cells + 64, static_cast<std::int64_t>(digit)) == 63);

    Sums total{};
    bool overflowed = false;
    for (std::int64_t rank = 0; rank < ranks; ++rank) {
      for (std::size_t i = 0; i < std::size(cells); ++i) {
        std::int64_t& cell = total.parts[0].cells[i];
        overflowed |= __builtin_add_overflow(cell, cells[i], &cell);
      }
    }
    CHECK(!overflowed);
    // Taking away the greatest value each time brings every digit into the result.
    for (; !values.empty(); values.pop_back()) {
      CHECK(difference(Doubles{total.rounded<double, false>()},
                       {rounded_sum(Type::f64, values, Doubles(values.size(), ranks))}) == "");
      total.parts[0].add_digits({{-values.back() * ranks}});
    }
  }
}
