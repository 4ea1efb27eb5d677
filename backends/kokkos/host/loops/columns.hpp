// The loops across many outputs that lie side by side. Each output has a slot in the SimdStates.
#pragma once

#include <truefold/backends/kokkos/host/loops/rows.hpp>
#include <truefold/detail/reducer/apart.hpp>

#include <memory>

namespace truefold::detail::kokkos {

/// States that lie Apart, as the SimdStates of any reducer. The spare slots keep the arrays from
/// sharing their sets in the cache.
template <class R, int Slots> struct StatesApart : Apart<typename R::State, Slots + 16> {
  static bool suits(const R& /*reducer*/) { return true; }
  TRUEFOLD_FUNCTION auto state(const R& /*reducer*/, int slot, const Stretch& /*stretch*/) const {
    return this->get(slot);
  }
};

template <class Reducer, class Indices> struct ColumnLoops;

template <class R, class F, class T, class... Others, std::size_t... I>
struct ColumnLoops<HostReducer<R, F, T, Others...>, std::index_sequence<I...>> {
  using Reducer = HostReducer<R, F, T, Others...>;
  using State = typename R::State;
  using Result = typename R::Result;
  static constexpr bool lie_apart =
      (sizeof...(Others) > 0 || requires { R::lies_apart; }) && Apart<State, 1>::has_parts;
  using SlotStates = std::conditional_t<lie_apart, StatesApart<R, max_slots(Reducer::traits)>,
                                        SimdStates<R, max_slots(Reducer::traits)>>;
  static constexpr bool has_simd_states = lie_apart || (is_plain<F> && HasSimdStates<R>);

  /// More rows of several operands would be more streams than a CPU's prefetcher follows. Narrow
  /// elements have more time for that, and less to load and store their states. So has a reducer
  /// with much to do for each batch.
  static constexpr int depth =
      sizeof...(Others) == 0 ? max_depth : (sizeof(T) < 8 || LargeBatches<R> ? 4 : 2);

  template <int Depth, bool Spaced = false>
  TRUEFOLD_DETAIL_VECTORISED static void add(const void* erased, void* __restrict simd_states,
                                             const ColumnBlock& block) {
    if constexpr (sizeof...(Others) > 0) {
      add_several<Depth>(*static_cast<const Reducer*>(erased), simd_states, block);
    } else {
      add_one<Depth, Spaced>(*static_cast<const Reducer*>(erased), simd_states, block);
    }
  }

  TRUEFOLD_DETAIL_VECTORISED static void finish(const void* reducer,
                                                const void* __restrict simd_states, int count,
                                                int length, void* __restrict results) {
    const R core = static_cast<const Reducer*>(reducer)->core;
    TRUEFOLD_DETAIL_LANES
    for (int slot = 0; slot < count; ++slot) {
      if constexpr (has_simd_states) {
        static_cast<Result*>(results)[slot] = core.finalize(
            static_cast<const SlotStates*>(simd_states)->state(core, slot, {0, 1, length}), length);
      } else {
        static_cast<Result*>(results)[slot] =
            core.finalize(static_cast<const State*>(simd_states)[slot], length);
      }
    }
  }

  TRUEFOLD_DETAIL_VECTORISED static void start(const void* reducer, void* __restrict simd_states,
                                               const ColumnBlock& block) {
    const T* const row = static_cast<const T*>(block.data) + block.offsets[0];
    TRUEFOLD_DETAIL_LANES
    for (int own = 0, first = block.slot, end = block.slots; own < end; ++own) {
      static_cast<SlotStates*>(simd_states)
          ->start(static_cast<const Reducer*>(reducer)->core, first + own, row[own]);
    }
  }

  TRUEFOLD_DETAIL_VECTORISED static void fill(const void* reducer, void* simd_states, int count) {
    const State identity = static_cast<const Reducer*>(reducer)->core.identity();
    TRUEFOLD_DETAIL_LANES
    for (int slot = 0; slot < count; ++slot) {
      static_cast<SlotStates*>(simd_states)->set(slot, identity);
    }
  }

  TRUEFOLD_DETAIL_VECTORISED static void review(void* simd_states, int slots, int taken) {
    TRUEFOLD_DETAIL_LANES
    for (int slot = 0; slot < slots; ++slot) {
      static_cast<SlotStates*>(simd_states)->review(slot, taken);
    }
  }

  TRUEFOLD_DETAIL_VECTORISED static void to_states(const void* reducer,
                                                   const void* __restrict simd_states, int first,
                                                   int count, const Stretch& stretch,
                                                   void* __restrict states) {
    TRUEFOLD_DETAIL_LANES
    for (int slot = first; slot < first + count; ++slot) {
      static_cast<State*>(states)[slot] =
          static_cast<const SlotStates*>(simd_states)
              ->state(static_cast<const Reducer*>(reducer)->core, slot, stretch);
    }
  }

  static void tiny(const void* reducer, const void* rows, int length, int count, void* results) {
    static_assert(max_tiny_length == 4);
    (length == 2 ? tiny_of<2> : (length == 3 ? tiny_of<3> : tiny_of<4>))(
        static_cast<const Reducer*>(reducer)->core, static_cast<const T*>(rows), count,
        static_cast<Result*>(results));
  }

private:
  /// A copy, since a store to a state could change the block, as far as the compiler knows.
  struct Indices {
    std::int64_t first;
    int width;
    int abreast;

    template <int Depth> TRUEFOLD_FUNCTION auto batch(int row, int slot) const {
      SlotBatch<T, Depth, Reducer::word_bytes> own{};
      own.first = first + std::int64_t{row} * abreast + (abreast == 1 ? 0 : slot / width);
      own.step = abreast;
      own.count = Depth;
      return own;
    }
  };

  template <class... Batches>
  __attribute__((always_inline)) static void accumulate(const Reducer& reducer, void* simd_states,
                                                        int slot, const Batches&... batches) {
    if constexpr (lie_apart) {
      State state = static_cast<SlotStates*>(simd_states)->get(slot);
      reducer.accumulate(state, batches...);
      static_cast<SlotStates*>(simd_states)->set(slot, state);
    } else {
      reducer.accumulate(static_cast<State*>(simd_states)[slot], batches...);
    }
  }

  template <int Depth, bool Spaced>
  __attribute__((always_inline)) static void
  add_one(const Reducer& reducer, void* __restrict simd_states, const ColumnBlock& block) {
    // The slots between two prefetches are few, so that those overlap the arithmetic.
    constexpr int chunk = std::max(4 * cache_line_bytes / Reducer::traits.element_bytes, 8);
    const T* top = static_cast<const T*>(block.data);
    // One by one, since a wide load would wait for the narrow stores that have just filled them.
    std::int64_t offsets[Depth];
    for (int i = 0; i < Depth; ++i) {
      offsets[i] = *static_cast<const volatile std::int64_t*>(block.offsets + i);
    }
    const Indices indices{block.first, block.width, block.abreast};
    const std::int64_t ahead = Spaced ? 0 : block.ahead;
    const std::int64_t spacing = Spaced ? block.spacing : 1;
    const int first_slot = block.slot;
    const int slots = block.slots;
    for (int row = block.row; row + Depth <= block.row_end; row += Depth, top += block.pace) {
      for (int first = 0, end = 0; first < slots; first = end) {
        end = ahead != 0 ? std::min(first + chunk, slots) : slots;
        for (int i = 0; i < Depth && ahead != 0; ++i) {
          prefetch(top + offsets[i] + first, ahead, (end - first) * sizeof(T));
        }
        TRUEFOLD_DETAIL_INDEPENDENT
        TRUEFOLD_DETAIL_LANES
        for (int own = first; own < end; ++own) {
          const int slot = first_slot + own;
          auto batch = indices.template batch<Depth>(row, slot);
          for (int i = 0; i < Depth; ++i) {
            batch.packs[i].values[0] = top[own * spacing + offsets[i]];
          }
          if constexpr (has_simd_states && !lie_apart && !Spaced) {
            static_cast<SlotStates*>(simd_states)->add(reducer.core, slot, batch, row);
          } else {
            accumulate(reducer, simd_states, slot, batch);
          }
        }
      }
    }
  }

  template <int Depth>
  __attribute__((always_inline)) static void
  add_several(const Reducer& reducer, void* __restrict simd_states, const ColumnBlock& block) {
    const Strided* const arrays = block.operands;
    Cursor<T> primary(arrays[0]);
    Tuple<Cursor<Others>...> others{{Cursor<Others>(arrays[I + 1])}...};
    const Indices indices{block.first, block.width, block.abreast};
    const int slots = block.slots;
    for (int row = block.row; row + Depth <= block.row_end; row += Depth) {
      for (int first = 0; first < slots; first += band_slots) {
        const auto ask = [&](const auto& cursor, const Strided& array)
                             __attribute__((always_inline)) {
                               for (int i = 0; i < Depth && array.ahead != 0; ++i) {
                                 cursor.ask(first + i * array.step, array.ahead, band_slots);
                               }
                             };
        ask(primary, arrays[0]);
        (ask(at<I>(others), arrays[I + 1]), ...);
        const int first_slot = block.slot + first;
        const int count = std::min(band_slots, slots - first);
        [&](const Band<T, Depth>& values, const auto&... bands) __attribute__((always_inline)) {
          TRUEFOLD_DETAIL_INDEPENDENT
          TRUEFOLD_DETAIL_LANES
          for (int own = 0; own < count; ++own) {
            auto batch = indices.template batch<Depth>(row, first_slot + own);
            for (int i = 0; i < Depth; ++i) {
              batch.packs[i].values[0] = values.data[own + i * values.step];
            }
            accumulate(reducer, simd_states, first_slot + own, batch, bands.column(own)...);
          }
        }(primary.template band<Depth>(arrays[0], first, count),
          at<I>(others).template band<Depth>(arrays[I + 1], first, count)...);
      }
      primary.advance(Depth * arrays[0].step);
      (at<I>(others).advance(Depth * arrays[I + 1].step), ...);
    }
  }

  /// With the length as a constant, one pass of vector instructions goes from rows to results.
  template <int Length>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a copy stays in registers.
  TRUEFOLD_DETAIL_VECTORISED static void tiny_of(const R reducer, const T* __restrict rows,
                                                 std::int64_t count, Result* __restrict results) {
    // GCC would not move a test out of so long a loop.
    if (!finalizes_in_vectors(reducer)) {
      __builtin_unreachable();
    }
    TRUEFOLD_DETAIL_LANES
    for (std::int64_t row = 0; row < count; ++row) {
      SlotBatch<T, TinyBatch<T, Length>::size> batch{{.first = 0, .step = 1, .count = Length}};
      for (int i = 0; i < Length; ++i) {
        batch.packs[i].values[0] = rows[row * Length + i];
      }
      if constexpr (has_simd_states && !lie_apart) {
        SimdStates<R, 1> own;
        own.start(reducer, 0, batch[0]);
        own.add(reducer, 0, batch, 0);
        results[row] = reducer.finalize(own.state(reducer, 0, {0, 1, Length}), Length);
      } else {
        State state = reducer.identity();
        reducer.accumulate(state, batch);
        results[row] = reducer.finalize(state, Length);
      }
    }
  }
};

} // namespace truefold::detail::kokkos
