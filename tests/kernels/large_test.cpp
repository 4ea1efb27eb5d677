// Accuracy over long axes, and sizes beyond 32 bits. These need about 9 GB of memory.
#include <harness/hard_sums.hpp>

#include <algorithm>
#include <cmath>

using namespace tests;

namespace {

constexpr std::int64_t two_to(int power) { return std::int64_t{1} << power; }

/// Sets `count` elements from `first` on, block by block, so that the host needs no copy of them
/// all.
void fill(const Elements& array, Type type, std::int64_t first, std::int64_t count, Number value) {
  const std::int64_t size = size_of(type);
  const Buffer block(Memory::host, std::min(count, two_to(22)) * size);
  for (std::int64_t index = 0; index < block.bytes() / size; ++index) {
    write(type, block.data(), index, value);
  }
  const Buffer staged = block.in(array.buffer.memory());
  for (std::int64_t done = 0; done < count * size; done += block.bytes()) {
    array.buffer.copy_from(staged, first * size + done,
                           std::min(block.bytes(), count * size - done));
  }
}

Elements constant(const Engine& engine, Type type, std::int64_t count, Number value) {
  Elements array(engine.memory, type, row_major({count}));
  fill(array, type, 0, count, value);
  return array;
}

std::vector<Number> reduce(const Engine& engine, Type type, Op op, const Layout& layout,
                           const Integers& axes, const Elements& input) {
  const Problem problem = make_problem(type, op, layout, axes);
  return values_of(problem, run(engine, problem, input));
}

} // namespace

TEMPLATE_TEST_CASE("A sum of 2^28 equal values keeps the documented accuracy along any axis",
                   "[large]", ENGINES) {
  const Engine& engine = TestType::engine();
  const std::vector<std::pair<Layout, Integers>> shapes{{row_major({two_to(28)}), {0}},
                                                        {row_major({4, two_to(26)}), {1}},
                                                        {row_major({two_to(27), 2}), {0}},
                                                        {row_major({two_to(20), 255}), {0}},
                                                        {row_major({two_to(12), two_to(16)}), {0}},
                                                        {row_major({8, two_to(22), 8}), {1}},
                                                        {row_major({two_to(25), 2, 3}), {0, 2}},
                                                        {{{two_to(27)}, {2}}, {0}}};
  for (const Type type : {Type::f32, Type::f64}) {
    const Number tenth = type == Type::f32 ? 0.1F : 0.1;
    const Elements input = constant(engine, type, two_to(28), tenth);
    for (const auto& [layout, axes] : shapes) {
      INFO(name_of(type) << " " << to_text(layout.extents));
      const std::vector<Number> sums = reduce(engine, type, Op::sum, layout, axes, input);
      const std::int64_t length = layout.size() / std::ssize(sums);
      const auto [least, greatest] = std::ranges::minmax(sums);
      const Number error = std::max(greatest / (tenth * length) - 1, 1 - least / (tenth * length));
      CHECK(error < (type == Type::f32 ? 1e-6L : 1e-13L));
    }
  }
}

TEMPLATE_TEST_CASE("The mean of 4e7 float ones is 1: the accumulator does not saturate", "[large]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  const Layout layout = row_major({10000000, 4, 15});
  const Elements ones = constant(engine, Type::f32, layout.size(), 1);
  CHECK(reduce(engine, Type::f32, Op::mean, layout, {0, 1}, ones) == std::vector<Number>(15, 1));
  CHECK(reduce(engine, Type::f32, Op::mean, row_major({15, 40000000}), {1}, ones) ==
        std::vector<Number>(15, 1));
  CHECK(reduce(engine, Type::f32, Op::mean, layout, {0, 1, 2}, ones) == std::vector<Number>{1});
}

TEMPLATE_TEST_CASE("2^30 halves, +1 and then -1, sum to 0: no partial sum is narrow", "[large]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  const Elements input = constant(engine, Type::f16, two_to(30), 1);
  fill(input, Type::f16, two_to(29), two_to(29), -1);
  CHECK(reduce(engine, Type::f16, Op::sum, row_major({two_to(30)}), {0}, input) ==
        std::vector<Number>{0});
  CHECK(reduce(engine, Type::f16, Op::sum, row_major({two_to(26), 16}), {0}, input) ==
        std::vector<Number>(16, 0));
  CHECK(reduce(engine, Type::f16, Op::sum, row_major({2, two_to(29)}), {1}, input) ==
        std::vector<Number>{0x1p29L, -0x1p29L});
}

TEMPLATE_TEST_CASE("Positions and offsets beyond 2^32 do not wrap", "[large]", ENGINES) {
  const Engine& engine = TestType::engine();
  const std::int64_t count = two_to(32) + 64;
  const Elements input = constant(engine, Type::u8, count, 0);
  fill(input, Type::u8, two_to(32) - 1, 1, 1);
  fill(input, Type::u8, count - 1, 1, 2);
  const auto over = [&](Op op, const Layout& layout, const Integers& axes) {
    return reduce(engine, Type::u8, op, layout, axes, input);
  };

  CHECK(over(Op::argmax, row_major({two_to(32)}), {0}) == std::vector<Number>{4294967295});
  CHECK(over(Op::argmax, row_major({count}), {0}) == std::vector<Number>{count - 1});
  CHECK(over(Op::argmax, column_major({64, count / 64}), {0, 1}) == std::vector<Number>{count - 1});
  CHECK(over(Op::sum, row_major({2, count / 2}), {1}) == std::vector<Number>{0, 3});
  CHECK(over(Op::sum, row_major({count / 4, 4}), {0}) == std::vector<Number>{0, 0, 0, 3});
  // Few elements, far apart, on axes that do not merge.
  CHECK(over(Op::sum, {{2, 2, 2}, {two_to(32) - 1, 64, 0}}, {0, 1}) == std::vector<Number>{3, 3});
  CHECK(over(Op::argmax, {{2, 2}, {two_to(32) - 1, 64}}, {0, 1}) == std::vector<Number>{3});
}

TEMPLATE_TEST_CASE("More than 2^31 outputs are all written", "[large]", ENGINES) {
  const Engine& engine = TestType::engine();
  const std::int64_t outputs = two_to(31) + 5;
  const Problem problem = make_problem(Type::u8, Op::max, row_major({outputs, 2}), {1});
  const Elements input = constant(engine, Type::u8, 2 * outputs, 1);
  fill(input, Type::u8, 2 * outputs - 1, 1, 2);
  const Buffer output(engine.memory, outputs);
  output.fill(std::byte{0});
  engine.prepare(problem)(input.origin(), output.data());
  wait(engine.memory);
  const Buffer found = output.in(Memory::host);
  CHECK(std::count(found.data(), found.data() + outputs, std::byte{1}) == outputs - 1);
  CHECK(found.data()[outputs - 1] == std::byte{2});
}

TEMPLATE_TEST_CASE("Counts near 2^31 lose no element and repeat none", "[large]", ENGINES) {
  const Engine& engine = TestType::engine();
  const std::int64_t limit = two_to(31) - 1;
  const Elements ones = constant(engine, Type::i8, 2 * limit, 1);
  CHECK(reduce(engine, Type::i8, Op::argmax, row_major({limit}), {0}, ones) ==
        std::vector<Number>{0});
  CHECK(reduce(engine, Type::i8, Op::sum, row_major({2 * limit}), {0}, ones) ==
        std::vector<Number>{2 * limit});
  CHECK(reduce(engine, Type::i8, Op::sum, row_major({2, limit}), {1}, ones) ==
        std::vector<Number>(2, limit));
  CHECK(reduce(engine, Type::i8, Op::sum, row_major({limit, 2}), {0}, ones) ==
        std::vector<Number>(2, limit));
}

TEMPLATE_TEST_CASE("The mean of more than 2^32 large integers does not wrap", "[large]", ENGINES) {
  const Engine& engine = TestType::engine();
  const Elements input = constant(engine, Type::u32, two_to(16), 4294967295);
  const Layout repeated{{two_to(16) + 16, two_to(16)}, {0, 1}};
  CHECK(reduce(engine, Type::u32, Op::mean, repeated, {0, 1}, input) ==
        std::vector<Number>{4294967295});
}

TEMPLATE_TEST_CASE("Exact sums of equal values carry past the limit of every bin and digit",
                   "[large][exact]", ENGINES) {
  require_mpfr();
  const Engine& engine = TestType::engine();
  for (const Type type : {Type::f32, Type::f64}) {
    // All its bits are set, at the top of a bin and of a digit.
    const double value = type == Type::f32 ? -0x1.fffffep0 : 0x1.fffffffffffffp0;
    const Elements input = constant(engine, type, two_to(28), value);
    // The last has more than 2^32 elements.
    for (const auto& [layout, axes] :
         std::vector<std::pair<Layout, Integers>>{{row_major({two_to(28) - 1}), {0}},
                                                  {row_major({3, two_to(26) + 1}), {1}},
                                                  {row_major({two_to(24) + 1, 3}), {0}},
                                                  {{{17, two_to(28) - 3}, {0, 1}}, {0, 1}}}) {
      INFO(name_of(type) << " " << to_text(layout.extents));
      const std::vector<Number> sums = reduce(engine, type, Op::exact_sum, layout, axes, input);
      const std::int64_t length = layout.size() / std::ssize(sums);
      CHECK(difference(Doubles(sums.begin(), sums.end()),
                       Doubles(sums.size(),
                               rounded_sum(type, {value}, {static_cast<double>(length)}))) == "");
    }
  }
}

TEMPLATE_TEST_CASE("A long exact sum agrees with MPFR on every kind of hard input",
                   "[large][exact]", ENGINES) {
  require_mpfr();
  const Engine& engine = TestType::engine();
  constexpr std::int64_t period = 4099;
  constexpr std::int64_t repeats = 32768;
  std::uint64_t seed = 0;
  for (const Type type : {Type::f32, Type::f64}) {
    const std::int64_t bytes = period * size_of(type);
    const Elements input(engine.memory, type, row_major({period * repeats}), 1);
    for (int round = 0; round < hardness_count; ++round) {
      const Doubles row = hard_row(type, period, ++seed);
      const Buffer rows(Memory::host, 64 * bytes);
      for (std::int64_t i = 0; i < 64 * period; ++i) {
        write(type, rows.data(), i, row[i % period]);
      }
      const Buffer staged = rows.in(engine.memory);
      for (std::int64_t done = 0; done < repeats * bytes; done += rows.bytes()) {
        input.buffer.copy_from(staged, input.origin_bytes + done, rows.bytes());
      }
      INFO(name_of(type) << ", seed " << seed);
      const Number sum =
          reduce(engine, type, Op::exact_sum, row_major({period * repeats}), {0}, input).front();
      CHECK(difference(Doubles{static_cast<double>(sum)},
                       {rounded_sum(type, row, Doubles(period, repeats))}) == "");
    }
  }
}

TEMPLATE_TEST_CASE("An exact sum of 2^31 - 1 floats counts each once", "[large][exact]", ENGINES) {
  const Engine& engine = TestType::engine();
  const std::int64_t limit = two_to(31) - 1;
  const Elements input = constant(engine, Type::f32, limit, 1);
  // The ones cancel but for 126, so that a single lost or doubled element shows.
  fill(input, Type::f32, limit / 2, 1, 128 - 0x1p31L);
  CHECK(reduce(engine, Type::f32, Op::exact_sum, row_major({limit}), {0}, input) ==
        std::vector<Number>{126});
  CHECK(reduce(engine, Type::f32, Op::exact_sum, {{2, limit}, {0, 1}}, {0, 1}, input) ==
        std::vector<Number>{252});
}
