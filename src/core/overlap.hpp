#pragma once

#include <truefold/detail/call/checks.hpp>

namespace truefold::detail {

/// The exact question is as hard as a knapsack, so contrived strides can leave it undecided.
enum class Overlap : std::uint8_t { none, some, undecided };

/// Whether a byte belongs to an element of both arrays.
Overlap overlap_between(const Argument& first, const Argument& second);
/// Whether two indices lead to the same element.
Overlap overlap_within(const Layout& layout);

} // namespace truefold::detail
