// The loops that take each element to the state which its label names.
#pragma once

#include <truefold/backends/kokkos/host/loops/loops_of.hpp>

namespace truefold::detail::kokkos {

/// Adjacent elements. That with `first_label` goes to the first of `size` states.
struct LabelledRow {
  const Strided* arrays;
  const std::int32_t* labels;
  std::uint32_t first_label;
  /// Element i has the index `index + i * index_step`.
  std::int64_t index;
  int index_step;

  // GroupStates fills in the rest.
  std::uint32_t size;
  void* states;
  /// For each `2^shift` states, the additions since their chains began. Null if none counts.
  std::uint8_t* additions;
  int shift;
  /// Whether the states are too many for the nearer caches.
  bool asks_ahead;
};

struct LabelLoops : Loops {
  /// Takes the elements from `begin` up to `end`, but stops behind one that makes its `additions`
  /// wrap round. Returns that one's number, or else `end`.
  int (*scatter)(const void*, const LabelledRow&, int begin, int end) = nullptr;
  /// Element i goes to state i. All have the same index.
  void (*across)(const void*, void* states, const Strided* arrays, int count,
                 std::int64_t index) = nullptr;
  /// So many additions to one state keep its result accurate.
  std::int64_t longest_chain = 0;
};

template <class R>
concept SumsFloats = std::is_same_v<typename R::BatchTotal, float>;

template <class Reducer, class Indices> struct LoopsByLabel;

template <class R, class F, class... Ts, std::size_t... I>
struct LoopsByLabel<HostReducer<R, F, Ts...>, std::index_sequence<I...>> {
  using Reducer = HostReducer<R, F, Ts...>;
  using State = typename R::State;
  static constexpr bool has_chains = !ExactReducer<R> && !std::is_integral_v<State>;
  /// Floats are summed in doubles, which lose less than a tenth of a float's rounding in that many.
  static constexpr std::int64_t longest_chain =
      !has_chains ? INT64_MAX : (SumsFloats<R> ? 1 << 25 : max_chain);

  static int scatter(const void* erased, const LabelledRow& given, int begin, int end) {
    // Copies, since a store to a state could change these, as far as the compiler knows.
    const Reducer reducer = *static_cast<const Reducer*>(erased);
    const LabelledRow row = given;
    const Cursors first{{Cursor<Ts>(row.arrays[I])}...};
    auto* const states = static_cast<State*>(row.states);
    const auto slot_at = [&](std::int64_t i) {
      return static_cast<std::uint32_t>(row.labels[i]) - row.first_label;
    };
    for (int i = begin; row.asks_ahead && i < end; ++i) {
      prefetch(states,
               std::int64_t{slot_at(i) < row.size ? slot_at(i) : 0} * std::int64_t{sizeof(State)},
               1);
    }
    const auto take_all = [&](bool counts, int shift) __attribute__((always_inline)) {
      TRUEFOLD_DETAIL_LANES
      for (std::int64_t i = begin; i < end; ++i) {
        if (const std::uint32_t slot = slot_at(i); __builtin_expect(slot < row.size, true)) {
          take(reducer, states[slot], first, i, row.index + i * row.index_step);
          if (counts && __builtin_expect(++row.additions[slot >> shift] == 0, false)) {
            return static_cast<int>(i);
          }
        }
      }
      return end;
    };
    if (!has_chains || row.additions == nullptr) {
      return take_all(false, 0);
    }
    return sizeof(State) <= 16 && row.shift == 0 ? take_all(true, 0) : take_all(true, row.shift);
  }

  TRUEFOLD_DETAIL_VECTORISED static void across(const void* erased, void* __restrict states,
                                                const Strided* arrays, int count,
                                                std::int64_t index) {
    constexpr int chunk = 64;
    const Reducer reducer = *static_cast<const Reducer*>(erased);
    const Cursors first{{Cursor<Ts>(arrays[I])}...};
    for (int begin = 0; begin < count; begin += chunk) {
      (at<I>(first).ask(begin, arrays[I].ahead, chunk), ...);
      TRUEFOLD_DETAIL_LANES
      for (int i = begin, end = std::min(begin + chunk, count); i < end; ++i) {
        // A copy: a vector's load of one member would wait for the stores of another.
        State state = static_cast<State*>(states)[i];
        take(reducer, state, first, i, index);
        static_cast<State*>(states)[i] = state;
      }
    }
  }

private:
  using Cursors = Tuple<Cursor<Ts>...>;

  __attribute__((always_inline)) static void take(const Reducer& reducer, State& state, Cursors own,
                                                  std::int64_t place, std::int64_t index) {
    (at<I>(own).advance(place), ...);
    reducer.accumulate(state, at<I>(own).template batch<1, true, 0>(1, index)...);
  }
};

/// The row loops of that set take the runs of one label.
template <LoopSet Set, class R, class F, class... Ts>
LabelLoops label_loops_of(const HostReducer<R, F, Ts...>& reducer) {
  using Own = LoopsByLabel<HostReducer<R, F, Ts...>, std::index_sequence_for<Ts...>>;
  LabelLoops loops{loops_of<Set>(reducer), Own::scatter, nullptr, Own::longest_chain};
  if constexpr (!Lean<R> && !ExactReducer<R> && sizeof(typename R::State) <= 64) {
    loops.across = has_vector_unit() ? Own::across : nullptr;
  }
  return loops;
}

} // namespace truefold::detail::kokkos
