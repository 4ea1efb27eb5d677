// Seeded shapes, strides and axis sets.
#pragma once

#include <support/problem.hpp>

#include <random>

namespace tests {

class RandomProblems {
public:
  explicit RandomProblems(std::uint64_t seed) : random_(seed) {}

  /// From `least` to `most`, both included. The same with every standard library.
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least +
           static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool one_in(std::int64_t cases) { return between(1, cases) == 1; }

  /// Rank 0 to 8. Input and output may be permuted, padded, strided or reversed, and the input
  /// broadcast. No extent is larger than `max_elements`, and nor is their product.
  support::Problem next(support::Type type, support::Op op, std::int64_t max_elements);

  support::Layout layout(const support::Integers& extents, bool may_broadcast);

private:
  support::Integers extents(std::int64_t max_elements);
  void shuffle(support::Integers& values);

  std::mt19937_64 random_;
};

} // namespace tests
