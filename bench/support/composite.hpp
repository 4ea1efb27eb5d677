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
  /// With a second vector of floats.
  dot,
  /// With a vector of bool.
  masked_sum,
  /// Sums between 32-bit offsets.
  segments,
  /// Sums over runs of 32-bit keys.
  by_key,
};
inline constexpr std::array all_kinds{Kind::fused, Kind::dot, Kind::masked_sum, Kind::segments,
                                      Kind::by_key};
std::string name_of(Kind kind);
constexpr bool is_ragged(Kind kind) { return kind >= Kind::segments; }

struct Composite {
  Kind kind;
  std::int64_t length;
  /// The number of float results, which come first in the output.
  std::int64_t results;

  template <class T> const T* second_input(const void* input) const {
    return reinterpret_cast<const T*>(static_cast<const std::byte*>(input) + second_offset());
  }
  std::int64_t second_offset() const { return (length * 4 + 255) / 256 * 256; }

  // The further outputs of by_key.
  std::int32_t* unique_keys(void* output) const {
    return static_cast<std::int32_t*>(output) + results;
  }
  std::int64_t* run_count(void* output) const {
    return static_cast<std::int64_t*>(output) + results;
  }
  std::int64_t output_bytes() const { return kind == Kind::by_key ? 8 * results + 8 : 4 * results; }
};

/// A composite reduction with its input, on the host, and its right results.
class CompositeCase {
public:
  /// The last two matter only to ragged kinds.
  CompositeCase(Kind kind, std::int64_t length, Lengths lengths, std::int64_t typical);

  const Composite& form() const { return form_; }
  const Buffer& input() const { return input_; }
  /// Describes the first wrong result; empty if all are right.
  std::string first_mismatch(void* output, Accuracy accuracy) const;

private:
  void make_flat();
  void make_ragged(std::vector<std::int64_t> offsets);
  float* allocate(std::int64_t second_bytes);

  Composite form_;
  Buffer input_{Memory::host, 0};
  std::vector<Expected> expected_;
  std::vector<std::int32_t> unique_keys_;
};

} // namespace support
