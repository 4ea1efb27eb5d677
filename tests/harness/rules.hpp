// For tests that spell out the right answer, and check it along every kind of axis.
#pragma once

#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tests {

inline constexpr Number not_a_number = std::numeric_limits<Number>::quiet_NaN();
inline constexpr Number infinity = std::numeric_limits<Number>::infinity();
inline constexpr std::array float_types{Type::f16, Type::bf16, Type::f32, Type::f64};
inline constexpr std::array native_floats{Type::f32, Type::f64};

/// Lengths that are short for a thread, for a block, and for several blocks.
struct Size {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t length() const { return rows * columns; }
};
inline constexpr std::array sizes{Size{2, 3}, Size{9, 11}, Size{70, 131}};

inline void expect(const Engine& engine, Type type, Op op, Size size,
                   const std::vector<Number>& values, Number expected) {
  for (const Problem& problem : along_every_axis(type, op, size.rows, size.columns)) {
    INFO(to_text(problem));
    const std::vector<Number> found =
        values_of(problem, run(engine, problem, repeated_input(problem, values)));
    std::vector<std::string> distinct;
    distinct.reserve(found.size());
    for (const Number value : found) {
      distinct.push_back(to_text(problem.result(), value));
    }
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    CHECK(distinct == std::vector{to_text(problem.result(), expected)});
  }
}

/// To the documented accuracy of a sum, relative to the result, or to `scale` if that is given.
inline void expect_near(const Engine& engine, Type type, Op op, Size size,
                        const std::vector<Number>& values, Number expected, Number scale = 0) {
  for (const Problem& problem : along_every_axis(type, op, size.rows, size.columns)) {
    INFO(to_text(problem));
    const std::vector<Expected> all(problem.output.size(),
                                    {expected, scale > 0 ? scale : std::abs(expected)});
    CHECK(first_mismatch(problem, all,
                         run(engine, problem, repeated_input(problem, values)).origin(),
                         Accuracy::documented) == "");
  }
}

/// `background`, with `value` at each of the places.
inline std::vector<Number> with(Size size, Number background, Number value,
                                const Integers& places) {
  std::vector<Number> values(size.length(), background);
  for (const std::int64_t place : places) {
    values[place] = value;
  }
  return values;
}

} // namespace tests
