// The exact operators on each kind of element, bit for bit against MPFR.
#include <harness/exact_places.hpp>

using namespace tests;

namespace {

template <class Tag, class T> void check_sum_and_mean() {
  const Type result = result_type(Op::sum, type_of<T>);
  for_each_hard_shape(1, [&](const Problem& shape, std::uint64_t seed) {
    const HardField<Tag, T> x(shape, seed);
    const auto [sums, means] =
        reduced<Tag>(x.array(), shape.axes, tf::fuse(tf::ExactSum{}, tf::ExactMean{}));
    CHECK(difference(sums, rounded_sums(result, shape, x.doubles())) == "");
    CHECK(difference(means, rounded_means(result, shape, x.doubles())) == "");
  });
}

template <class Tag, class T> void check_dot() {
  for_each_hard_shape(2, [&](const Problem& shape, std::uint64_t seed) {
    const HardField<Tag, T> x(shape, seed);
    // A factor that is the same along a row keeps the row's cancellation, in the products' low
    // bits.
    const Doubles constant(shape.input.size(),
                           hard_row(type_of<T>, Hardness::whole_range, 1, seed).front());
    const HardField<Tag, T> y(column_major(shape.input.extents),
                              seed / 1000 % 3 == 0 ? constant
                                                   : hard_values(type_of<T>, shape, seed / 1000));
    CHECK(difference(reduced<Tag>(tf::products(x.array(), y.array()), shape.axes, tf::ExactSum{}),
                     rounded_sums(type_of<T>, shape, x.doubles(), y.doubles())) == "");
  });
}

template <class T>
Doubles parts_of(const std::vector<Kokkos::complex<T>>& numbers, bool imaginary) {
  Doubles parts;
  for (const Kokkos::complex<T>& number : numbers) {
    parts.push_back(imaginary ? number.imag() : number.real());
  }
  return parts;
}

template <class Tag, class T>
Field<Tag, Kokkos::complex<T>> hard_complex(const Problem& shape, std::uint64_t seed) {
  const Doubles real = hard_values(type_of<T>, shape, seed);
  const Doubles imaginary = hard_values(type_of<T>, shape, seed + 3);
  return {shape.input, [&](std::int64_t i) {
            return Kokkos::complex<T>(static_cast<T>(real[i]), static_cast<T>(imaginary[i]));
          }};
}

} // namespace

TEMPLATE_TEST_CASE("Exact sums and means of floats and doubles agree with MPFR", "[exact]",
                   ENGINES) {
  require_mpfr();
  check_sum_and_mean<TestType, float>();
  check_sum_and_mean<TestType, double>();
}

TEMPLATE_TEST_CASE("Exact sums of half and bfloat16 agree with MPFR", "[exact]", ENGINES) {
  require_mpfr();
  for_each_hard_shape(6, [](const Problem& shape, std::uint64_t seed) {
    const HardField<TestType, tf::half> halves(shape, seed);
    CHECK(difference(reduced<TestType>(halves.array(), shape.axes, tf::ExactSum{}),
                     rounded_sums(Type::f32, shape, halves.doubles())) == "");
    const HardField<TestType, tf::bfloat16> brains(shape, seed);
    CHECK(difference(reduced<TestType>(brains.array(), shape.axes, tf::ExactSum{}),
                     rounded_sums(Type::f32, shape, brains.doubles())) == "");
  });
}

TEMPLATE_TEST_CASE("An exact dot product agrees with MPFR: no product is rounded", "[exact]",
                   ENGINES) {
  require_mpfr();
  check_dot<TestType, float>();
  check_dot<TestType, double>();

  const auto dot = [](const Doubles& x, const Doubles& y) {
    const Field<TestType, double> left(x);
    const Field<TestType, double> right(y);
    return reduced<TestType>(tf::products(left.array(), right.array()), {0}, tf::ExactSum{})
        .front();
  };
  CHECK(dot({1 + 0x1p-52, -1}, {1 - 0x1p-52, 1}) == -0x1p-104);
  CHECK(dot({0x1p1000, 0x1p1000, 3}, {0x1p1000, -0x1p1000, 1}) == 3);
  CHECK(dot({0x1p-1000, 0x1p-1074}, {0x1p-75, 0x1p-1074}) == 0x1p-1074);
}

TEMPLATE_TEST_CASE("Exact complex sums and dot products agree with MPFR in both parts", "[exact]",
                   ENGINES) {
  require_mpfr();
  for_each_hard_shape(3, [](const Problem& shape, std::uint64_t seed) {
    const auto z = hard_complex<TestType, double>(shape, seed);
    const auto sums = reduced<TestType>(z.array(), shape.axes, tf::ExactSum{});
    const auto x = hard_complex<TestType, float>(shape, seed);
    const auto y = hard_complex<TestType, float>(shape, seed / 1000);
    const auto dots =
        reduced<TestType>(tf::products(x.array(), y.array()), shape.axes, tf::ExactSum{});
    const auto xs = x.values();
    const auto ys = y.values();
    for (const bool imaginary : {false, true}) {
      CHECK(difference(parts_of(sums, imaginary),
                       rounded_sums(Type::f64, shape, parts_of(z.values(), imaginary))) == "");
      CHECK(difference(parts_of(dots, imaginary), naively(shape, [&](const Integers& members) {
                         Doubles left;
                         Doubles right;
                         for (const std::int64_t i : members) {
                           left.insert(left.end(),
                                       {xs[i].real(), imaginary ? xs[i].imag() : -xs[i].imag()});
                           right.insert(right.end(), {imaginary ? ys[i].imag() : ys[i].real(),
                                                      imaginary ? ys[i].real() : ys[i].imag()});
                         }
                         return rounded_sum(Type::f32, left, right);
                       })) == "");
    }
  });
}

TEMPLATE_TEST_CASE("Integers have a wrapping exact sum, and a mean that is rounded once", "[exact]",
                   ENGINES) {
  require_mpfr();
  for_each_hard_shape(4, [](const Problem& shape, std::uint64_t seed) {
    const Field<TestType, std::int64_t> x(shape.input,
                                          [&](std::int64_t i) { return random_word(seed, i); });
    const Integers values = x.values();
    const auto [sums, means] =
        reduced<TestType>(x.array(), shape.axes, tf::fuse(tf::ExactSum{}, tf::ExactMean{}));
    CHECK(sums == naively(shape, [&](const Integers& members) {
            std::uint64_t sum = 0;
            for (const std::int64_t i : members) {
              sum += values[i];
            }
            return static_cast<std::int64_t>(sum);
          }));
    CHECK(difference(means, naively(shape, [&](const Integers& members) {
                       Doubles pieces;
                       for (const std::int64_t i : members) {
                         pieces.insert(pieces.end(),
                                       {static_cast<double>(values[i] % 4096),
                                        static_cast<double>(values[i] - values[i] % 4096)});
                       }
                       return rounded_sum(Type::f64, pieces, {}, std::ssize(members));
                     })) == "");
  });
}
