// A few rows at a time, across many outputs that lie side by side on a CPU.
#pragma once

#include <truefold/backends/kokkos/host_buffers.hpp>
#include <truefold/backends/kokkos/host_companions.hpp>
#include <truefold/backends/kokkos/host_results.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace truefold::detail::portable {

/// Gives each slot a stretch of `rows` elements, from number `first` on. The slots are `width`
/// outputs from `output` on. With `abreast` above 1 they run on into the rows that follow.
template <class R, class T> struct Sweep {
  using State = typename R::State;
  using Result = typename R::Result;
  using Buffers = HostBuffers<R, T>;

  typename Buffers::ForSweeps& buffers;
  const R& reducer;
  const Input<T>& input;
  std::int64_t output;
  int width;
  int abreast;
  std::int64_t first;
  int rows;
  /// Whether the elements need no prefetching.
  bool is_cached = false;

  void fold(State* states) const {
    if constexpr (Stored<T> && !Lean<R>) {
      if (suits_vectors()) {
        return fold_adjacent(buffers.drafts, states);
      }
    }
    std::fill_n(states, slots(), reducer.identity());
    int row = 0;
    for (; row + depth <= rows; row += depth) {
      take_spaced<depth>(row, states);
    }
    for (; row < rows; ++row) {
      take_spaced<1>(row, states);
    }
  }

  /// For stretches that are whole outputs.
  void finish(Result* results) const {
    if constexpr (Stored<T> && !Lean<R>) {
      if (suits_vectors()) {
        return finish_adjacent(buffers.drafts, results);
      }
    }
    fold(buffers.states.data());
    finalize_each(reducer, buffers.states.data(), width, rows, results);
  }

private:
  using SlotDrafts = typename Buffers::SlotDrafts;
  static constexpr int depth = 8;
  static constexpr bool has_companions = companion_bytes_of<R> > 0;
  /// The slots that are taken between prefetches: few, so that those overlap the arithmetic.
  static constexpr int chunk_slots =
      has_companions
          ? std::bit_floor(std::clamp<unsigned>(1024 / (sizeof(T) + companion_bytes_of<R>), 8, 128))
          : std::max(4 * cache_line_bytes / int{sizeof(T)}, 8);

  int slots() const { return abreast * width; }
  TRUEFOLD_FUNCTION std::int64_t index_of(int row) const {
    return first + std::int64_t{row} * abreast;
  }
  Address<T> top() const { return input.data + input.kept(output); }
  bool suits_vectors() const {
    return input.kept.stride() == 1 && SlotDrafts::suits(reducer) && has_vector_unit();
  }

  template <int Depth>
  TRUEFOLD_FUNCTION SlotBatch<T, Depth> batch_of(int slot, int row, Address<T> element,
                                                 const std::int64_t (&offsets)[Depth]) const {
    SlotBatch<T, Depth> batch{{.first = index_of(row) + (abreast == 1 ? 0 : slot / width),
                               .step = abreast,
                               .count = Depth,
                               .output = output + (abreast == 1 ? slot : slot % width)}};
    for (int i = 0; i < Depth; ++i) {
      batch.packs[i].values[0] = element[offsets[i]];
    }
    return batch;
  }

  template <int Depth> void take_spaced(int row, State* __restrict states) const {
    std::int64_t offsets[Depth];
    input.reduced.offsets(index_of(row), abreast, offsets);
    const Address<T> start = top();
    for (int slot = 0, end = slots(); slot < end; ++slot) {
      reducer.accumulate(states[slot],
                         batch_of(slot, row, start + slot * input.kept.stride(), offsets));
    }
  }

  TRUEFOLD_DETAIL_VECTORISED void fold_adjacent(SlotDrafts& __restrict drafts,
                                                State* __restrict states) const {
    draft(drafts);
    for (int lane = 0; lane < abreast; ++lane) {
      const Stretch stretch{first + lane, abreast, rows};
      for (int slot = lane * width, end = slot + width; slot < end; ++slot) {
        states[slot] = drafts.state(reducer, slot, stretch);
      }
    }
  }

  TRUEFOLD_DETAIL_VECTORISED void finish_adjacent(SlotDrafts& __restrict drafts,
                                                  Result* __restrict results) const {
    draft(drafts);
    const Stretch whole{0, 1, rows};
    const CoreOf<R> core = core_of(reducer);
    for (int slot = 0, end = width; slot < end; ++slot) {
      results[slot] = core.finalize(drafts.state(reducer, slot, whole), whole.count);
    }
  }

  TRUEFOLD_DETAIL_VECTORISED __attribute__((noinline)) void
  draft(SlotDrafts& __restrict drafts) const {
    const T* const first_row = top() + input.reduced(first);
    for (int slot = 0, end = slots(); slot < end; ++slot) {
      drafts.start(reducer, slot, first_row[slot]);
    }
    int row = 0;
    if constexpr (requires { drafts.review(0, 0); }) {
      if (rows > 4 * depth) {
        row = take_adjacent<depth>(row, depth, drafts);
        for (int slot = 0, end = slots(); slot < end; ++slot) {
          drafts.review(slot, depth);
        }
      }
    }
    row = take_adjacent<depth>(row, rows, drafts);
    row = take_adjacent<2>(row, rows, drafts);
    take_adjacent<1>(row, rows, drafts);
  }

  /// How many bytes further to prefetch: some rows down, or with few rows, further along them.
  std::int64_t look_ahead(std::int64_t pace) const {
    constexpr auto bytes = static_cast<std::int64_t>(sizeof(T));
    if (rows < 2 * depth) {
      return slots() * bytes;
    }
    return pace * bytes * (std::abs(pace) * bytes / 4 < prefetch_distance ? 2 : 1);
  }

  /// Takes `Depth` rows at a time from `row` up to `limit`, and returns the first that it has left.
  template <int Depth>
  __attribute__((always_inline)) int take_adjacent(int row, int limit, SlotDrafts& drafts) const {
    const std::int64_t pace = std::int64_t{Depth} * abreast * input.reduced.stride();
    const std::int64_t ahead = look_ahead(pace);
    const int end = slots();
    const int chunk = is_cached ? end : chunk_slots;
    const T* start = top();
    std::int64_t offsets[Depth];
    for (bool knows_offsets = false; row + Depth <= limit; row += Depth) {
      if (knows_offsets) {
        start += pace;
      } else {
        input.reduced.offsets(index_of(row), abreast, offsets);
        knows_offsets = input.reduced.is_linear();
      }
      for (int slot = 0; slot < end; slot += chunk) {
        const int count = std::min(end - slot, chunk);
        for (int i = 0; i < Depth && !is_cached; ++i) {
          prefetch(start + offsets[i] + slot, ahead, count * sizeof(T));
        }
        if constexpr (has_companions) {
          const SlotRange range{output, index_of(row),         width, abreast, slot,
                                count,  ahead / int{sizeof(T)}};
          copy_and_add(drafts, range, row, start, offsets, reducer.companions);
        } else {
          TRUEFOLD_DETAIL_INDEPENDENT
          for (int own = slot; own < slot + count; ++own) {
            drafts.add(reducer, own, batch_of(own, row, start + own, offsets), row);
          }
        }
      }
    }
    return row;
  }

  template <int Depth, std::size_t... I, class... Us>
  __attribute__((always_inline)) void
  copy_and_add(SlotDrafts& drafts, const SlotRange& range, int row, const T* start,
               const std::int64_t (&offsets)[Depth],
               const Items<std::index_sequence<I...>, Input<Us>...>& companions) const {
    const Tuple<CompanionBlock<Us, Depth, chunk_slots>...> blocks{{{at<I>(companions), range}}...};
    TRUEFOLD_DETAIL_INDEPENDENT
    for (int number = 0, count = range.count, first_slot = range.slot; number < count; ++number) {
      const int slot = first_slot + number;
      reducer.evaluate_from(AccumulateInto<CoreOf<R>>{reducer, drafts.states[slot]},
                            batch_of(slot, row, start + slot, offsets),
                            at<I>(blocks).column(number)...);
    }
  }
};

} // namespace truefold::detail::portable
