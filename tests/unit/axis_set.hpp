#pragma once

#include <support/problem.hpp>

#include <truefold/detail/shape/layout.hpp>

namespace tests {

inline truefold::detail::AxisSet set_of(const support::Integers& axes) {
  truefold::detail::AxisSet set{0};
  for (const std::int64_t axis : axes) {
    set.bits |= 1U << axis;
  }
  return set;
}

} // namespace tests
