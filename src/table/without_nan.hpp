// NumPy's nan forms of the operators, which read nothing but the values. They differ from skip_nan
// in one way: the extremes of no numbers are NaN.
#pragma once

#include <truefold/operators/min_max.hpp>
#include <truefold/operators/skip_nan.hpp>

namespace truefold::detail::table {

/// Turns the keys round, until the NaNs have wrapped from above every number to below it.
template <Floating T, Extreme Which> struct NanLastRanking : KeyMaximum<T> {
  using Key = typename KeyMaximum<T>::Key;
  using Bits = typename FloatFormat<T>::Bits;
  static constexpr Bits nan_count = 2 * FloatFormat<T>::fraction_mask;

  TRUEFOLD_FUNCTION Key term(T value) const {
    return static_cast<Key>(static_cast<Bits>(ValueRanking<T, Which>{}.term(value)) + nan_count);
  }
  TRUEFOLD_FUNCTION T value_of(Key key) const {
    return ValueRanking<T, Which>{}.value_of(static_cast<Key>(static_cast<Bits>(key) - nan_count));
  }
};

template <Floating T, Extreme Which> struct NanLastReducer : ExtremeReducer<T, Which> {
  using State = typename NanLastRanking<T, Which>::Key;

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state = this->combine(state, fold_batch(NanLastRanking<T, Which>{}, batch));
  }
  TRUEFOLD_FUNCTION T finalize(State state, std::int64_t /*count*/) const {
    return NanLastRanking<T, Which>{}.value_of(state);
  }
};

template <Extreme Which> struct NanLast {};
template <Extreme Which, Floating T>
TRUEFOLD_DETAIL_BINDS NanLastReducer<T, Which> make_reducer(NanLast<Which> /*op*/,
                                                            Element<T> /*type*/) {
  return {};
}

template <class Op> SkipNan<Op> without_nan(const Op& op) { return {op}; }
inline NanLast<Extreme::least> without_nan(Min /*op*/) { return {}; }
inline NanLast<Extreme::greatest> without_nan(Max /*op*/) { return {}; }

} // namespace truefold::detail::table
