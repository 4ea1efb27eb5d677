#pragma once

#include <truefold/operators/fuse.hpp>

namespace truefold {
namespace detail {

template <class... Ops> struct Each {
  Tuple<Ops...> ops;
};
template <class... Ops> inline constexpr int exact_count<Each<Ops...>> = (exact_count<Ops> + ...);
template <class... Ops> inline constexpr bool takes_values<Each<Ops...>> = true;

/// The operator of one of an element's values. If all values are `Alike` in type, a negative Index
/// leaves the choice to `index`, and then one kernel serves them all.
template <int Index, bool Alike, class Op> struct OnValue {
  Op op;
  int index;
};
template <int Index, bool Alike, class Op>
inline constexpr int exact_count<OnValue<Index, Alike, Op>> = exact_count<Op>;

/// The value keeps the element's weight.
template <int Index> struct PickValue {
  int index = Index;

  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& element) const {
    if constexpr (is_weighted<T>) {
      return Weighted<decltype(of(element.value)), decltype(element.weight)>{of(element.value),
                                                                             element.weight};
    } else {
      return of(element);
    }
  }

  template <std::size_t... I, class... Ts>
  TRUEFOLD_FUNCTION auto of(const Items<std::index_sequence<I...>, Ts...>& values) const {
    auto value = at<(Index < 0 ? 0 : Index)>(values);
    if constexpr (Index < 0) {
      ((value = index == int{I} ? at<I>(values) : value), ...);
    }
    return value;
  }
};

template <int Index, class R>
inline constexpr bool only_adds<Mapped<PickValue<Index>, R>> = only_adds<R>;

template <class R> struct OnChosenValue : R {
  PickValue<-1> pick;

  template <class Batch> struct View : BatchView<Batch> {
    PickValue<-1> pick;
    TRUEFOLD_FUNCTION auto operator[](int i) const { return pick(this->batch[i]); }
  };

  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(typename R::State& state, const Batch& batch) const {
    R::accumulate(state, View<Batch>{{batch}, pick});
  }
};

TRUEFOLD_DETAIL_HOST_ONLY
template <int Index, bool Alike, class Op, class T, Side Where, class Out>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const OnValue<Index, Alike, Op>& own,
                                        Context<T, Where, Out> /*context*/) {
  auto reducer = reducer_for<std::invoke_result_t<PickValue<Index>, T>, Where, Out>(own.op);
  if constexpr (Index < 0) {
    return OnChosenValue<decltype(reducer)>{reducer, {own.index}};
  } else {
    return mapped<PickValue<Index>>(reducer);
  }
}

/// `each` as a fusion of one operator for each of these values.
TRUEFOLD_DETAIL_HOST_ONLY
template <class... Ops, std::size_t... I, class... Ts>
TRUEFOLD_DETAIL_BINDS auto as_fused(const Each<Ops...>& each,
                                    const Items<std::index_sequence<I...>, Ts...>* /*values*/) {
  constexpr std::size_t count = sizeof...(Ops);
  static_assert(count == 1 || count == sizeof...(Ts),
                "truefold: each() takes one operator, or one for each of the values");
  constexpr bool alike = (std::is_same_v<Ts, std::tuple_element_t<0, std::tuple<Ts...>>> && ...);
  return Fused<OnValue<int{I}, alike, std::tuple_element_t<I % count, std::tuple<Ops...>>>...>{
      {{{at<I % count>(each.ops), int{I}}}...}};
}

TRUEFOLD_DETAIL_HOST_ONLY
template <class... Ops, class T, Side Where, class Out>
  requires is_values<Plain<T>>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const Each<Ops...>& each, Context<T, Where, Out> context) {
  return make_reducer(as_fused(each, static_cast<const Plain<T>*>(nullptr)), context);
}

} // namespace detail

/// One operator for each of an element's `values`, or one for them all. The result is a
/// std::tuple, and so is an output.
TRUEFOLD_DETAIL_HOST_ONLY
template <class First, class... Rest>
TRUEFOLD_DETAIL_BINDS detail::Each<First, Rest...> each(const First& first, const Rest&... rest) {
  return {{{first}, {rest}...}};
}

} // namespace truefold
