// Takes a state apart into those of the operators that were fused or counted.
#pragma once

#include <truefold/operators/fuse.hpp>

namespace truefold::detail {

template <class State> inline constexpr bool is_counted_state = false;
template <class State> inline constexpr bool is_counted_state<CountedState<State>> = true;

/// Its state is the number of elements that another operator's state has taken.
struct CountOf {};

template <class Parts> std::true_type derives_from_fused(const FusedReducer<Parts>*);
std::false_type derives_from_fused(const void*);

/// Calls `visit(&its_reducer, its_state)` from left to right. A wrapper derives from the reducer in
/// it, so a visitor can overload on pointers to those, and take any other as `const void*`.
template <class Visit> struct ForEachLeaf {
  const Visit& visit;

  TRUEFOLD_DETAIL_HOST_ONLY
  template <class R, class State>
  TRUEFOLD_FUNCTION void operator()(const R& reducer, State& state) const {
    if constexpr (is_counted_state<State>) {
      (*this)(reducer, state.inner);
      const CountOf count;
      visit(&count, state.count);
    } else if constexpr (decltype(derives_from_fused(&reducer))::value) {
      each(reducer.parts, state);
    } else {
      visit(&reducer, state);
    }
  }

  TRUEFOLD_DETAIL_HOST_ONLY
  template <std::size_t... I, class... Rs, class State>
  TRUEFOLD_FUNCTION void each(const Items<std::index_sequence<I...>, Rs...>& parts,
                              State& state) const {
    ((*this)(at<I>(parts), at<I>(state)), ...);
  }
};

TRUEFOLD_DETAIL_HOST_ONLY
template <class R, class State, class Visit>
TRUEFOLD_FUNCTION void for_each_leaf(const R& reducer, State& state, const Visit& visit) {
  ForEachLeaf<Visit>{visit}(reducer, state);
}

} // namespace truefold::detail
