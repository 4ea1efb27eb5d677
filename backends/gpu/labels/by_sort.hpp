// The kernels for any reducer. The elements are taken in chunks, and each chunk is sorted by its
// outputs. A thread folds a stretch of that order. The runs at the stretch's two ends become
// pieces, which are folded in the same way, until one thread takes them all. Every other run is
// whole, and joins its output's state. So each output gets its elements in their order.
#pragma once

#include <truefold/backends/gpu/labels/sort.hpp>

namespace truefold::detail::gpu {

/// Numbers the elements in about the order of memory, and those of one column by their indices.
struct ElementOrder {
  LabelShape shape;
  Period<std::int64_t> abreast{shape.abreast};
  Period<std::int64_t> length{std::max<std::int64_t>(shape.length, 1)};

  /// Some may lie beyond the last column.
  std::int64_t size() const {
    return divide_up(shape.columns, shape.abreast) * shape.abreast * shape.length;
  }

  /// The column and the index.
  TRUEFOLD_FUNCTION Both<std::int64_t, std::int64_t> operator()(std::int64_t number) const {
    const std::int64_t row = abreast.divide(number);
    const std::int64_t slab = length.divide(row);
    return {(slab - row) * abreast.size + number, row - slab * length.size};
  }
};

/// An element's key is its output. One that has none is sorted behind all others.
template <class In> struct WriteEntries {
  In input;
  ElementOrder order;
  std::int64_t first;
  std::int64_t no_key;
  Entry* entries;

  TRUEFOLD_FUNCTION void operator()(std::int64_t place) const {
    const auto [column, index] = order(first + place);
    const std::int32_t group =
        column < order.shape.columns ? input.group_at(order.shape, column, index) : -1;
    entries[place] = entry_of(group >= 0 ? order.shape.output(column, group) : no_key, place);
  }
};

template <class R> struct Pieces {
  std::int64_t* keys;
  typename R::State* states;

  TRUEFOLD_FUNCTION std::int64_t key(std::int64_t i) const { return keys[i]; }
  TRUEFOLD_FUNCTION void add(const R& reducer, typename R::State& state, std::int64_t i) const {
    state = reducer.combine(state, states[i]);
  }
};

template <class In> struct SortedElements {
  In input;
  ElementOrder order;
  std::int64_t first;
  const Entry* entries;

  TRUEFOLD_FUNCTION std::int64_t key(std::int64_t i) const { return key_of(entries[i]); }
  template <class R>
  TRUEFOLD_FUNCTION void add(const R& reducer, typename R::State& state, std::int64_t i) const {
    const Stride<1> place{key(i), order(first + place_of(entries[i])).second, 1, 1};
    input.accumulate(reducer, state, place, input.load(place.output, place.first));
  }
};

inline constexpr int fold_stretch = 32;

template <class R, class Items> struct FoldRuns {
  R reducer;
  Items items;
  std::int64_t count;
  std::int64_t no_key;
  typename R::State* totals;
  /// Two for each thread, unless there is only one.
  Pieces<R> ends;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t begin = thread * fold_stretch;
    const std::int64_t end = lesser(begin + fold_stretch, count);
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (std::int64_t i = begin; i < end;) {
      const bool is_first = i == begin;
      const std::int64_t key = items.key(i);
      typename R::State state = reducer.identity();
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (; i < end && items.key(i) == key; ++i) {
        if (key != no_key) {
          items.add(reducer, state, i);
        }
      }
      if (count > fold_stretch && (is_first || i == end)) {
        const std::int64_t piece = 2 * thread + (is_first ? 0 : 1);
        ends.keys[piece] = key;
        ends.states[piece] = state;
        if (is_first && i == end) {
          ends.keys[piece + 1] = key;
          ends.states[piece + 1] = reducer.identity();
        }
      } else if (key != no_key) {
        totals[key] = reducer.combine(totals[key], state);
      }
    }
  }
};

/// Fills `recent` with the identity. Unless `older` is null, what was there moves on to it first.
template <class R> struct RestartTotals {
  R reducer;
  typename R::State* recent;
  typename R::State* older;

  TRUEFOLD_FUNCTION void operator()(std::int64_t output) const {
    if (older != nullptr) {
      older[output] = reducer.combine(older[output], recent[output]);
    }
    recent[output] = reducer.identity();
  }
};

template <class R, class Out> struct EndTotals {
  Ending<R, Out> end;
  const typename R::State* totals;

  TRUEFOLD_FUNCTION void operator()(std::int64_t output) const { end(output, totals[output]); }
};

template <class R> class BySort {
  using State = typename R::State;

public:
  BySort(const R& reducer, const LabelShape& shape)
      : reducer_(reducer), order_{shape}, outputs_(shape.columns * shape.groups),
        chunk_(std::clamp<std::int64_t>(order_.size(), 1,
                                        fitting(1 << 28, sizeof(State), 1 << chunk_bits))),
        tables_(order_.size() > chunk_ * most_chunks ? 2 : 1),
        pieces_(chunk_ / (fold_stretch / 2 - 1) + fold_stretch) {}

  std::int64_t bytes() const { return state_bytes() + pieces_ * 8 + sort_bytes(chunk_); }

  template <class Launcher, class In, class Out>
  void run(Launcher& launcher, const In& input, const Ending<R, Out>& end, void* memory) const {
    auto* const recent = static_cast<State*>(memory);
    State* const oldest = recent + (tables_ - 1) * outputs_;
    auto* const keys = reinterpret_cast<std::int64_t*>(static_cast<char*>(memory) + state_bytes());
    auto* const entries = reinterpret_cast<Entry*>(keys + pieces_);
    launcher.each(tables_ * outputs_, RestartTotals<R>{reducer_, recent, nullptr});
    for (std::int64_t first = 0, taken = 1; first < order_.size(); first += chunk_, ++taken) {
      const std::int64_t count = std::min(chunk_, order_.size() - first);
      launcher.each(count, WriteEntries<In>{input, order_, first, outputs_, entries});
      fold(launcher,
           SortedElements<In>{input, order_, first, sort(launcher, entries, count, outputs_)},
           count, recent, {keys, oldest + outputs_});
      if (tables_ > 1 && (taken % most_chunks == 0 || first + count == order_.size())) {
        launcher.each(outputs_, RestartTotals<R>{reducer_, recent, oldest});
      }
    }
    launcher.each(outputs_, EndTotals<R, Out>{end, oldest});
  }

private:
  /// After so many the totals start anew, which keeps their chains short.
  static constexpr std::int64_t most_chunks = max_chain / 2;

  std::int64_t state_bytes() const {
    return divide_up((tables_ * outputs_ + pieces_) * std::int64_t{sizeof(State)}, 8) * 8;
  }

  template <class Launcher, class Items>
  void fold(Launcher& launcher, const Items& items, std::int64_t count, State* totals,
            const Pieces<R>& ends) const {
    const std::int64_t threads = divide_up(count, fold_stretch);
    launcher.each(threads, FoldRuns<R, Items>{reducer_, items, count, outputs_, totals, ends});
    if (threads > 1) {
      fold(launcher, ends, 2 * threads, totals,
           {ends.keys + 2 * threads, ends.states + 2 * threads});
    }
  }

  const R& reducer_;
  ElementOrder order_;
  std::int64_t outputs_;
  std::int64_t chunk_;
  std::int64_t tables_;
  std::int64_t pieces_;
};

} // namespace truefold::detail::gpu
