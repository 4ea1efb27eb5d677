// An exact operator has one result, and a backend has its own method to reach it.
#pragma once

#include <truefold/detail/binding.hpp>
#include <truefold/detail/exact/summands.hpp>
#include <truefold/detail/exact/wide_sum.hpp>
#include <truefold/operators/sum.hpp>

namespace truefold::detail {

/// `unrounded` gives the WideSums themselves, to be merged with others.
enum class Outcome : std::uint8_t { sum, mean, unrounded };

/// One for a real sum, and two for a complex one.
template <class SumFormat, int Parts> struct WideSums {
  using Format = SumFormat;
  static constexpr int part_count = Parts;
  WideSum<Format> parts[Parts];

  /// Carries, so that up to 2^31 such sums can be added cell by cell. `round` takes the total.
  TRUEFOLD_FUNCTION WideSums summable() const {
    WideSums copy = *this;
    for (WideSum<Format>& part : copy.parts) {
      part.carry();
      part.cells[part.load] = 0;
    }
    return copy;
  }

  /// A real `Value` takes the first part, and a complex one both.
  template <class Value, bool Mean> TRUEFOLD_FUNCTION Value round() {
    Scalar<Value> results[Parts];
    for (int part = 0; part < Parts; ++part) {
      results[part] = parts[part].template round<Scalar<Value>, Mean>();
    }
    return from_bits<Value>(results);
  }
};

/// What is to be computed, from elements of type T. Each method's reducer derives from this.
template <Outcome Wanted, class T> struct ExactTask : Summands<T> {
  using Task = ExactTask;
  using Value = typename Summands<T>::Value;
  using Format = typename Summands<T>::Format;
  static constexpr Outcome outcome = Wanted;
  static constexpr bool is_mean = Wanted == Outcome::mean;
  static constexpr int parts = Complex<Value> ? 2 : 1;
  using Result = std::conditional_t<Wanted == Outcome::unrounded, WideSums<Format, parts>, Value>;
};

/// True of a single exact operator's reducer, inside any wrappers but `fuse`.
template <class R>
concept ExactReducer = requires { typename R::Task; };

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

/// An integer sum wraps, and is exact as it is.
template <Outcome Wanted, class T>
concept Wraps = Wanted == Outcome::sum && (Integer<T> || (is_weighted<T> && !HasSummands<T>));

template <Outcome Wanted, class Method, class T>
  requires(Wraps<Wanted, T> || (HasSummands<T> && !(is_weighted<T> && Wanted == Outcome::mean)))
auto make_reducer([[maybe_unused]] const Exactly<Wanted, Method>& op,
                  [[maybe_unused]] Element<T> type) {
  if constexpr (Wraps<Wanted, T>) {
    return make_reducer(Sum{}, type);
  } else {
    return op.method.template reducer<ExactTask<Wanted, T>>();
  }
}

} // namespace truefold::detail
