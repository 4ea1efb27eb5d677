// The elements of products(x, y), weighted(x, w) and zipped(x, y), which keep all their numbers.
#pragma once

#include <truefold/detail/numeric/numbers.hpp>
#include <truefold/detail/utility/tuple.hpp>

#include <tuple>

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

template <class... Ts> struct Values : Tuple<Ts...> {
  /// For a structured binding.
  template <std::size_t Index> TRUEFOLD_FUNCTION auto get() const { return at<Index>(*this); }
};

/// The result of a weighted mean: weights in double make it a double, as they do in NumPy.
template <class T, class W> using WeightedAverage = Average<Product<Average<T>, W>>;

template <class T> inline constexpr bool is_values = false;
template <class... Ts> inline constexpr bool is_values<Values<Ts...>> = true;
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

/// A number, or Values that are all numbers.
template <class T> inline constexpr bool is_numbers = Numeric<T>;
template <class... Ts> inline constexpr bool is_numbers<Values<Ts...>> = (Numeric<Ts> && ...);

/// Values of `map(value)`.
template <class Map, std::size_t... I, class... Ts>
TRUEFOLD_FUNCTION auto map_values(const Map& map,
                                  const Items<std::index_sequence<I...>, Ts...>& all) {
  return Values<decltype(map(at<I>(all)))...>{{{map(at<I>(all))}...}};
}

} // namespace truefold::detail

template <class... Ts>
struct std::tuple_size<truefold::detail::Values<Ts...>>
    : std::integral_constant<std::size_t, sizeof...(Ts)> {};
template <std::size_t Index, class... Ts>
struct std::tuple_element<Index, truefold::detail::Values<Ts...>>
    : std::tuple_element<Index, std::tuple<Ts...>> {};
