#pragma once

#include <truefold/detail/shape/layout.hpp>

#include <string>

namespace truefold::detail {

/// Such as "(3, 4)".
inline std::string to_text(const AxisValues& values) {
  std::string text;
  for (const std::int64_t value : values) {
    text += (text.empty() ? "" : ", ") + std::to_string(value);
  }
  return "(" + text + ")";
}

} // namespace truefold::detail
