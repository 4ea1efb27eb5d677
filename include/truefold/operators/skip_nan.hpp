#pragma once

#include <truefold/detail/exact/summands.hpp>
#include <truefold/detail/reducer/binding.hpp>

namespace truefold {
namespace detail {

template <class Op> struct SkipNan {
  Op op;
};
template <class Op> inline constexpr int exact_count<SkipNan<Op>> = exact_count<Op>;

template <Numeric T> TRUEFOLD_FUNCTION bool has_no_nan(const T& value) { return !is_nan(value); }
template <std::size_t... I, class... Ts>
TRUEFOLD_FUNCTION bool has_no_nan(const Items<std::index_sequence<I...>, Ts...>& values) {
  return (int{is_nan(at<I>(values))} | ...) == 0;
}

template <class Batch, bool ExactProducts> struct BatchWithoutNan : BatchView<Batch> {
  TRUEFOLD_FUNCTION bool present(int i) const {
    bool is_number = true;
    if constexpr (ExactProducts) {
      is_number = !is_exactly_nan(this->batch[i]);
    } else if constexpr (is_weighted<decltype(this->batch[i])>) {
      is_number = both(has_no_nan(this->batch[i].value), has_no_nan(this->batch[i].weight));
    } else {
      is_number = has_no_nan(plain(this->batch[i]));
    }
    return this->batch.present(i) && is_number;
  }
};

template <class R, bool ExactProducts> struct SkipNanReducer : R {
  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(typename R::State& state, const Batch& batch) const {
    R::accumulate(state, BatchWithoutNan<Batch, ExactProducts>{{batch}});
  }
};

template <HasOptimisticTwin R>
struct Optimistic<SkipNanReducer<R, false>>
    : OptimisticInside<SkipNanReducer<OptimisticForm<R>, false>, R> {};

TRUEFOLD_DETAIL_HOST_ONLY
template <class Op, class T, Side Where, class Out>
  requires is_numbers<Plain<T>>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const SkipNan<Op>& skipping,
                                        Context<T, Where, Out> /*context*/) {
  const auto inner = counted(reducer_for<T, Where, Out>(skipping.op));
  constexpr bool exact_products = exact_count<Op> > 0 && is_factors<T> && HasSummands<T>;
  return SkipNanReducer<std::remove_const_t<decltype(inner)>, exact_products>{inner};
}

} // namespace detail

/// `op`, as if every NaN were masked out, and every element with a NaN weight or among its values.
TRUEFOLD_DETAIL_HOST_ONLY
template <class Op> TRUEFOLD_DETAIL_BINDS detail::SkipNan<Op> skip_nan(const Op& op) {
  return {op};
}

} // namespace truefold
