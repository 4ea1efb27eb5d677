// Operators that the user defines.
#include <harness/places.hpp>

using namespace tests;

namespace {

/// Its products wrap, so they are exact, and a change of order changes them.
struct Matrix {
  std::uint32_t a, b, c, d;
  bool operator==(const Matrix&) const = default;
};

struct MatrixProduct {
  static constexpr bool commutative = false;
  TRUEFOLD_FUNCTION Matrix identity() const { return {1, 0, 0, 1}; }
  TRUEFOLD_FUNCTION void accumulate(Matrix& product, const Matrix& next) const {
    product = combine(product, next);
  }
  TRUEFOLD_FUNCTION Matrix combine(const Matrix& x, const Matrix& y) const {
    return {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c,
            x.c * y.b + x.d * y.d};
  }
};

/// Its determinant is -1, so no product becomes zero.
Matrix matrix_at(std::int64_t position) {
  return {static_cast<std::uint32_t>(random_word(1, position)), 1, 1, 0};
}

Matrix product_of(const std::vector<Matrix>& matrices, const Integers& members) {
  Matrix product = MatrixProduct{}.identity();
  for (const std::int64_t i : members) {
    MatrixProduct{}.accumulate(product, matrices[i]);
  }
  return product;
}

/// A state of 256 bytes, a parameter, positions, and a result of another type.
struct Checksum {
  struct Bins {
    std::uint32_t sums[64];
  };
  std::uint32_t salt;

  TRUEFOLD_FUNCTION Bins identity() const { return {}; }
  TRUEFOLD_FUNCTION void accumulate(Bins& bins, std::uint8_t value, std::int64_t position) const {
    bins.sums[value % 64] += static_cast<std::uint32_t>(position) + salt;
  }
  TRUEFOLD_FUNCTION Bins combine(Bins x, const Bins& y) const {
    for (int bin = 0; bin < 64; ++bin) {
      x.sums[bin] += y.sums[bin];
    }
    return x;
  }
  TRUEFOLD_FUNCTION std::uint64_t finalize(const Bins& bins) const {
    std::uint64_t hash = 0;
    for (const std::uint32_t sum : bins.sums) {
      hash = hash * 1000003 + sum;
    }
    return hash;
  }
};

/// A small state, and a result of 8 KiB.
struct Multiples {
  using Table = std::array<double, 1024>;

  double identity() const { return 0; }
  void accumulate(double& sum, float value) const { sum += value; }
  double combine(double a, double b) const { return a + b; }
  Table finalize(double sum) const {
    Table table{};
    for (std::size_t factor = 0; factor < table.size(); ++factor) {
      table[factor] = sum * static_cast<double>(factor);
    }
    return table;
  }
};

struct Squared {
  TRUEFOLD_FUNCTION std::uint8_t operator()(std::int64_t index) const {
    return index * index % 251;
  }
};

struct LastNonzero {
  TRUEFOLD_FUNCTION int operator()(int earlier, int later) const {
    return later != 0 ? later : earlier;
  }
};

} // namespace

TEMPLATE_TEST_CASE("Matrices are multiplied in row-major order, whatever the layout", "[custom]",
                   ENGINES, TeamsOnHost) {
  std::vector<Problem> shapes = varied_shapes(5);
  std::ranges::copy(along_every_axis(Type::f32, Op::sum, 200, 301), std::back_inserter(shapes));
  for (const Problem& shape : shapes) {
    INFO(to_text(shape));
    const Field<TestType, Matrix> x(shape.input, matrix_at);
    const auto xs = x.values();
    CHECK((reduced<TestType>(x.array(), shape.axes, MatrixProduct{}) ==
           naively(shape, [&](const Integers& members) { return product_of(xs, members); })));
  }
}

TEMPLATE_TEST_CASE("Matrices are multiplied in order within segments and runs of keys", "[custom]",
                   ENGINES, TeamsOnHost) {
  constexpr std::int64_t length = 300007;
  const Field<TestType, Matrix> x(row_major({length}), matrix_at);
  const auto xs = x.values();
  for (const Lengths lengths : {Lengths::power_law, Lengths::one_giant}) {
    Integers starts = segment_offsets(lengths, length, 100, 1);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    std::vector<Matrix> expected(starts.size() - 1, MatrixProduct{}.identity());
    std::vector<std::int64_t> keys(length);
    for (std::int64_t index = 0, segment = 0; index < length; ++index) {
      segment += index == starts[segment + 1] ? 1 : 0;
      keys[index] = segment % 2;
      MatrixProduct{}.accumulate(expected[segment], xs[index]);
    }
    const typename Place<TestType>::Strategy strategy;
    const Field<TestType, std::int64_t> offsets(starts);
    CHECK(
        (fetched<TestType>(tf::reduce_segments(Place<TestType>::exec(), x.array(), offsets.array(),
                                               MatrixProduct{}, strategy)) == expected));

    const Field<TestType, std::int64_t> unique(Integers(expected.size()));
    const Field<TestType, Matrix> out(std::vector<Matrix>(expected.size()));
    tf::reduce_by_key(Place<TestType>::exec(), Field<TestType, std::int64_t>(keys).array(),
                      x.array(), unique.array(), out.array(), MatrixProduct{}, strategy);
    CHECK((out.values() == expected));
  }
}

TEMPLATE_TEST_CASE("A user's operator may have a state of 256 bytes, and see positions", "[custom]",
                   ENGINES) {
  constexpr Checksum checksum{77};
  for (const Problem& shape : varied_shapes(6)) {
    INFO(to_text(shape));
    const Field<TestType, std::uint8_t> x(shape.input, whole_numbers(2, 0, 255));
    const auto xs = x.values();
    const auto expected = naively(shape, [&](const Integers& members) {
      auto bins = checksum.identity();
      for (std::int64_t place = 0; place < std::ssize(members); ++place) {
        checksum.accumulate(bins, xs[members[place]], place);
      }
      return checksum.finalize(bins);
    });
    CHECK(reduced<TestType>(x.array(), shape.axes, checksum) == expected);
  }
}

TEST_CASE("Results of 8 KiB do not overflow a CPU thread's stack", "[custom]") {
  for (const Integers& extents : {Integers{200, 4}, {4, 2000}, {2000, 3, 2}}) {
    const Problem shape =
        make_problem(Type::f32, Op::sum, row_major(extents), {std::ssize(extents) - 2});
    INFO(to_text(shape));
    const Field<Host, float> x(shape.input, whole_numbers(4, -9, 9));
    const auto xs = x.values();
    const auto expected = naively(shape, [&](const Integers& members) {
      double sum = 0;
      for (const std::int64_t i : members) {
        sum += xs[i];
      }
      return Multiples{}.finalize(sum);
    });
    CHECK((reduced<Host>(x.array(), shape.axes, Multiples{}) == expected));
  }
}

TEMPLATE_TEST_CASE("Segments take a state of 256 bytes, and a generated input", "[custom]",
                   ENGINES) {
  constexpr Checksum checksum{5};
  constexpr std::int64_t length = 100003;
  const Integers starts = segment_offsets(Lengths::power_law, length, 30, 2);
  std::vector<std::uint64_t> expected(starts.size() - 1);
  for (std::size_t segment = 0; segment < expected.size(); ++segment) {
    auto bins = checksum.identity();
    for (std::int64_t index = starts[segment]; index < starts[segment + 1]; ++index) {
      checksum.accumulate(bins, Squared{}(index), index - starts[segment]);
    }
    expected[segment] = checksum.finalize(bins);
  }
  const Field<TestType, std::int64_t> offsets(starts);
  const Field<TestType, std::uint64_t> out(std::vector<std::uint64_t>(expected.size()));
  tf::reduce_segments(Place<TestType>::exec(), tf::generated(Squared{}, length), offsets.array(),
                      out.array(), checksum, typename Place<TestType>::Strategy{});
  CHECK((out.values() == expected));
}

TEMPLATE_TEST_CASE("An operator that is not commutative keeps its order under a mask", "[custom]",
                   ENGINES) {
  for (const Problem& shape : varied_shapes(8)) {
    INFO(to_text(shape));
    const Field<TestType, Matrix> x(shape.input, matrix_at);
    const Field<TestType, bool> mask(column_major(shape.input.extents), whole_numbers(5, 0, 2));
    const auto matrices = x.values();
    const auto stays = mask.values();
    CHECK((reduced<TestType>(tf::masked(x.array(), mask.array()), shape.axes, MatrixProduct{}) ==
           naively(shape, [&](Integers members) {
             std::erase_if(members, [&](std::int64_t i) { return !stays[i]; });
             return product_of(matrices, members);
           })));
  }
}

TEMPLATE_TEST_CASE("An ordered fold keeps its order when it is fused", "[custom]", ENGINES) {
  for (const Problem& shape : varied_shapes(7)) {
    INFO(to_text(shape));
    const Field<TestType, int> x(
        shape.input, [](std::int64_t i) { return random_word(3, i) % 20 == 0 ? i : 0; });
    const auto xs = x.values();
    const auto [lasts, places] = reduced<TestType>(
        x.array(), shape.axes, tf::fuse(tf::ordered_fold(0, LastNonzero{}), tf::ArgMin{}));
    CHECK(lasts == naively(shape, [&](const Integers& members) {
            const auto last = std::find_if(members.rbegin(), members.rend(),
                                           [&](std::int64_t i) { return xs[i] != 0; });
            return last == members.rend() ? 0 : xs[*last];
          }));
    CHECK(places == naively(shape, [&](const Integers& members) {
            const auto least =
                std::ranges::min_element(members, {}, [&](std::int64_t i) { return xs[i]; });
            return members.empty() ? std::int64_t{-1} : least - members.begin();
          }));
  }
}
