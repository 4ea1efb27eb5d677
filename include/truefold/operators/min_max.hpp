#pragma once

#include <truefold/detail/reducer/batch_extremum.hpp>
#include <truefold/detail/reducer/reducer.hpp>

namespace truefold {

/// The least element. NaN propagates, and -0 is less than +0.
struct Min {};
/// The greatest element. NaN propagates, and +0 is greater than -0.
struct Max {};

namespace detail {

template <Real T, Extreme Which> struct ExtremeReducer {
  using Ranking = ValueRanking<T, Which>;
  using State = typename Ranking::Key;
  using Result = T;

  TRUEFOLD_FUNCTION State identity() const { return Ranking{}.neutral(); }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    // That instruction puts -0 below +0 too.
    if constexpr (std::is_same_v<T, float>) {
      state = combine(state, Ranking{}.term(fold_batch(BetterFloat<T, Which>{}, batch)));
    } else
#endif
    {
      state = combine(state, fold_batch(Ranking{}, batch));
    }
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return Ranking{}.join(a, b); }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return Ranking{}.value_of(state);
  }
};

template <Real T>
TRUEFOLD_DETAIL_BINDS ExtremeReducer<T, Extreme::least> make_reducer(Min /*op*/,
                                                                     Element<T> /*type*/) {
  return {};
}
template <Real T>
TRUEFOLD_DETAIL_BINDS ExtremeReducer<T, Extreme::greatest> make_reducer(Max /*op*/,
                                                                        Element<T> /*type*/) {
  return {};
}

template <> inline constexpr bool ignores_weights<Min> = true;
template <> inline constexpr bool ignores_weights<Max> = true;

} // namespace detail
} // namespace truefold
