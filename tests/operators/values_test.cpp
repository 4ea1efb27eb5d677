// Values that a careless conversion, comparison or shuffle would lose.
#include <harness/places.hpp>

#include <complex>

using namespace tests;

namespace {

std::vector<Problem> short_and_long() {
  std::vector<Problem> shapes = along_every_axis(Type::f32, Op::sum, 1, 5);
  std::ranges::copy(along_every_axis(Type::f32, Op::sum, 35, 131), std::back_inserter(shapes));
  return shapes;
}

/// In two passes.
Number weighted_variance(const Integers& members, const auto& value_of, const auto& weight_of) {
  Number weight = 0;
  Number sum = 0;
  Number squares = 0;
  for (const std::int64_t i : members) {
    weight += weight_of(i);
    sum += weight_of(i) * value_of(i);
  }
  for (const std::int64_t i : members) {
    squares += weight_of(i) * (value_of(i) - sum / weight) * (value_of(i) - sum / weight);
  }
  return squares / weight;
}

/// Which of `Bytes` remainders occur.
template <int Bytes> struct Remainders {
  struct Seen {
    bool flags[Bytes];
    bool operator==(const Seen&) const = default;
  };
  TRUEFOLD_FUNCTION Seen identity() const { return {}; }
  TRUEFOLD_FUNCTION void accumulate(Seen& seen, std::int16_t value) const {
    for (int i = 0; i < Bytes; ++i) {
      seen.flags[i] |= value == i;
    }
  }
  TRUEFOLD_FUNCTION Seen combine(Seen a, const Seen& b) const {
    for (int i = 0; i < Bytes; ++i) {
      a.flags[i] |= b.flags[i];
    }
    return a;
  }
};

template <class Tag, int Bytes> void check_state_of() {
  const Remainders<Bytes> op;
  for (const Problem& shape : short_and_long()) {
    INFO(Bytes << " bytes, " << to_text(shape));
    // Each value is so rare that one lane alone may meet it.
    const Field<Tag, std::int16_t> x(
        shape.input, whole_numbers(Bytes, 0, static_cast<int>(shape.reduced().size())));
    const auto xs = x.values();
    CHECK((reduced<Tag>(x.array(), shape.axes, op) == naively(shape, [&](const Integers& members) {
             auto seen = op.identity();
             for (const std::int64_t i : members) {
               op.accumulate(seen, xs[i]);
             }
             return seen;
           })));
  }
}

} // namespace

TEMPLATE_TEST_CASE("The spread of 64-bit integers loses no digit to their size", "[values]",
                   ENGINES) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const Field<TestType, std::int64_t> five(
      row_major({5}), [](std::int64_t i) { return (std::int64_t{1} << 61) + 2 * i; });
  CHECK(reduced<TestType>(five.array(), {0}, tf::StdDev{}) == std::vector{std::sqrt(8.0)});
  const Field<TestType, std::int64_t> ends(std::vector{most, -most - 1});
  CHECK(reduced<TestType>(ends.array(), {0}, tf::StdDev{}) == std::vector{0x1p63});

  for (const Problem& shape : short_and_long()) {
    INFO(to_text(shape));
    const auto offset = whole_numbers(1, 0, 8);
    const auto weight = whole_numbers(2, 1, 3);
    for (const std::int64_t base : {-most - 1, (std::int64_t{1} << 61) + 12345, most - 8}) {
      const Field<TestType, std::int64_t> x(shape.input,
                                            [&](std::int64_t i) { return base + offset(i); });
      CHECK(misses(reduced<TestType>(x.array(), shape.axes, tf::Variance{}),
                   naively(shape,
                           [&](const Integers& members) {
                             return weighted_variance(members, offset,
                                                      [](std::int64_t /*i*/) { return 1; });
                           }),
                   1e-13) == 0);
    }
    const Field<TestType, std::uint64_t> x(
        shape.input, [&](std::int64_t i) { return ~std::uint64_t{0} - offset(i); });
    const Field<TestType, float> w(shape.input, weight);
    CHECK(misses(reduced<TestType>(tf::weighted(x.array(), w.array()), shape.axes, tf::Variance{}),
                 naively(shape,
                         [&](const Integers& members) {
                           return weighted_variance(members, offset, weight);
                         }),
                 1e-13) == 0);
  }
}

TEMPLATE_TEST_CASE("skip_nan leaves out an element whose weight is NaN", "[values]", ENGINES) {
  TestType::engine(); // A skip must not be thrown inside a CHECK.
  const auto op =
      tf::skip_nan(tf::fuse(tf::Count{}, tf::Sum{}, tf::ExactSum{}, tf::Mean{}, tf::Variance{}));
  const auto results = [&](const std::vector<double>& values, const std::vector<double>& weights) {
    const Field<TestType, double> x(values);
    const Field<TestType, double> w(weights);
    return std::apply(
        [](const auto&... parts) { return std::vector<double>{static_cast<double>(parts[0])...}; },
        reduced<TestType>(tf::weighted(x.array(), w.array()), {0}, op));
  };
  CHECK(results({7, 2, 4}, {NAN, 1, 3}) == std::vector<double>{2, 14, 14, 3.5, 0.75});
  CHECK(results({1e200, NAN, -1e200}, {1, 5, 1}) == std::vector<double>{2, 0, 0, 0, INFINITY});
}

TEMPLATE_TEST_CASE("Complex means, products and LogSumExp keep their range and their small terms",
                   "[values]", ENGINES) {
  TestType::engine(); // A skip must not be thrown inside a CHECK.
  using Z = Kokkos::complex<float>;
  const auto op = tf::fuse(tf::Mean{}, tf::Prod{}, tf::LogSumExp{});
  for (const Integers& extents : {Integers{1000}, {1000, 40}, {40, 1000}}) {
    const int axis = extents[0] == 1000 ? 0 : 1;
    const std::int64_t step = row_major(extents).strides[axis];
    const auto results = [&](const auto& value_at) {
      const Field<TestType, Z> z(row_major(extents),
                                 [&](std::int64_t i) { return value_at(i / step % 1000); });
      return reduced<TestType>(z.array(), {axis}, op);
    };
    CHECK(std::get<0>(results([](std::int64_t /*i*/) { return Z(0x1p127F, -0x1p126F); })).back() ==
          Z(0x1p127F, -0x1p126F));
    CHECK(std::get<1>(results([](std::int64_t i) {
            return Z(0, i % 2 == 0 ? 0x1p100F : 0x1p-100F);
          })).back() == Z(1, 0));
    const Z small =
        std::get<2>(results([](std::int64_t i) { return Z(i == 500 ? 0 : -50, 1); })).back();
    CHECK(std::abs(small.real() / (999 * std::exp(-50.0)) - 1) < 1e-5);
    CHECK(std::abs(small.imag() - 1) < 1e-6);
  }
}

TEMPLATE_TEST_CASE("The first of its equal keys names a run", "[values][ragged]", ENGINES) {
  for (const std::int64_t run : {2, 3, 700, 50001}) {
    constexpr std::int64_t length = 150003;
    // Runs of zeros take turns with runs of ones. Only a run's first zero is negative.
    const Field<TestType, float> keys(row_major({length}), [&](std::int64_t i) {
      return i / run % 2 == 1 ? 1.0F : (i % run == 0 ? -0.0F : 0.0F);
    });
    const std::int64_t runs = (length + run - 1) / run;
    const Field<TestType, float> unique(std::vector<float>(runs + 1, 7));
    const Field<TestType, float> out(std::vector<float>(runs + 1));
    REQUIRE(tf::reduce_by_key(Place<TestType>::exec(), keys.array(), keys.array(), unique.array(),
                              out.array(), tf::Sum{},
                              typename Place<TestType>::Strategy{}) == runs);
    const std::vector<float> names = unique.values();
    std::int64_t wrong = 0;
    for (std::int64_t number = 0; number < runs; ++number) {
      wrong += names[number] == static_cast<float>(number % 2) &&
                       std::signbit(names[number]) == (number % 2 == 0)
                   ? 0
                   : 1;
    }
    CHECK(wrong == 0);
    CHECK(names.back() == 7);
  }
}

TEMPLATE_TEST_CASE("A state of any size passes whole between threads", "[values][custom]",
                   ENGINES) {
  check_state_of<TestType, 3>();
  check_state_of<TestType, 6>();
  check_state_of<TestType, 9>();
}

TEST_CASE("A fold's state may be a bool", "[values][custom]") {
  require_kokkos();
  const Field<Host, bool> flags(row_major({2, 300000}), [](std::int64_t i) { return i == 299999; });
  CHECK(reduced<Host>(flags.array(), {1}, tf::fold(false, std::logical_or<>{})) ==
        std::vector{true, false});
}

TEMPLATE_TEST_CASE("The CPU's exponential is within two units of the last place", "[rules]", float,
                   double) {
  using Limits = std::numeric_limits<TestType>;
  const Number lowest = std::log(Number{Limits::denorm_min()}) - 5;
  constexpr int steps = 100003;
  Number worst = 0;
  for (int step = 0; step <= steps; ++step) {
    const auto x = static_cast<TestType>(lowest * step / steps);
    const Number expected = std::exp(Number{x});
    const Number unit = std::max<Number>(
        std::ldexp(Number{Limits::epsilon()}, std::ilogb(expected)), Limits::denorm_min());
    worst = std::max(worst, std::abs(tf::detail::exp_of_negative(x) - expected) / unit);
  }
  CHECK(worst <= 2);
  CHECK(tf::detail::exp_of_negative(-Limits::infinity()) == 0);
}
