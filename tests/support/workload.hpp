// A reduction of an expression in several arrays, such as a model has. All its arrays lie in one
// buffer, and so do all its results.
#pragma once

#include "memory.hpp"
#include "reference.hpp"

namespace support {

/// An expression and its operator. A mask, of bools, is the last array.
enum class Recipe : std::uint8_t {
  masked_sum,
  masked_max,
  /// These three have values, weights and a mask.
  weighted_mean,
  exact_weighted_mean,
  /// The mean, the maximum and the count, fused.
  statistics,
  dot,
  exact_dot,
  /// The sum of (x^2 + y^2 + z^2) / (2 * density), by `transformed`.
  energy,
  /// The same by `generated`, for rank 4.
  generated_energy,
};
std::string name_of(Recipe recipe);
constexpr bool has_mask(Recipe recipe) { return recipe <= Recipe::statistics; }
constexpr bool has_weights(Recipe recipe) {
  return recipe >= Recipe::weighted_mean && has_mask(recipe);
}
constexpr int array_count(Recipe recipe) {
  return recipe >= Recipe::energy ? 4 : (has_weights(recipe) ? 3 : 2);
}

struct Workload {
  struct Array {
    /// It has the workload's extents, and a stride of 0 where it is broadcast.
    Layout layout;
    /// Of its first element in the buffer, in bytes.
    std::int64_t offset;
  };

  Recipe recipe;
  Type type;
  std::vector<Array> arrays;
  Integers axes;
  /// Whether the first axis is the fastest, in the arrays and in the output.
  bool is_left;

  const Integers& extents() const { return arrays[0].layout.extents; }
  Type type_of(std::size_t array) const {
    return has_mask(recipe) && array + 1 == arrays.size() ? Type::boolean : type;
  }
  template <class T> const T* data_of(std::size_t array, const void* input) const {
    return reinterpret_cast<const T*>(static_cast<const std::byte*>(input) + arrays[array].offset);
  }
  /// One array by itself, with the output of the expression.
  Problem problem_of(std::size_t array) const;
  std::int64_t outputs() const { return problem_of(0).output.size(); }
  /// The maxima of `statistics` follow its means, and then come its counts.
  std::int64_t output_bytes() const {
    return outputs() * (recipe == Recipe::statistics ? 2 * size_of(type) + 8 : size_of(type));
  }
};

/// A workload with seeded input, on the host, and its right results.
class WorkloadCase {
public:
  explicit WorkloadCase(const Workload& workload);

  const Buffer& input() const { return input_; }
  /// Describes the first wrong result; empty if all are right.
  std::string first_mismatch(const void* output, Accuracy accuracy) const;

private:
  Workload workload_;
  Buffer input_;
  /// For each of the results that an output has.
  std::vector<std::vector<Expected>> expected_;
};

} // namespace support
