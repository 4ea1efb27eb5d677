#pragma once

#include <truefold/detail/arch/intrinsics.hpp>
#include <truefold/detail/reducer/adapters.hpp>
#include <truefold/detail/reducer/batch_extremum.hpp>
#include <truefold/detail/reducer/simd_states.hpp>

namespace truefold {

/// The row-major position of the first least element, or of the first NaN; -1 if there is none.
struct ArgMin {};
/// The row-major position of the first greatest element, or of the first NaN; -1 if there is none.
struct ArgMax {};

namespace detail {

template <Real T, Extreme Which> struct ArgExtremeReducer {
  using Ranking = TieRanking<T, Which>;
  using Key = typename Ranking::Key;
  /// The position is unsigned so that "none", which is -1 in the result, loses every tie.
  struct State {
    Key key;
    std::uint64_t position;
  };
  using Result = std::int64_t;
  static constexpr bool uses_positions = true;

  TRUEFOLD_FUNCTION State identity() const { return {Ranking{}.neutral(), ~std::uint64_t{0}}; }

  /// Most batches hold nothing better than the state, and then no position is worked out.
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    const BatchExtremum<T, Which> extremum(batch);
    const Key best = extremum.key();
    if (best < state.key) {
      return;
    }
    constexpr int span = Batch::size < 32 ? Batch::size : 32;
    TRUEFOLD_DETAIL_UNROLL
    for (int first = 0; first < Batch::size; first += span) {
      std::uint32_t ties = 0;
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < span; ++i) {
        const bool tie = batch.present(first + i) && extremum.ties(batch[first + i]);
        ties |= tie ? 1U << i : 0U;
      }
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (; ties != 0; ties &= ties - 1) {
        const std::int64_t position = batch.index(first + lowest_set_bit(ties));
        state = combine(state, {best, static_cast<std::uint64_t>(position)});
        if (batch.rising()) {
          return;
        }
      }
    }
  }

  TRUEFOLD_FUNCTION State combine(State a, State b) const {
    const bool second = b.key > a.key || (b.key == a.key && b.position < a.position);
    return {second ? b.key : a.key, second ? b.position : a.position};
  }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return static_cast<Result>(state.position);
  }
};

/// Keeps the number of each slot's best element so far, and works out its position at the end.
template <class T, Extreme Which, int Slots>
struct SimdStates<Positioned<ArgExtremeReducer<T, Which>>, Slots> {
  using R = Positioned<ArgExtremeReducer<T, Which>>;
  using Key = typename R::Key;
  /// As wide as a key, so that one comparison chooses both.
  using Number = std::make_unsigned_t<Key>;
  static_assert(max_stretch - 1 <= std::numeric_limits<Number>::max());
  Key keys[Slots];
  Number numbers[Slots];

  /// The first of equal elements stays.
  static bool suits(const R& reducer) { return reducer.rising; }

  TRUEFOLD_FUNCTION void start(const R& reducer, int slot, const T& /*first*/) {
    keys[slot] = reducer.identity().key;
    numbers[slot] = 0;
  }
  template <class Batch>
  TRUEFOLD_FUNCTION void add(const R& /*reducer*/, int slot, const Batch& batch, int taken) {
    Key best = keys[slot];
    Number number = numbers[slot];
    for (int i = 0; i < Batch::size && batch.present(i); ++i) {
      const Key key = typename R::Ranking{}.term(batch[i]);
      number = key > best ? static_cast<Number>(taken + i) : number;
      best = key > best ? key : best;
    }
    keys[slot] = best;
    numbers[slot] = number;
  }
  TRUEFOLD_FUNCTION typename R::State state(const R& reducer, int slot,
                                            const Stretch& stretch) const {
    const int distance = static_cast<int>(numbers[slot]) * stretch.step;
    const std::int64_t index = stretch.first + distance;
    return {keys[slot],
            static_cast<std::uint64_t>(reducer.start + index * reducer.positions.stride())};
  }
};

template <Real T>
TRUEFOLD_DETAIL_BINDS ArgExtremeReducer<T, Extreme::least> make_reducer(ArgMin /*op*/,
                                                                        Element<T> /*type*/) {
  return {};
}
template <Real T>
TRUEFOLD_DETAIL_BINDS ArgExtremeReducer<T, Extreme::greatest> make_reducer(ArgMax /*op*/,
                                                                           Element<T> /*type*/) {
  return {};
}

template <> inline constexpr bool ignores_weights<ArgMin> = true;
template <> inline constexpr bool ignores_weights<ArgMax> = true;

} // namespace detail
} // namespace truefold
