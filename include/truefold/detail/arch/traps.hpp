// A CPU's kernels work on masked-out elements and then drop the outcome, and they try a narrow type
// before a wide one. A compiler may also move arithmetic in front of the test that guards it. So
// all of the host's arithmetic runs with the floating-point exceptions held.
#pragma once

#include <truefold/detail/utility/function_ref.hpp>

namespace truefold::detail {

/// Nothing in `work` traps, and the thread's exception flags are afterwards as they were before.
void without_traps(FunctionRef<> work);

/// Only inside such work: whether anything has overflowed, or underflowed, since it began.
bool has_overflowed();
bool has_underflowed();

/// Whether this thread rounds to nearest, and keeps subnormal numbers. It raises no underflow then.
bool has_default_arithmetic();

} // namespace truefold::detail
