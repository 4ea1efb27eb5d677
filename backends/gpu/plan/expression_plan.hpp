// How the expression kernel cuts a job. Plain host code.
#pragma once

#include <truefold/backends/gpu/plan/plan.hpp>

namespace truefold::detail::gpu {

struct ExpressionWork {
  /// Of a batch, and the outputs among which it may divide them.
  int members;
  int most_columns;
  /// As in ThreadWork.
  int min_blocks;
};

constexpr ExpressionWork expression_work(const KernelTraits& traits) {
  const int words = (traits.element_bytes + traits.secondary_bytes + word_bytes - 1) / word_bytes;
  // Many wide arrays are read best by half the threads, with twice the registers. But a function
  // of indices makes its own loads one after another, and needs all the threads.
  const bool is_wide = words > 5 && !traits.has_counters;
  // What the loads may take of a thread's 64 or 128. With more, a large state would spill.
  int registers = is_wide ? 80 : (traits.state_bytes <= 32 ? 40 : 32);
  int min_blocks = is_wide ? 1 : thread_work(traits).min_blocks;
  if (traits.has_counters && traits.state_bytes > 56 && traits.state_bytes <= 128) {
    registers = 8;
    min_blocks = 2;
  } else if (min_blocks > 1 && traits.state_bytes > 56) {
    registers = 16;
  }
  const int members = fitting(registers, words, 16);
  return {members, traits.lean ? 1 : fitting(64, traits.state_bytes, std::min(members / 2, 4)),
          min_blocks};
}

Plan plan_expression(const Planning& planning);

} // namespace truefold::detail::gpu
