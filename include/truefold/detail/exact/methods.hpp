// An exact operator has one result, and a backend has its own method to reach it.
#pragma once

#include <truefold/detail/exact/summands.hpp>
#include <truefold/detail/exact/superaccumulator.hpp>
#include <truefold/detail/reducer/binding.hpp>

namespace truefold::detail {

/// The last two give the Superaccumulators of a sum or a mean themselves, to be merged with others.
/// A Task is `unrounded` for both.
enum class Outcome : std::uint8_t { sum, mean, unrounded, unrounded_mean };

/// The NaN that an output holds while an estimate has left it in doubt.
template <class Number> inline constexpr auto doubt_bits = FloatFormat<Number>::quiet_nan + 1;

template <class Number> TRUEFOLD_FUNCTION Number doubtful() {
  const auto bits = doubt_bits<Number>;
  return from_bits<Number>(bits);
}
template <class Number> TRUEFOLD_FUNCTION bool is_doubtful(Number value) {
  return from_bits<typename FloatFormat<Number>::Bits>(value) == doubt_bits<Number>;
}

/// One for a real sum, and two for a complex one.
template <class SumFormat, int Parts> struct Superaccumulators {
  using Format = SumFormat;
  static constexpr int part_count = Parts;
  Superaccumulator<Format> parts[Parts];

  /// Carries, so that up to 2^31 such sums can be added cell by cell. `rounded` takes the total.
  TRUEFOLD_FUNCTION Superaccumulators summable() const {
    Superaccumulators copy = *this;
    for (Superaccumulator<Format>& part : copy.parts) {
      part.carry();
      part.cells[part.load] = 0;
    }
    return copy;
  }

  /// A real `Value` takes the first part, and a complex one both.
  template <class Value, bool Mean> TRUEFOLD_DETAIL_LONG_FUNCTION Value rounded() const {
    Scalar<Value> results[Parts];
    for (int part = 0; part < Parts; ++part) {
      results[part] = Superaccumulator<Format>(parts[part]).template round<Scalar<Value>, Mean>();
    }
    return from_bits<Value>(results);
  }
};

template <class State> inline constexpr bool is_superaccumulators = false;
template <class Format, int Parts>
inline constexpr bool is_superaccumulators<Superaccumulators<Format, Parts>> = true;

/// What is to be computed, from elements of type T. Each method's reducer derives from this.
template <Outcome Wanted, class T> struct ExactTask : Summands<T> {
  using Task = ExactTask;
  using Summed = T;
  using Value = typename Summands<T>::Value;
  using Format = typename Summands<T>::Format;
  static constexpr Outcome outcome = Wanted;
  static constexpr bool is_mean = Wanted == Outcome::mean;
  static constexpr int parts = Complex<Value> ? 2 : 1;
  using Result =
      std::conditional_t<Wanted == Outcome::unrounded, Superaccumulators<Format, parts>, Value>;
};

/// True of a single exact operator's reducer, inside any wrappers but `fuse`.
template <class R>
concept ExactReducer = requires { typename R::Task; };

/// The same, inside `fuse` too.
template <class R>
concept HoldsExact = ExactReducer<R> || requires { requires R::holds_exact; };

/// `Method` has `reducer<Task>()`.
template <Outcome Wanted, class Method> struct Exactly {
  Method method;
};
template <Outcome Wanted, class Method>
inline constexpr int exact_count<Exactly<Wanted, Method>> = 1;

/// A method that is nothing but its reducer.
template <template <class> class Reducer> struct By {
  template <class Task> Reducer<Task> reducer() const { return {}; }
};

} // namespace truefold::detail
