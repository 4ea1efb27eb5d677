// Hard values as a Field, for the tests that make their own exact calls.
#pragma once

#include "hard_sums.hpp"
#include "places.hpp"

namespace tests {

template <class T>
inline constexpr Type type_of = std::is_same_v<T, double> ? Type::f64 : Type::f32;
template <> inline constexpr Type type_of<tf::half> = Type::f16;
template <> inline constexpr Type type_of<tf::bfloat16> = Type::bf16;

template <class Tag, class T> struct HardField : Field<Tag, T> {
  HardField(const Layout& layout, const Doubles& wanted, std::int64_t misalignment = 0)
      : Field<Tag, T>(
            layout, [&](std::int64_t position) { return wanted[position]; }, misalignment) {}
  HardField(const Problem& shape, std::uint64_t seed)
      : HardField(shape.input, hard_values(type_of<T>, shape, seed),
                  static_cast<std::int64_t>(seed % 3)) {}

  Doubles doubles() const {
    const std::vector<T> elements = this->values();
    Doubles result(elements.size());
    for (std::int64_t i = 0; i < std::ssize(result); ++i) {
      result[i] = static_cast<double>(read(type_of<T>, elements.data(), i));
    }
    return result;
  }
};

/// Calls `check(shape, seed)` with shapes for each kind of kernel, and a new seed each time.
template <class Check> void for_each_hard_shape(std::uint64_t seed, const Check& check) {
  for (const Problem& shape : varied_shapes(seed)) {
    seed += 1000;
    INFO(to_text(shape) << ", seed " << seed);
    check(shape, seed);
  }
}

} // namespace tests
