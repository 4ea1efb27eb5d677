// The loops along rows.
#pragma once

#include <truefold/backends/kokkos/host/loops/cursor.hpp>
#include <truefold/detail/exact/methods.hpp>

namespace truefold::detail::kokkos {

/// A reducer, and the formula that gives its elements from arrays of T and of the Others.
template <class R, class F, class T, class... Others> struct HostReducer {
  using State = typename R::State;
  static constexpr KernelTraits traits = [] {
    KernelTraits own = kernel_traits<R, T>();
    own.secondary_bytes = (0 + ... + static_cast<int>(sizeof(Others)));
    return own;
  }();

  /// That of its batches.
  static constexpr int word_bytes =
      sizeof...(Others) > 0 && !F::calls_user && std::min({sizeof(T), sizeof(Others)...}) >= 4
          ? std::min<int>(sizeof(T), 8)
          : 0;

  R core;
  F formula = {};

  template <class... Batches>
  TRUEFOLD_FUNCTION void accumulate(State& state, const Batches&... batches) const {
    apply_formula(formula, AccumulateInto<R>{core, state}, batches...);
  }
};

/// Only its first `count` elements are present, but all can be read.
template <class T, int Size, int WordBytes> struct ShortBatch : RowBatch<T, Size, true, WordBytes> {
  using Count = std::conditional_t<WordBytes == 8, std::int64_t, int>;
  Count count;

  TRUEFOLD_FUNCTION bool present(int i) const { return i < count; }
  const T* in_place() const = delete;
};

template <class Reducer, class Indices> struct RowLoops;

template <class R, class F, class... Ts, std::size_t... I>
struct RowLoops<HostReducer<R, F, Ts...>, std::index_sequence<I...>> {
  using Reducer = HostReducer<R, F, Ts...>;
  using State = typename R::State;
  static constexpr int word_bytes = Reducer::word_bytes;
  static constexpr int short_batch = min_dealt_size / 2;
  /// Several operands of a large state leave no registers for the lanes of a large batch.
  static constexpr int adjacent_batch =
      SmallBatches<R> || (word_bytes > 0 && !HoldsExact<R> && !LargeBatches<R> &&
                          (word_bytes > 4 || sizeof(State) > 8))
          ? min_dealt_size
          : max_batch_size;

  static void strided(const void* reducer, void* states, const RowBlock& block) {
    for_each_row(states, block, [&](State& state, Row row) __attribute__((always_inline)) {
      row.template take<8, false>(*static_cast<const Reducer*>(reducer), state);
      row.template take<1, false>(*static_cast<const Reducer*>(reducer), state);
    });
  }

  TRUEFOLD_DETAIL_VECTORISED static void adjacent(const void* erased, void* states,
                                                  const RowBlock& block) {
    const Reducer& reducer = *static_cast<const Reducer*>(erased);
    const Aheads ahead{sizeof...(Ts) == 1 ? look_ahead(block) : block.arrays[I].ahead...};
    for_each_row(states, block, [&](State& state, Row row) __attribute__((always_inline)) {
      if constexpr (sizeof...(Ts) > 1) {
        row.take_odd(reducer, state, ahead);
      }
      row.template take<adjacent_batch, true>(reducer, state, ahead);
      if constexpr (adjacent_batch > min_dealt_size) {
        row.template take<min_dealt_size, true>(reducer, state, ahead);
      }
      if constexpr (sizeof...(Ts) == 1) {
        row.template take_rest<short_batch>(reducer, state);
      }
    });
  }

  /// Part of a row of one array, whose next min_dealt_size elements can be read too. Rows of all
  /// lengths end alike, which spares a CPU its wrong guesses.
  TRUEFOLD_DETAIL_VECTORISED static void padded(const void* erased, void* state, const void* data,
                                                std::int64_t index, std::int64_t stop) {
    const Reducer& reducer = *static_cast<const Reducer*>(erased);
    std::conditional_t<sizeof(State) <= 64, State, State&> own = *static_cast<State*>(state);
    Row row{{{Cursor<Ts>({data})}...}, {1}, index, stop - 1};
    const Aheads ahead{row_lead};
    row.template take<min_dealt_size, true>(reducer, own, ahead);
    row.template ask_ahead<min_dealt_size>(ahead);
    reducer.accumulate(
        own, ShortBatch<Ts, min_dealt_size, sizeof(Ts) < 4 ? 0 : std::min<int>(sizeof(Ts), 8)>{
                 {at<I>(row.next).next, 1, row.index}, static_cast<int>(stop - row.index)}...);
    if constexpr (sizeof(State) <= 64) {
      *static_cast<State*>(state) = own;
    }
  }

private:
  using Aheads = std::array<std::int64_t, sizeof...(Ts)>;

  /// What is left of a row: the elements from number `index` up to `stop`.
  struct Row {
    Tuple<Cursor<Ts>...> next;
    std::int64_t steps[sizeof...(Ts)];
    std::int64_t index;
    std::int64_t stop;

    template <int Size, bool Adjacent>
    __attribute__((always_inline)) void take_one(const Reducer& reducer, State& state) {
      reducer.accumulate(
          state, at<I>(next).template batch<Size, Adjacent, Adjacent ? word_bytes : 0>(steps[I],
                                                                                       index)...);
      (at<I>(next).advance(Size * (Adjacent && sizeof...(Ts) == 1 ? 1 : steps[I])), ...);
      index += Size;
    }

    template <int Size, bool Adjacent>
    __attribute__((always_inline)) void take(const Reducer& reducer, State& state,
                                             const Aheads& ahead = {}) {
      TRUEFOLD_DETAIL_LANES
      while (index + Size <= stop) {
        ask_ahead<Size>(ahead);
        take_one<Size, Adjacent>(reducer, state);
      }
    }

    template <int Size> __attribute__((always_inline)) void ask_ahead(const Aheads& ahead) const {
      ((ahead[I] != 0 ? at<I>(next).ask(0, ahead[I], Size) : void()), ...);
    }

    /// Takes the first few elements, and leaves whole batches. It reads `short_batch` at a time.
    __attribute__((always_inline)) void take_odd(const Reducer& reducer, State& state,
                                                 const Aheads& ahead) {
      TRUEFOLD_DETAIL_LANES
      for (auto left = static_cast<int>((stop - index) & (min_dealt_size - 1)); left > 0;) {
        const int count = (left - 1) % short_batch + 1;
        ask_ahead<short_batch>(ahead);
        [&]<class T, class... Others>(const Cursor<T>& primary, const Cursor<Others>&... others)
            __attribute__((always_inline)) {
              reducer.accumulate(
                  state, ShortBatch<T, short_batch, word_bytes>{{primary.next, 1, index}, count},
                  others.template batch<short_batch, true, word_bytes>(1, index)...);
            }(at<I>(next)...);
        (at<I>(next).advance(count * steps[I]), ...);
        index += count;
        left -= count;
      }
    }

    /// Takes fewer than 2 * Size adjacent elements, in one batch for each bit of their number.
    template <int Size>
    __attribute__((always_inline)) void take_rest(const Reducer& reducer, State& state) {
      if (((stop - index) & Size) != 0) {
        take_one<Size, true>(reducer, state);
      }
      if constexpr (Size > 1) {
        take_rest<Size / 2>(reducer, state);
      }
    }
  };

  template <class Take>
  __attribute__((always_inline)) static void for_each_row(void* states, const RowBlock& block,
                                                          const Take& take) {
    Tuple<Cursor<Ts>...> next{{Cursor<Ts>(block.arrays[I])}...};
    const std::int64_t length = block.length;
    std::int64_t first = block.first;
    State* place = static_cast<State*>(states);
    const int states_on = block.is_one_output ? 0 : 1;
    for (int rows = block.rows; rows > 0; --rows, place += states_on) {
      State& own = *place;
      // A small state is copied, so that it stays in registers.
      std::conditional_t<sizeof(State) <= 64, State, State&> state = own;
      take(state, Row{next, {block.arrays[I].step...}, first, first + length});
      (at<I>(next).advance(block.arrays[I].spacing), ...);
      first += states_on == 0 ? length : 0;
      if constexpr (sizeof(State) <= 64) {
        own = state;
      }
    }
  }

  /// Short rows ask for a later row. Along a long one, the CPU's own prefetcher is faster, unless
  /// the work on a large state holds the loads up.
  static std::int64_t look_ahead(const RowBlock& block) {
    constexpr std::int64_t bytes = Reducer::traits.element_bytes;
    if (block.length * bytes > 2 * row_lead) {
      return sizeof(State) > sizeof(double) ? row_lead : 0;
    }
    return rows_ahead(block.arrays[0].spacing * bytes);
  }
};

} // namespace truefold::detail::kokkos
