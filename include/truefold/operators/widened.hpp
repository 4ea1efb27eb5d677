#pragma once

#include <truefold/detail/element.hpp>
#include <truefold/detail/reducer.hpp>

namespace truefold {
namespace detail {

template <class Wide, class Op> struct Widened {
  Op op;
};

template <class Wide, class Batch> struct WidenedBatch : BatchView<Batch> {
  TRUEFOLD_FUNCTION Wide operator[](int i) const {
    return static_cast<Wide>(to_native(this->batch[i]));
  }
};

template <class Wide, class R> struct WidenedReducer : R {
  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(typename R::State& state, const Batch& batch) const {
    R::accumulate(state, WidenedBatch<Wide, Batch>{{batch}});
  }
};

template <class Wide, OperatorOn<Wide> Op, Real T>
WidenedReducer<Wide, ReducerFor<Op, Wide>> make_reducer(const Widened<Wide, Op>& widened,
                                                        Element<T> /*type*/) {
  static_assert(sizeof(Wide) >= sizeof(T), "truefold: widened<Wide> must not narrow the elements");
  return {make_reducer(widened.op, Element<Wide>{})};
}

} // namespace detail

/// `op`, on the elements converted to `Wide`: `widened<double>(Sum{})` sums floats to a double.
template <class Wide, class Op> detail::Widened<Wide, Op> widened(const Op& op) {
  static_assert(std::is_same_v<Wide, float> || std::is_same_v<Wide, double>,
                "truefold: widened<Wide> takes float or double");
  return {op};
}

} // namespace truefold
