// The operators' rules, each with its right answer spelled out, along every kind of axis.
#include <harness/rules.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

using namespace tests;

TEMPLATE_TEST_CASE("With nothing to reduce, the identity replaces what the output held", "[rules]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : all_types) {
    const Size empty{0, 3};
    expect(engine, type, Op::sum, empty, {}, 0);
    expect(engine, type, Op::prod, empty, {}, 1);
    expect(engine, type, Op::min, empty, {}, highest(type));
    expect(engine, type, Op::max, empty, {}, lowest(type));
    expect(engine, type, Op::argmin, empty, {}, -1);
    expect(engine, type, Op::argmax, empty, {}, -1);
    expect(engine, type, Op::mean, empty, {}, not_a_number);
  }
}

TEMPLATE_TEST_CASE("A NaN of either sign propagates, and the first one gives the position",
                   "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : float_types) {
    expect(engine, type, Op::min, {1, 1}, {not_a_number}, not_a_number);
    for (const Size size : sizes) {
      // In a column-major array the later NaN comes first in memory.
      const std::int64_t first = size.columns - 1;
      std::vector<Number> values =
          with(size, 1, type == Type::f32 ? -not_a_number : not_a_number, {first});
      for (const Op op : {Op::sum, Op::prod, Op::mean, Op::min, Op::max}) {
        expect(engine, type, op, size, values, not_a_number);
      }
      values[0] = infinity;
      values[1] = -infinity;
      values[first + 1] = -values[first];
      expect(engine, type, Op::argmin, size, values, first);
      expect(engine, type, Op::argmax, size, values, first);
    }
  }
}

TEMPLATE_TEST_CASE("For positions, NaNs tie whatever their payloads", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  const Number fullest = std::bit_cast<double>(std::numeric_limits<std::int64_t>::max());
  for (const Type type : float_types) {
    for (const Size size : sizes) {
      for (const Number later : {fullest, -fullest}) {
        std::vector<Number> values = with(size, 1, later, {2, size.length() - 1});
        values[1] = not_a_number;
        expect(engine, type, Op::argmin, size, values, 1);
        expect(engine, type, Op::argmax, size, values, 1);
      }
    }
  }
}

TEMPLATE_TEST_CASE("Min takes -0 and Max takes +0, but for positions the zeros tie", "[rules]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : float_types) {
    for (const Size size : {sizes[0], sizes[1]}) {
      for (const Number most : {0.0L, -0.0L}) {
        const std::vector<Number> values = with(size, most, -most, {size.length() / 2});
        expect(engine, type, Op::min, size, values, -0.0L);
        expect(engine, type, Op::max, size, values, 0.0L);
        expect(engine, type, Op::argmin, size, values, 0);
        expect(engine, type, Op::argmax, size, values, 0);
      }
    }
  }
}

TEMPLATE_TEST_CASE("Elements that equal the identity are still found", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  const Size size = sizes[1];
  for (const Type type : all_types) {
    expect(engine, type, Op::min, size, with(size, highest(type), 0, {}), highest(type));
    expect(engine, type, Op::max, size, with(size, lowest(type), 0, {}), lowest(type));
    expect(engine, type, Op::argmin, size, with(size, highest(type), 0, {}), 0);
    expect(engine, type, Op::argmax, size, with(size, lowest(type), 0, {}), 0);
  }
}

TEMPLATE_TEST_CASE("The first position in row-major order wins a tie", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : {Type::boolean, Type::i8, Type::u64, Type::f32}) {
    for (const Size size : sizes) {
      const Integers places{size.columns - 1, size.columns, size.length() - 1};
      expect(engine, type, Op::argmin, size, with(size, 1, 0, places), places[0]);
      expect(engine, type, Op::argmax, size, with(size, 0, 1, places), places[0]);
    }
  }
}

TEMPLATE_TEST_CASE("The int32 values 0 to 99999 sum to 4999950000", "[rules]", ENGINES) {
  std::vector<Number> values(100000);
  std::iota(values.begin(), values.end(), 0);
  expect(TestType::engine(), Type::i32, Op::sum, {250, 400}, values, 4999950000);
}

TEMPLATE_TEST_CASE("Integer sums and products wrap at 64 bits, and not before", "[rules]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  const Size size = sizes[2];
  for (const Type type :
       {Type::boolean, Type::i8, Type::u8, Type::i16, Type::u16, Type::i32, Type::u32}) {
    expect(engine, type, Op::sum, size, with(size, highest(type), 0, {}),
           highest(type) * size.length());
  }
  expect(engine, Type::i16, Op::sum, size, with(size, -32768, 0, {}), -32768.0L * size.length());
  expect(engine, Type::i64, Op::sum, {1, 2}, {highest(Type::i64), 1}, lowest(Type::i64));
  expect(engine, Type::u64, Op::sum, {1, 2}, {highest(Type::u64), 3}, 2);
  expect(engine, Type::i8, Op::prod, {3, 3}, with({3, 3}, -128, 0, {}), -0x1p63L);
  expect(engine, Type::u16, Op::prod, {1, 5}, with({1, 5}, 32768, 0, {}), 0);
}

TEMPLATE_TEST_CASE("The mean of integers does not wrap", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  const Size size{64, 128};
  expect(engine, Type::i64, Op::mean, size, with(size, 0x1p62L, 0, {}), 0x1p62L);
  expect(engine, Type::i64, Op::mean, size, with(size, -0x1p63L, 0, {}), -0x1p63L);
  expect(engine, Type::u64, Op::mean, size, with(size, 0x1.8p63L, 0, {}), 0x1.8p63L);
  expect(engine, Type::i64, Op::mean, {2, 2},
         {highest(Type::i64), highest(Type::i64), lowest(Type::i64), lowest(Type::i64)}, -0.5);
}

TEMPLATE_TEST_CASE("Infinities follow IEEE 754 in a sum", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  const Size size = sizes[1];
  for (const Type type : float_types) {
    std::vector<Number> values = with(size, 1, -infinity, {7});
    expect(engine, type, Op::sum, size, values, -infinity);
    values.back() = infinity;
    expect(engine, type, Op::sum, size, values, not_a_number);
  }
}

TEMPLATE_TEST_CASE("Each of 181 columns of doubles gets its own sum", "[rules]", ENGINES) {
  const Engine& engine = TestType::engine();
  constexpr std::int64_t rows = 5000;
  constexpr std::int64_t columns = 181;
  const Problem problem = make_problem(Type::f64, Op::sum, row_major({rows, columns}), {0});
  const Elements input(Memory::host, problem.type, problem.input);
  std::vector<Number> expected(columns);
  for (std::int64_t index = 0; index < rows * columns; ++index) {
    write(problem.type, input.origin(), index, index);
  }
  for (std::int64_t column = 0; column < columns; ++column) {
    const std::int64_t sum = columns * (rows * (rows - 1) / 2) + rows * column;
    expected[column] = sum;
  }
  CHECK(values_of(problem, run(engine, problem, input)) == expected);
}
