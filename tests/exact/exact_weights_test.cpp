// Weighted exact means, and the outputs that an estimate leaves to the digits, bit for bit against
// MPFR.
#include <harness/exact_places.hpp>

#include <cfenv>

using namespace tests;

namespace {

template <class Tag, class T> void check_hard_means() {
  for_each_hard_shape(11, [](const Problem& shape, std::uint64_t seed) {
    // The weights lead the walk where the values are broadcast.
    Problem of_values = shape;
    if (seed % 7 < 2 && !shape.input.strides.empty()) {
      of_values.input.strides.back() = 0;
    }
    const HardField<Tag, T> x(of_values, seed);
    const HardField<Tag, T> w(shape, seed % 3 == 0 ? seed : seed * 7);
    const Doubles values = x.doubles();
    const Doubles weights = w.doubles();
    CHECK(difference(reduced<Tag>(tf::weighted(x.array(), w.array()), shape.axes, tf::ExactMean{}),
                     naively(shape, [&](const Integers& all) {
                       return rounded_quotient(type_of<T>, picked(values, all),
                                               picked(weights, all));
                     })) == "");
  });
}

} // namespace

TEMPLATE_TEST_CASE("Weighted exact means agree with MPFR", "[exact]", ENGINES, TeamsOnHost) {
  require_mpfr();
  check_hard_means<TestType, float>();
  check_hard_means<TestType, double>();
}

TEMPLATE_TEST_CASE("A few hard outputs among ordinary ones agree with MPFR, in any rounding mode",
                   "[exact][threads]", ENGINES) {
  require_mpfr();
  std::uint64_t seed = 0;
  for (const std::int64_t length : {2, 3, 12, 70, 300}) {
    for (const Problem& shape : along_every_axis(Type::f64, Op::sum, 24000 / length, length)) {
      INFO(to_text(shape) << ", seed " << seed);
      Doubles values(shape.input.size());
      naively(shape, [&](const Integers& members) {
        constexpr std::array hard{Hardness::halfway, Hardness::cancelling, Hardness::not_finite,
                                  Hardness::zeros};
        ++seed;
        const Doubles row =
            hard_row(Type::f64, seed % 23 < 2 ? hard.at(seed / 23 % 4) : Hardness::ordinary,
                     std::ssize(members), seed);
        for (std::size_t i = 0; i < members.size(); ++i) {
          values[members[i]] = row[i];
        }
        return 0;
      });
      const HardField<TestType, double> x(shape.input, values);
      values = x.doubles();
      const auto weight_at = [](std::int64_t i) { return static_cast<double>(i % 5) / 4; };
      const Field<TestType, double> w(row_major(shape.input.extents), weight_at);
      const auto wet = tf::weighted(tf::masked(x.array(), w.array()), w.array());

      std::fesetround(seed % 4 == 0 ? FE_UPWARD : FE_TONEAREST);
      const auto sums = reduced<TestType>(x.array(), shape.axes, tf::ExactSum{});
      const auto means = reduced<TestType>(wet, shape.axes, tf::ExactMean{});
      std::fesetround(FE_TONEAREST);
      CHECK(difference(sums, rounded_sums(Type::f64, shape, values)) == "");
      CHECK(difference(means, naively(shape, [&](Integers all) {
                         std::erase_if(all, [&](std::int64_t i) { return weight_at(i) == 0; });
                         Doubles weights(all.size());
                         std::ranges::transform(all, weights.begin(), weight_at);
                         return rounded_quotient(Type::f64, picked(values, all), weights);
                       })) == "");
    }
  }
}

TEMPLATE_TEST_CASE("Weighted exact means take integers, complex numbers and segments", "[exact]",
                   ENGINES) {
  using Z = Kokkos::complex<float>;
  const Field<TestType, int> counts(std::vector{1, 2, 0, 4});
  const Field<TestType, Z> z(std::vector<Z>{{1e30F, 1}, {-5e29F, 2}, {9, 9}, {7, 4}});
  const auto exec = Place<TestType>::exec();
  const typename Place<TestType>::Strategy strategy;
  const Field<TestType, int> bounds(std::vector{0, 2, 3, 4});
  const Field<TestType, double> out(std::vector{7.0, 7.0, 7.0});
  tf::reduce_segments(exec, tf::weighted(counts.array(), counts.array()), bounds.array(),
                      out.array(), tf::ExactMean{}, strategy);
  CHECK(difference(out.values(), {5.0 / 3, std::nan(""), 4}) == "");
  CHECK(tf::reduce_1d(exec, tf::weighted(z.array(), counts.array()), tf::ExactMean{}, strategy) ==
        Kokkos::complex<double>(4, 3));
}
