// What ranks compare, to find out that they have not all passed the same arguments.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace truefold::detail::ranks {

/// The same on every machine.
class Fingerprint {
public:
  Fingerprint& add(std::int64_t value) {
    state_ = (state_ + 1 + static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15U;
    state_ ^= state_ >> 29U;
    return *this;
  }
  Fingerprint& add(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) {
      add(value);
    }
    return *this;
  }
  Fingerprint& add(std::string_view text) {
    for (const char letter : text) {
      add(letter);
    }
    return *this;
  }

  /// Has 40 bits.
  std::int64_t value() const { return static_cast<std::int64_t>(state_ >> 24U); }

private:
  std::uint64_t state_ = 0;
};

} // namespace truefold::detail::ranks
