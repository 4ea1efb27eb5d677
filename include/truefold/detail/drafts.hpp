// The states of many outputs side by side, while a CPU takes a short stretch of each. A loop over
// the slots should become vector instructions. Where a reducer's `accumulate` has branches, which
// prevent that, it specialises this with a form that has none. Such a form may also have
// `review(slot, taken)`, which is called once, early in a long stretch.
#pragma once

#include <truefold/detail/batch.hpp>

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
template <class T, int Size> struct SlotBatch : LoadedBatch<T, Size> {
  static constexpr bool in_vector_loop = true;
};

/// Whether a loop that calls this reducer's `finalize` can become vector instructions.
template <class R> TRUEFOLD_FUNCTION bool finalizes_in_vectors(const R& /*reducer*/) {
  return true;
}

template <class R, int Slots> struct Drafts {
  typename R::State states[Slots];

  static bool suits(const R& /*reducer*/) { return true; }

  template <class T> TRUEFOLD_FUNCTION void start(const R& reducer, int slot, const T& /*first*/) {
    states[slot] = reducer.identity();
  }
  /// The batch follows `taken` elements of the stretch. Only its last elements may be absent.
  template <class Batch>
  TRUEFOLD_FUNCTION void add(const R& reducer, int slot, const Batch& batch, int /*taken*/) {
    reducer.accumulate(states[slot], batch);
  }
  TRUEFOLD_FUNCTION typename R::State state(const R& /*reducer*/, int slot,
                                            const Stretch& /*stretch*/) const {
    return states[slot];
  }
};

} // namespace truefold::detail
