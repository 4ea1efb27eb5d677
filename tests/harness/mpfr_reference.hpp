// Correctly rounded results from GNU MPFR. They come as doubles, which hold every float.
#pragma once

#include "harness.hpp"

namespace tests {

using Doubles = std::vector<double>;

/// Skips the test in a build without MPFR. A test calls this first: inside an assertion, Catch2
/// would count the skip as a failure.
void require_mpfr();

/// The sum of `x[i] * y[i]`, or of `x[i]` if `y` is empty, over `divisor`, rounded once to
/// `result`.
double rounded_sum(Type result, const Doubles& x, const Doubles& y = {}, std::int64_t divisor = 1);
inline double rounded_mean(Type result, const Doubles& x) {
  return rounded_sum(result, x, {}, std::ssize(x));
}

/// The sum of `x[i] * weights[i]` over that of the weights, rounded once. It is NaN if the weights
/// add up to zero, and otherwise +0 if the products do.
double rounded_quotient(Type result, const Doubles& x, const Doubles& weights);

Doubles picked(const Doubles& values, const Integers& positions);
/// For each output of `shape`, whose input has these values in row-major order.
Doubles rounded_sums(Type result, const Problem& shape, const Doubles& x, const Doubles& y = {});
Doubles rounded_means(Type result, const Problem& shape, const Doubles& x);

/// Describes the first pair whose bits differ; empty if there is none.
std::string difference(const Doubles& found, const Doubles& expected);
std::string difference(const std::vector<float>& found, const Doubles& expected);

} // namespace tests
