// The states of many outputs side by side, while a CPU takes a short stretch of each. A loop over
// their slots should become vector instructions.
#pragma once

#include <truefold/detail/reducer/batch.hpp>

namespace truefold::detail {

/// A stretch has at most this many elements.
inline constexpr int max_stretch = 256;

/// The elements that a slot has taken: `count` of them, from index `first` on, `step` apart.
struct Stretch {
  std::int64_t first;
  int step;
  int count;
};

/// One slot's batch.
template <class T, int Size, int WordBytes = 0> struct SlotBatch : LoadedBatch<T, Size> {
  static constexpr int word_bytes = WordBytes;
  static constexpr bool in_vector_loop = true;
};

/// Whether a loop that calls this reducer's `finalize` can become vector instructions.
template <class R> TRUEFOLD_FUNCTION bool finalizes_in_vectors(const R& /*reducer*/) {
  return true;
}

/// Where a reducer's `accumulate` has branches, it specialises this with a form that has none:
///
///   suits(reducer)                    whether the form serves this call
///   start(reducer, slot, first)       `first` is the stretch's first element
///   add(reducer, slot, batch, taken)  the batch follows `taken` elements, and only its last ones
///                                     may be absent
///   review(slot, taken)               optional: it is called once, early in a long stretch
///   state(reducer, slot, stretch)     the reducer's own state
template <class R, int Slots> struct SimdStates {};

template <class R>
concept HasSimdStates = requires(const R& reducer) { SimdStates<R, 1>::suits(reducer); };

} // namespace truefold::detail
