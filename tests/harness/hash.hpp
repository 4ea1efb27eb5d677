#pragma once

#include <truefold/macros.hpp>

#include <cstdint>

namespace tests {

/// An operator whose result depends on the order of the elements, which are whole numbers.
struct Hash {
  struct State {
    std::uint64_t value;
    std::uint64_t power;
  };
  static constexpr bool commutative = false;
  static constexpr std::uint64_t base = 131;

  TRUEFOLD_FUNCTION State identity() const { return {0, 1}; }
  template <class T> TRUEFOLD_FUNCTION void accumulate(State& state, T x) const {
    state = combine(state, {static_cast<std::uint64_t>(static_cast<std::int64_t>(x) + 50), base});
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return {a.value * b.power + b.value, a.power * b.power};
  }
  TRUEFOLD_FUNCTION std::uint64_t finalize(const State& state) const { return state.value; }
};

} // namespace tests
