#pragma once

#include <truefold/detail/reducer/adapters.hpp>
#include <truefold/detail/utility/tuple.hpp>

namespace truefold::detail {

/// States with an array for each of their parts, since a vector holds numbers of one type.
template <class State, int Slots> struct Apart {
  static constexpr bool has_parts = false;
  State values[Slots];

  TRUEFOLD_FUNCTION State get(int slot) const { return values[slot]; }
  TRUEFOLD_FUNCTION void set(int slot, const State& state) { values[slot] = state; }
};
template <class Inner, int Slots> struct Apart<CountedState<Inner>, Slots> {
  static constexpr bool has_parts = true;
  Apart<Inner, Slots> inner;
  Apart<std::int64_t, Slots> counts;

  TRUEFOLD_FUNCTION CountedState<Inner> get(int slot) const {
    return {inner.get(slot), counts.get(slot)};
  }
  TRUEFOLD_FUNCTION void set(int slot, const CountedState<Inner>& state) {
    inner.set(slot, state.inner);
    counts.set(slot, state.count);
  }
};
template <std::size_t... I, class... Parts, int Slots>
struct Apart<Items<std::index_sequence<I...>, Parts...>, Slots> {
  static constexpr bool has_parts = true;
  Tuple<Apart<Parts, Slots>...> parts;

  TRUEFOLD_FUNCTION Tuple<Parts...> get(int slot) const { return {{at<I>(parts).get(slot)}...}; }
  TRUEFOLD_FUNCTION void set(int slot, const Tuple<Parts...>& state) {
    (at<I>(parts).set(slot, at<I>(state)), ...);
  }
};

} // namespace truefold::detail
