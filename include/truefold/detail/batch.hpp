// Kernels hand elements to operators in batches, so that an operator can do cheap work on each
// element and its costly work once for all of them. A batch has:
//
//   size         a constant power of two
//   operator[]   element i, which may be anything where it is not present
//   present(i)   whether element i takes part
//   index(i)     where element i lies along the reduction
//   rising()     whether index(i) rises with i
//
// A kernel's own batches also have `output`, the number of the output that they go to.
#pragma once

#include <truefold/macros.hpp>

#include <cstdint>

namespace truefold::detail {

/// Operators may rely on this bound to keep a batch's total in a narrow type.
inline constexpr int max_batch_size = 256;

/// Adjacent elements, as one wide load brings them.
template <class T, int Width> struct Pack {
  T values[Width];
};

/// `Loads` packs, `step` indices apart, of which the first `count` are present.
template <class T, int Loads, int Width = 1> struct LoadedBatch {
  static constexpr int size = Loads * Width;
  Pack<T, Width> packs[Loads];
  std::int64_t first;
  std::int64_t step;
  int count;
  std::int64_t output;

  TRUEFOLD_FUNCTION T operator[](int i) const { return packs[i / Width].values[i % Width]; }
  TRUEFOLD_FUNCTION bool present(int i) const { return i / Width < count; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return first + i / Width * step + i % Width; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

template <class T>
TRUEFOLD_FUNCTION LoadedBatch<T, 1> batch_of_one(const T& value, std::int64_t output,
                                                 std::int64_t index) {
  return {{{{value}}}, index, 1, 1, output};
}

/// The base of a batch that shows another batch differently.
template <class Batch> struct BatchView {
  static constexpr int size = Batch::size;
  const Batch& batch;

  TRUEFOLD_FUNCTION auto operator[](int i) const { return batch[i]; }
  TRUEFOLD_FUNCTION bool present(int i) const { return batch.present(i); }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return batch.index(i); }
  TRUEFOLD_FUNCTION bool rising() const { return batch.rising(); }
};

/// Element `number` of a batch, alone.
template <class Batch> struct OneOf {
  static constexpr int size = 1;
  const Batch& batch;
  int number;

  TRUEFOLD_FUNCTION auto operator[](int /*i*/) const { return batch[number]; }
  TRUEFOLD_FUNCTION bool present(int /*i*/) const { return batch.present(number); }
  TRUEFOLD_FUNCTION std::int64_t index(int /*i*/) const { return batch.index(number); }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

template <class Fold, int Count, int Step, class Batch>
TRUEFOLD_FUNCTION auto fold_pairwise(const Fold& fold, const Batch& batch, int first) {
  if constexpr (Count == 1) {
    // Worked out before the test, so that a mask costs a selection and not a branch.
    const auto term = fold.term(batch[first]);
    return batch.present(first) ? term : fold.neutral();
  } else {
    return fold.join(fold_pairwise<Fold, Count / 2, Step>(fold, batch, first),
                     fold_pairwise<Fold, Count / 2, Step>(fold, batch, first + Count / 2 * Step));
  }
}

template <int Count, class Fold, class Term, int Lanes>
TRUEFOLD_FUNCTION Term fold_halves(const Fold& fold, Term (&lanes)[Lanes]) {
  if constexpr (Count == 1) {
    return lanes[0];
  } else {
    TRUEFOLD_DETAIL_UNROLL
    for (int lane = 0; lane < Count / 2; ++lane) {
      lanes[lane] = fold.join(lanes[lane], lanes[lane + Count / 2]);
    }
    return fold_halves<Count / 2>(fold, lanes);
  }
}

/// Joins `fold.term(element)` over the present elements, in a balanced tree. A large batch is dealt
/// to independent lanes, which a CPU's compiler vectorises without having to reorder anything.
template <class Fold, class Batch>
TRUEFOLD_FUNCTION auto fold_batch(const Fold& fold, const Batch& batch) {
  static_assert(Batch::size <= max_batch_size);
  constexpr int lane_count = 32;
  if constexpr (Batch::size < lane_count) {
    return fold_pairwise<Fold, Batch::size, 1>(fold, batch, 0);
  } else {
    decltype(fold.neutral()) lanes[lane_count];
    TRUEFOLD_DETAIL_UNROLL
    for (int lane = 0; lane < lane_count; ++lane) {
      lanes[lane] = fold_pairwise<Fold, Batch::size / lane_count, lane_count>(fold, batch, lane);
    }
    return fold_halves<lane_count>(fold, lanes);
  }
}

struct Presence {
  TRUEFOLD_FUNCTION int neutral() const { return 0; }
  template <class T> TRUEFOLD_FUNCTION int term(const T& /*value*/) const { return 1; }
  TRUEFOLD_FUNCTION int join(int a, int b) const { return a + b; }
};

template <class Batch> TRUEFOLD_FUNCTION int count_present(const Batch& batch) {
  return fold_batch(Presence{}, batch);
}

} // namespace truefold::detail
