// Compiles the loops that a reducer can use, and no others.
#pragma once

#include <truefold/backends/kokkos/host/loops/columns.hpp>

namespace truefold::detail::kokkos {

template <class Reducer> struct StateLoops {
  using State = typename Reducer::State;

  static void fill(const void* reducer, void* states, int count) {
    const State identity = static_cast<const Reducer*>(reducer)->core.identity();
    TRUEFOLD_DETAIL_LANES
    for (int i = 0; i < count; ++i) {
      static_cast<State*>(states)[i] = identity;
    }
  }

  static void combine(const void* reducer, void* __restrict states, const void* __restrict later,
                      int count) {
    const auto& core = static_cast<const Reducer*>(reducer)->core;
    TRUEFOLD_DETAIL_LANES
    for (int i = 0; i < count; ++i) {
      State& own = static_cast<State*>(states)[i];
      own = core.combine(own, static_cast<const State*>(later)[i]);
    }
  }

  __attribute__((always_inline)) static void finalize(const void* reducer,
                                                      const void* __restrict states, int count,
                                                      std::int64_t length,
                                                      void* __restrict results) {
    const auto& core = static_cast<const Reducer*>(reducer)->core;
    using Result = typename std::decay_t<decltype(core)>::Result;
    TRUEFOLD_DETAIL_LANES
    for (int i = 0; i < count; ++i) {
      new (static_cast<Result*>(results) + i)
          Result(core.finalize(static_cast<const State*>(states)[i], length));
    }
  }

  TRUEFOLD_DETAIL_VECTORISED static void finalize_in_vectors(const void* reducer,
                                                             const void* states, int count,
                                                             std::int64_t length, void* results) {
    finalize(reducer, states, count, length, results);
  }
};

/// Each has the loops of the one before it.
enum class LoopSet : std::uint8_t { strided, rows, all };

template <LoopSet Set, class R, class F, class T, class... Others>
Loops loops_of(const HostReducer<R, F, T, Others...>& reducer) {
  using Reducer = HostReducer<R, F, T, Others...>;
  using Rows = RowLoops<Reducer, std::index_sequence_for<T, Others...>>;
  using States = StateLoops<Reducer>;
  Loops loops{&reducer,        Reducer::traits,  States::fill,
              States::combine, States::finalize, Rows::strided};
  if (Set == LoopSet::strided || !has_vector_unit()) {
    return loops;
  }
  if constexpr (Set == LoopSet::all && LargeBatches<R>) {
    loops.finalize = States::finalize_in_vectors;
  }
  if constexpr (Set >= LoopSet::rows) {
    loops.adjacent_rows = Rows::adjacent;
    loops.min_adjacent_length = sizeof...(Others) > 0 ? Rows::short_batch : 0;
    loops.adjacent_batch = Rows::adjacent_batch;
    loops.needs_whole_batches = HoldsExact<R>;
    loops.takes_any_order = !Ordered<R> && !UsesPositions<R>;
  }
  if constexpr (Set == LoopSet::all && sizeof(typename R::State) <= 128 && !ExactReducer<R>) {
    using Columns = ColumnLoops<Reducer, std::index_sequence_for<Others...>>;
    if constexpr (is_plain<F>) {
      loops.spaced_columns = {Columns::template add<max_depth, true>, nullptr,
                              Columns::template add<1, true>};
    }
    if constexpr (Columns::has_simd_states) {
      if (!Columns::SlotStates::suits(reducer.core)) {
        return loops;
      }
      loops.simd_state_bytes = sizeof(typename Columns::SlotStates);
      if constexpr (Columns::lie_apart) {
        loops.fill_simd_states = Columns::fill;
      } else {
        loops.start_simd_states = Columns::start;
      }
      loops.from_simd_states = Columns::to_states;
      if constexpr (requires(typename Columns::SlotStates simd_states) {
                      simd_states.review(0, 0);
                    }) {
        loops.review_simd_states = Columns::review;
      }
    }
    loops.depth = Columns::depth;
    loops.columns[0] = Columns::template add<Columns::depth>;
    loops.columns[2] = Columns::template add<1>;
    if constexpr (std::is_trivially_copyable_v<typename R::Result>) {
      if constexpr (sizeof...(Others) == 0) {
        loops.columns[1] = Columns::template add<2>;
      }
      loops.finish_columns = Columns::finish;
      if constexpr (is_plain<F> && suits_transposing(Reducer::traits)) {
        loops.tiny_rows = finalizes_in_vectors(reducer.core) ? Columns::tiny : nullptr;
      }
    }
  }
  return loops;
}

} // namespace truefold::detail::kokkos
