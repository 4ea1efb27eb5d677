// Kernels hand elements to operators in batches, so that an operator can do cheap work on each
// element and its costly work once for all of them. A batch has:
//
//   size         a constant power of two
//   operator[]   element i, which may be anything where it is not present
//   present(i)   whether element i takes part
//   index(i)     where element i lies along the reduction
//   rising()     whether index(i) rises with i
//
// A kernel's own batches also have `output`, the number of the output that they go to. A batch of
// small integers may have `total()`, if it can add its present elements faster than one by one.
#pragma once

#include <truefold/detail/arch/intrinsics.hpp>
#include <truefold/detail/numeric/numbers.hpp>

#include <cstdint>
#include <utility>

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
  static_assert((size & (size - 1)) == 0, "truefold: a batch is folded in halves");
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

/// The smallest batch that has room for two, three or four elements.
template <class T, int Length> using TinyBatch = LoadedBatch<T, Length <= 2 ? 2 : 4>;

template <class T>
TRUEFOLD_FUNCTION LoadedBatch<T, 1> batch_of_one(const T& value, std::int64_t output,
                                                 std::int64_t index) {
  return {{{{value}}}, index, 1, 1, output};
}

/// A single element, which may be followed by any number of others for the same state.
template <class T> struct OneOfMany : LoadedBatch<T, 1> {
  static constexpr bool in_long_chain = true;
};

template <class Batch>
concept InLongChain = requires { requires Batch::in_long_chain; };

/// A CPU takes such batches for many outputs in one loop, which a branch would keep from becoming
/// vector instructions.
template <class Batch>
concept InVectorLoop = requires { requires Batch::in_vector_loop; };

/// A CPU's batch of several operands has `word_bytes`, 4 or 8, if their elements are that wide.
template <class Batch> inline constexpr int word_bytes_of = 0;
template <class Batch>
  requires requires { Batch::word_bytes; }
inline constexpr int word_bytes_of<Batch> = Batch::word_bytes;

/// The base of a batch that shows another batch differently.
template <class Batch> struct BatchView {
  static constexpr int size = Batch::size;
  static constexpr bool in_vector_loop = InVectorLoop<Batch>;
  static constexpr bool in_long_chain = InLongChain<Batch>;
  static constexpr int word_bytes = word_bytes_of<Batch>;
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
    // Worked out before the test, so that a GPU selects and does not branch.
    const auto term = fold.term(batch[first]);
#ifndef TRUEFOLD_DETAIL_ON_DEVICE
    // GCC would move the arithmetic behind a branch, and could then not vectorise it.
    if constexpr (std::is_floating_point_v<decltype(term)>) {
      return choose(batch.present(first), term, fold.neutral());
    } else
#endif
    {
      return batch.present(first) ? term : fold.neutral();
    }
  } else {
    return fold.join(fold_pairwise<Fold, Count / 2, Step>(fold, batch, first),
                     fold_pairwise<Fold, Count / 2, Step>(fold, batch, first + Count / 2 * Step));
  }
}

/// A large batch is dealt to independent lanes, which a CPU's compiler vectorises without having to
/// reorder anything.
template <class Fold, int Count> class Lanes {
public:
  using Term = decltype(std::declval<const Fold&>().neutral());

  template <int Depth = 2, class Batch>
  TRUEFOLD_FUNCTION void start(const Fold& fold, const Batch& batch, int lane) {
    terms_[lane] = fold_pairwise<Fold, Depth, Count>(fold, batch, lane);
  }
  template <class Batch>
  TRUEFOLD_FUNCTION void add(const Fold& fold, const Batch& batch, int first, int lane) {
    terms_[lane] =
        fold.join(terms_[lane], fold_pairwise<Fold, 2, Count>(fold, batch, first + lane));
  }
  template <int Left = Count> TRUEFOLD_FUNCTION Term total(const Fold& fold) {
    if constexpr (Left == 1) {
      return terms_[0];
    } else {
      TRUEFOLD_DETAIL_LANES
      for (int lane = 0; lane < Left / 2; ++lane) {
        terms_[lane] = fold.join(terms_[lane], terms_[lane + Left / 2]);
      }
      return total<Left / 2>(fold);
    }
  }

private:
  Term terms_[Count];
};

inline constexpr int min_dealt_size = 32;
template <class Batch> inline constexpr int lanes_for = Batch::size > min_dealt_size ? 32 : 16;

/// Several operands leave no registers for more lanes than one vector of words has.
inline constexpr int word_lanes = 8;
template <class Batch>
concept InWordLanes =
    word_bytes_of<Batch> > 0 && Batch::size > word_lanes&& Batch::size < max_batch_size;

/// Keeps the compiler from swapping two loops. A CPU's prefetcher needs loads that go upwards.
TRUEFOLD_FUNCTION void keep_order() {
#ifndef TRUEFOLD_DETAIL_ON_DEVICE
  asm volatile("");
#endif
}

/// Joins `fold.term(element)` over the present elements. No term goes through more than 9 joins.
template <class Fold, class Batch>
TRUEFOLD_FUNCTION auto fold_batch(const Fold& fold, const Batch& batch) {
  static_assert(Batch::size <= max_batch_size);
  if constexpr (InWordLanes<Batch>) {
    Lanes<Fold, word_lanes> lanes;
    TRUEFOLD_DETAIL_LANES
    for (int lane = 0; lane < word_lanes; ++lane) {
      lanes.template start<Batch::size / word_lanes>(fold, batch, lane);
    }
    return lanes.total(fold);
  } else if constexpr (Batch::size < min_dealt_size) {
    return fold_pairwise<Fold, Batch::size, 1>(fold, batch, 0);
  } else {
    constexpr int count = lanes_for<Batch>;
    Lanes<Fold, count> lanes;
    TRUEFOLD_DETAIL_UNROLL
    for (int lane = 0; lane < count; ++lane) {
      lanes.start(fold, batch, lane);
    }
    TRUEFOLD_DETAIL_LANES
    for (int first = 2 * count; first < Batch::size; first += 2 * count) {
      keep_order();
      TRUEFOLD_DETAIL_UNROLL
      for (int lane = 0; lane < count; ++lane) {
        lanes.add(fold, batch, first, lane);
      }
    }
    return lanes.total(fold);
  }
}

template <class A, class B> struct Both {
  A first;
  B second;
};

/// Two folds in one pass. A small batch is taken as a chain, which needs fewer registers.
template <class F, class G, class Batch>
TRUEFOLD_FUNCTION auto fold_both(const F& f, const G& g, const Batch& batch) {
  using Totals = Both<decltype(f.neutral()), decltype(g.neutral())>;
  if constexpr (InWordLanes<Batch>) {
    Lanes<F, word_lanes> of_f;
    Lanes<G, word_lanes> of_g;
    TRUEFOLD_DETAIL_LANES
    for (int lane = 0; lane < word_lanes; ++lane) {
      of_f.template start<Batch::size / word_lanes>(f, batch, lane);
      of_g.template start<Batch::size / word_lanes>(g, batch, lane);
    }
    return Totals{of_f.total(f), of_g.total(g)};
  } else if constexpr (Batch::size < min_dealt_size) {
    Totals totals{fold_pairwise<F, 1, 1>(f, batch, 0), fold_pairwise<G, 1, 1>(g, batch, 0)};
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 1; i < Batch::size; ++i) {
      const Totals next{f.join(totals.first, f.term(batch[i])),
                        g.join(totals.second, g.term(batch[i]))};
      totals = {batch.present(i) ? next.first : totals.first,
                batch.present(i) ? next.second : totals.second};
    }
    return totals;
  } else {
    constexpr int count = 16;
    Lanes<F, count> of_f;
    Lanes<G, count> of_g;
    TRUEFOLD_DETAIL_LANES
    for (int lane = 0; lane < count; ++lane) {
      of_f.start(f, batch, lane);
      of_g.start(g, batch, lane);
    }
    TRUEFOLD_DETAIL_LANES
    for (int first = 2 * count; first < Batch::size; first += 2 * count) {
      keep_order();
      TRUEFOLD_DETAIL_LANES
      for (int lane = 0; lane < count; ++lane) {
        of_f.add(f, batch, first, lane);
        of_g.add(g, batch, first, lane);
      }
    }
    return Totals{of_f.total(f), of_g.total(g)};
  }
}

template <class Count> struct Presence {
  TRUEFOLD_FUNCTION Count neutral() const { return 0; }
  template <class T> TRUEFOLD_FUNCTION Count term(const T& /*value*/) const { return 1; }
  TRUEFOLD_FUNCTION Count join(Count a, Count b) const { return a + b; }
};

template <class Batch> TRUEFOLD_FUNCTION auto count_present(const Batch& batch) {
  return fold_batch(Presence<std::conditional_t<word_bytes_of<Batch> == 8, std::int64_t, int>>{},
                    batch);
}

/// The same, for a state of 64 bits.
template <class Batch> TRUEFOLD_FUNCTION std::int64_t wide_count(const Batch& batch) {
  return Batch::size > 1 ? kept_narrow(count_present(batch)) : count_present(batch);
}

} // namespace truefold::detail
