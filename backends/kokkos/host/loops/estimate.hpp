// The first pass of an exact sum of short rows or of columns. Its loops are compiled once, into the
// library, since they need IEEE arithmetic as it is written.
#pragma once

#include <truefold/backends/kokkos/host/loops/loops.hpp>
#include <truefold/detail/exact/superaccumulator_reducer.hpp>

#include <optional>

namespace truefold::detail::kokkos {

enum class Terms : std::uint8_t { values, products, quotient };

/// An exact sum or mean of operands that are all floats, or all doubles.
struct Estimable {
  Terms terms;
  bool is_double;
  bool masks;
  bool divides;
};

template <class Summed> struct TermsOf {};
template <Terms Own, class Number> struct TermsAre {
  static constexpr Terms terms = Own;
  static constexpr bool is_double = std::is_same_v<Number, double>;
};
template <class T>
concept FloatOrDouble = std::is_same_v<T, float> || std::is_same_v<T, double>;
template <FloatOrDouble T> struct TermsOf<T> : TermsAre<Terms::values, T> {};
template <FloatOrDouble T> struct TermsOf<Factors<T, T>> : TermsAre<Terms::products, T> {};
template <FloatOrDouble T> struct TermsOf<Weighted<T, T>> : TermsAre<Terms::products, T> {};
template <FloatOrDouble T>
struct TermsOf<WithDivisor<Weighted<T, T>>> : TermsAre<Terms::quotient, T> {};

/// Not for a reducer that wraps this one, and so changes its elements.
template <class R, class Own = TermsOf<typename R::Summed>>
  requires std::is_same_v<R, SuperaccumulatorReducer<typename R::Summed>> &&
           requires { Own::terms; }
Estimable estimable(const R& reducer, bool masks) {
  return {Own::terms, Own::is_double, masks, reducer.divides};
}

/// They take the operands of the exact loops, and give each result or `doubtful`. That holds only
/// if the thread has_default_arithmetic, and if no sum of doubles underflows. None if this CPU
/// cannot run them.
std::optional<Loops> estimating_loops(const Estimable& task);
struct LabelLoops;
std::optional<LabelLoops> estimating_label_loops(const Estimable& task);

} // namespace truefold::detail::kokkos
