// The elements of products(x, y) and weighted(x, w), which keep both of their numbers.
#pragma once

#include <truefold/detail/numeric/numbers.hpp>

namespace truefold::detail {

/// The narrower of float and double that holds a T, as far as either does.
template <Numeric T> using Holding = std::conditional_t<sizeof(T) <= 2, float, Scalar<T>>;

template <Numeric X, Numeric Y> auto product_type() {
  if constexpr (Integer<X> && Integer<Y>) {
    return std::conditional<std::is_signed_v<X> || std::is_signed_v<Y>, std::int64_t,
                            std::common_type_t<Total<X>, Total<Y>>>{};
  } else {
    using Part = std::common_type_t<Holding<X>, Holding<Y>>;
    return std::conditional<Complex<X> || Complex<Y>, Kokkos::complex<Part>, Part>{};
  }
}
template <Numeric X, Numeric Y> using Product = typename decltype(product_type<X, Y>())::type;

template <Numeric X, Numeric Y> TRUEFOLD_FUNCTION Product<X, Y> multiply(const X& x, const Y& y) {
  using Result = Product<X, Y>;
  if constexpr (Complex<Y> && !Complex<X>) {
    return multiply(y, x);
  } else {
    // Unsigned integers wrap. A real factor stays real, or an infinite part would meet its zero.
    using Left = std::conditional_t<Integer<Result>, std::uint64_t, Native<Result>>;
    using Right = std::conditional_t<Complex<X> && !Complex<Y>, Scalar<Result>, Left>;
    return convert<Result>(convert<Left>(x) * convert<Right>(y));
  }
}

/// A product that has not been formed, so that an operator may form it in more precision.
template <class X, class Y> struct Factors {
  X x;
  Y y;
};

template <class T, class W> struct Weighted {
  T value;
  W weight;
};

/// The result of a weighted mean: weights in double make it a double, as they do in NumPy.
template <class T, class W> using WeightedAverage = Average<Product<Average<T>, W>>;

template <class T> inline constexpr bool is_factors = false;
template <class X, class Y> inline constexpr bool is_factors<Factors<X, Y>> = true;
template <class T> inline constexpr bool is_weighted = false;
template <class T, class W> inline constexpr bool is_weighted<Weighted<T, W>> = true;

/// The one value that an element stands for: a product is formed, and a weight is dropped.
template <class T> TRUEFOLD_FUNCTION auto plain(const T& element) {
  if constexpr (is_factors<T>) {
    return multiply(element.x, element.y);
  } else if constexpr (is_weighted<T>) {
    return element.value;
  } else {
    return element;
  }
}
template <class T> using Plain = decltype(detail::plain(std::declval<const T&>()));

} // namespace truefold::detail
