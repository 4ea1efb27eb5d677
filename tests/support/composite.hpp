// Reductions of a vector of floats that take a second array, or give several results. All inputs
// lie in one buffer, and so do all outputs.
#pragma once

#include "generators.hpp"
#include "memory.hpp"
#include "reference.hpp"

namespace support {

enum class Kind : std::uint8_t {
  /// The mean, the variance, the minimum and the maximum.
  fused,
  /// With a second vector of the same type.
  dot,
  exact_dot,
  /// The first vector is Data::wide.
  exact_dot_wide,
  /// Both are, and all products but two cancel.
  exact_dot_cancelling,
  /// With a vector of bool.
  masked_sum,
  /// Sums between 32-bit offsets.
  segments,
  /// Sums over runs of 32-bit keys.
  by_key,
};
inline constexpr std::array all_kinds{Kind::fused,
                                      Kind::dot,
                                      Kind::exact_dot,
                                      Kind::exact_dot_wide,
                                      Kind::exact_dot_cancelling,
                                      Kind::masked_sum,
                                      Kind::segments,
                                      Kind::by_key};
std::string name_of(Kind kind);
constexpr bool is_ragged(Kind kind) { return kind >= Kind::segments; }
constexpr bool is_dot(Kind kind) { return kind >= Kind::dot && kind < Kind::masked_sum; }
constexpr bool is_exact(Kind kind) { return is_dot(kind) && kind != Kind::dot; }
constexpr bool is_built(Type type, Kind kind) {
  return type == Type::f32 || (type == Type::f64 && is_dot(kind));
}

struct Composite {
  Kind kind;
  Type type;
  std::int64_t length;
  /// The number of results of that type, which come first in the output.
  std::int64_t results;

  template <class T> const T* second_input(const void* input) const {
    return reinterpret_cast<const T*>(static_cast<const std::byte*>(input) + second_offset());
  }
  std::int64_t second_offset() const { return (length * size_of(type) + 255) / 256 * 256; }

  // The further outputs of by_key.
  std::int32_t* unique_keys(void* output) const {
    return static_cast<std::int32_t*>(output) + results;
  }
  std::int64_t* run_count(void* output) const {
    return static_cast<std::int64_t*>(output) + results;
  }
  std::int64_t output_bytes() const {
    return kind == Kind::by_key ? 8 * results + 8 : size_of(type) * results;
  }
};

/// A composite reduction with its input, on the host, and its right results.
class CompositeCase {
public:
  /// The last two matter only to ragged kinds.
  CompositeCase(Kind kind, Type type, std::int64_t length, Lengths lengths, std::int64_t typical);

  const Composite& form() const { return form_; }
  const Buffer& input() const { return input_; }
  /// Describes the first wrong result; empty if all are right.
  std::string first_mismatch(void* output, Accuracy accuracy) const;

private:
  void make_fused();
  void make_products();
  void make_ragged(std::vector<std::int64_t> offsets);
  void* allocate(std::int64_t second_bytes);

  Composite form_;
  Buffer input_{Memory::host, 0};
  std::vector<Expected> expected_;
  std::vector<std::int32_t> unique_keys_;
};

} // namespace support
