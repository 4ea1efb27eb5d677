// From an input's element to the summands that it stands for.
#pragma once

#include <truefold/detail/exact/terms.hpp>
#include <truefold/detail/numeric/compound.hpp>

namespace truefold::detail {

/// The real part, or the imaginary one, as a Number that holds it exactly.
template <class Number, Numeric T>
TRUEFOLD_FUNCTION Number exact_part(const T& value, [[maybe_unused]] int part = 0) {
  const auto native = to_native(value);
  if constexpr (Complex<T>) {
    return exact_part<Number>(part == 0 ? native.re : native.im);
  } else if constexpr (Floating<T> && sizeof(native) < sizeof(Number)) {
    return float_to_double(native);
  } else {
    static_assert(Floating<T> || sizeof(T) < sizeof(Number),
                  "truefold: an exact product would round a 64-bit integer: convert it first");
    return static_cast<Number>(native);
  }
}

template <Floating T> TRUEFOLD_FUNCTION T negated_if(bool condition, T value) {
  using Bits = typename FloatFormat<T>::Bits;
  return from_bits<T>(from_bits<Bits>(value) ^ (condition ? FloatFormat<T>::sign : Bits{0}));
}

/// `visit(element, part, take)` calls `take` with each of the `count` summands that the element
/// adds to a sum's real part, number 0, or to its imaginary one. `Value` is the type of that sum.
template <class T> struct Summands {};

template <Numeric T> struct Summands<T> {
  using Value = Average<T>;
  using Format = TermFormat<Scalar<T>, 1>;
  static constexpr int count = Integer<T> && sizeof(T) == sizeof(double) ? 2 : 1;

  template <class Take>
  TRUEFOLD_FUNCTION static void visit(const T& element, [[maybe_unused]] int part, Take& take) {
    if constexpr (count == 2) {
      const T low = element & T{0xffffffff};
      take(Summand<Format>{{static_cast<double>(element - low)}});
      take(Summand<Format>{{static_cast<double>(low)}});
    } else {
      take(Summand<Format>{{exact_part<Scalar<T>>(element, part)}});
    }
  }
};

template <class X, class Y>
  requires(!Integer<Product<X, Y>>)
struct Summands<Factors<X, Y>> {
  using Value = Product<X, Y>;
  using Number = Scalar<Value>;
  using Format = TermFormat<Number, 2>;
  static constexpr int count = Complex<X> && Complex<Y> ? 2 : 1;

  template <class Take>
  TRUEFOLD_FUNCTION static void visit(const Factors<X, Y>& element, int part, Take& take) {
    const auto& [x, y] = element;
    take(Summand<Format>{
        {exact_part<Number>(x, count == 2 ? 0 : part), exact_part<Number>(y, part)}});
    if constexpr (count == 2) {
      take(Summand<Format>{
          {negated_if(part == 0, exact_part<Number>(x, 1)), exact_part<Number>(y, 1 - part)}});
    }
  }
};

template <class T, class W>
  requires(!Integer<Product<T, W>>)
struct Summands<Weighted<T, W>> : Summands<Factors<T, W>> {
  template <class Take>
  TRUEFOLD_FUNCTION static void visit(const Weighted<T, W>& element, int part, Take& take) {
    Summands<Factors<T, W>>::visit({element.value, element.weight}, part, take);
  }
};

/// Stands for a Weighted element whose weight is summed too.
template <class Element> struct WithDivisor {};

template <class T, class W> struct Summands<WithDivisor<Weighted<T, W>>> {
  using Value = WeightedAverage<T, W>;
  using Number = Scalar<Value>;
  using Format = QuotientFormat<Number>;
  static constexpr int count = 2;

  template <class Take>
  TRUEFOLD_FUNCTION static void visit(const Weighted<T, W>& element, int part, Take& take) {
    using Binary = FloatFormat<Number>;
    const auto weight = exact_part<Number>(element.weight);
    take(Summand<Format>{{exact_part<Number>(element.value, part), weight}});
    // The two sums share their Marks. An infinite weight makes both infinite, and so the mean NaN.
    const auto bits = from_bits<typename Binary::Bits>(weight);
    const auto kept = (bits & Binary::infinity) != Binary::infinity ? bits : +Binary::quiet_nan;
    take(Summand<Format>{{from_bits<Number>(kept), 1}, true});
  }
};

template <class T>
concept HasSummands = requires { typename Summands<T>::Format; };

struct FindNan {
  unsigned infinities = 0;
  template <class Format> TRUEFOLD_FUNCTION void operator()(const Summand<Format>& summand) {
    const Term<Format> term = term_of(summand);
    infinities |= term.finite ? 0 : infinities_of(summand, term.sign);
  }
};

/// Whether a product is NaN if nothing is rounded, flushed or allowed to overflow.
template <HasSummands T> TRUEFOLD_FUNCTION bool is_exactly_nan(const T& element) {
  bool found = false;
  for (int part = 0; part < (Complex<typename Summands<T>::Value> ? 2 : 1); ++part) {
    FindNan find;
    Summands<T>::visit(element, part, find);
    found |= find.infinities == (plus_infinity | minus_infinity);
  }
  return found;
}

} // namespace truefold::detail
