// Seeded inputs. An element depends on the seed and its index alone.
#pragma once

#include "problem.hpp"

namespace support {

enum class Data : std::uint8_t {
  /// Floats in [0, 1), so that a lost part shows in the sum; integers from their whole range.
  uniform,
  /// A few small values of both signs, so that extremes tie.
  few_values,
  /// Factors whose product neither overflows nor becomes zero.
  factors,
  /// 1 and -1, for products of any length.
  signs,
  /// Few values, and now and then a NaN, an infinity or an integer's limit.
  special,
  /// Floats of both signs, with exponents from the least normal one to 16 below the greatest.
  wide,
};

void generate(Data data, Type type, std::uint64_t seed, void* elements, std::int64_t count);

/// Gives each output's second half the values of its first, backwards and times `factor`. With -1,
/// all cancels but the one or two elements in the middle.
void mirror(const Problem& problem, void* input, Number factor = -1);

std::uint64_t random_word(std::uint64_t seed, std::int64_t index);

enum class Lengths : std::uint8_t {
  even,
  power_law,
  /// Segments of 0 to 3 elements, and in their middle one with nearly all the rest.
  one_giant,
};

/// From 0 to `elements`, with a mean length near `typical`.
std::vector<std::int64_t> segment_offsets(Lengths lengths, std::int64_t elements,
                                          std::int64_t typical, std::uint64_t seed);

} // namespace support
