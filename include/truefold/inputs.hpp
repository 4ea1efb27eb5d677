// Inputs that are never stored. Each takes arrays or other such inputs, whose shapes broadcast as
// in NumPy, and keeps a copy of each View.
#pragma once

#include <truefold/concepts.hpp>

#include <functional>

namespace truefold {
namespace detail {

template <class... Sources> constexpr void check_unweighted() {
  static_assert(!(is_weighted<ElementOf<Sources>> || ...),
                "truefold: only masked() takes a weighted input: apply weighted() last");
}

template <class Extent> using IndexFor = std::conditional_t<true, AsArgument<Counter>, Extent>;

template <int Rank> CounterArray<Rank> counter_along(int axis, const AxisValues& extents) {
  AxisValues strides;
  for (int other = 0; other < Rank; ++other) {
    strides.push_back(other == axis ? 1 : 0);
  }
  return {nullptr, extents, strides};
}

} // namespace detail

/// `function(x, y, ...)` of the inputs' elements. It is not called where one is masked out.
template <class Function, concepts::Input First, concepts::Input... Rest>
auto transformed(const Function& function, const First& first, const Rest&... rest) {
  using namespace detail;
  check_unweighted<First, Rest...>();
  static_assert(std::is_invocable_v<const Function&, const AsArgument<ElementOf<First>>&,
                                    const AsArgument<ElementOf<Rest>>&...>,
                "truefold: the function cannot be called with one element of each input");
  return Expression<Apply<std::decay_t<Function>>, First, Rest...>{{function}, {first, rest...}};
}

/// `x * y`, with neither conjugated. Its sum is the dot product.
template <concepts::Input X, concepts::Input Y> auto products(const X& x, const Y& y) {
  using namespace detail;
  check_unweighted<X, Y>();
  static_assert(Numeric<Plain<ElementOf<X>>> && Numeric<Plain<ElementOf<Y>>>,
                "truefold: products() takes numbers");
  return Expression<PairFactors, X, Y>{{}, {x, y}};
}

/// Several quantities of one element, for your function to return. `each` reduces them apart.
template <class First, class... Rest>
TRUEFOLD_FUNCTION detail::Values<First, Rest...> values(First first, Rest... rest) {
  return {{{first}, {rest}...}};
}

/// `values(x, y, ...)` of the inputs' elements.
template <concepts::Input First, concepts::Input... Rest>
auto zipped(const First& first, const Rest&... rest) {
  detail::check_unweighted<First, Rest...>();
  return detail::Expression<detail::Zip, First, Rest...>{{}, {first, rest...}};
}

/// Only the elements of `x` where `mask` is not zero take part.
template <concepts::Input X, class Mask> auto masked(const X& x, const Mask& mask) {
  using namespace detail;
  if constexpr (concepts::Input<Mask>) {
    check_unweighted<Mask>();
    static_assert(Real<Plain<ElementOf<Mask>>>, "truefold: a mask holds bool or real numbers");
    return Expression<ApplyMask, X, Mask>{{}, {x, mask}};
  } else {
    static_assert(never<Mask>, "truefold: a mask is an array. For a predicate, write "
                               "masked(x, transformed(predicate, x))");
    return x;
  }
}

/// Sums, means, variances and covariances use the weights; extremes and counts ignore them.
template <concepts::Input X, class Weights> auto weighted(const X& x, const Weights& weights) {
  using namespace detail;
  if constexpr (concepts::Input<Weights>) {
    check_unweighted<X, Weights>();
    static_assert(is_numbers<Plain<ElementOf<X>>> && Real<Plain<ElementOf<Weights>>>,
                  "truefold: weighted() takes numbers, and real weights");
    return Expression<AttachWeight, X, Weights>{{}, {x, weights}};
  } else {
    static_assert(never<Weights>, "truefold: weights are an array. For one weight, write "
                                  "weighted(x, HostArray(&weight)), or scale the result");
    return x;
  }
}

/// `function(i, j, ...)` of one std::int64_t index for each extent.
template <class Function, std::integral... Extents>
auto generated(const Function& function, Extents... extents) {
  constexpr int rank = sizeof...(Extents);
  static_assert(rank >= 1 && rank <= detail::max_rank,
                "truefold: generated() takes 1 to 8 extents");
  if constexpr (std::is_invocable_v<const Function&, const detail::IndexFor<Extents>&...>) {
    return [&]<int... Axis>(std::integer_sequence<int, Axis...> /*axes*/) {
      return transformed(function, detail::counter_along<rank>(Axis, {extents...})...);
    }(std::make_integer_sequence<int, rank>{});
  } else {
    static_assert(detail::never<Function>, "truefold: the function of generated() takes one index "
                                           "for each extent, and returns the element");
    return transformed(std::identity{}, detail::counter_along<rank>(0, {extents...}));
  }
}

} // namespace truefold
