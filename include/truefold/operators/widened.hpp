#pragma once

#include <truefold/detail/reducer/binding.hpp>

#include <limits>

namespace truefold {
namespace detail {

/// A number that is wider already stays as it is. For an `Exact` operator, no flag flushes a float.
template <class Wide, bool Exact> struct Widen {
  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& element) const {
    if constexpr (is_factors<T>) {
      using Pair = Factors<decltype((*this)(element.x)), decltype((*this)(element.y))>;
      return Pair{(*this)(element.x), (*this)(element.y)};
    } else if constexpr (is_weighted<T>) {
      using Pair = Weighted<decltype((*this)(element.value)), decltype(element.weight)>;
      return Pair{(*this)(element.value), element.weight};
    } else if constexpr (is_values<T>) {
      return map_values(*this, element);
    } else if constexpr (Complex<T>) {
      using Part = std::common_type_t<Wide, Scalar<T>>;
      const auto z = to_native(element);
      return convert<Kokkos::complex<Part>>(Cartesian<Part>{(*this)(z.re), (*this)(z.im)});
    } else if constexpr (Exact && Floating<T> && sizeof(T) < 8 && std::is_same_v<Wide, double>) {
      return float_to_double(to_native(element));
    } else if constexpr (Floating<T>) {
      return convert<std::common_type_t<Wide, Scalar<T>>>(element);
    } else {
      static_assert(std::numeric_limits<T>::digits <= std::numeric_limits<Wide>::digits,
                    "truefold: widened<Wide> would round these integers");
      return convert<Wide>(element);
    }
  }
};

TRUEFOLD_DETAIL_HOST_ONLY
template <class Wide, class Op, class T, Side Where, class Out>
  requires is_numbers<Plain<T>>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const Widened<Wide, Op>& widened,
                                        Context<T, Where, Out> /*context*/) {
  using Map = Widen<Wide, (exact_count<Op> > 0)>;
  return mapped<Map>(reducer_for<std::invoke_result_t<Map, T>, Where, Out>(widened.op));
}

} // namespace detail

/// `op`, on the elements converted to `Wide`: `widened<double>(Sum{})` sums floats to a double.
TRUEFOLD_DETAIL_HOST_ONLY
template <class Wide, class Op>
TRUEFOLD_DETAIL_BINDS detail::Widened<Wide, Op> widened(const Op& op) {
  static_assert(std::is_same_v<Wide, float> || std::is_same_v<Wide, double>,
                "truefold: widened<Wide> takes float or double");
  return {op};
}

} // namespace truefold
