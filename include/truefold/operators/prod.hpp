#pragma once

#include <truefold/operators/sum.hpp>

namespace truefold {

/// The product. Integers wrap at 64 bits. Floats are multiplied in double, and only the result can
/// overflow or underflow.
struct Prod {};

namespace detail {

template <class Factor> struct Multiplication {
  TRUEFOLD_FUNCTION Factor neutral() const { return convert<Factor>(1); }
  template <class T> TRUEFOLD_FUNCTION Factor term(const T& value) const {
    return convert<Factor>(value);
  }
  TRUEFOLD_FUNCTION Factor join(Factor a, Factor b) const { return a * b; }
};

/// Multiplies in one number: integers, and floats as long as they stay in range.
template <Numeric T> struct PlainProdReducer {
  using State = std::conditional_t<Integer<T>, std::uint64_t, Precise<T>>;
  using Result = Total<T>;

  TRUEFOLD_FUNCTION State identity() const { return convert<State>(1); }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state = state * fold_batch(Multiplication<State>{}, batch);
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return a * b; }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return convert<Result>(state);
  }
};

/// For a power that is a normal double. The detour through the bits keeps -ffast-math from joining
/// two such factors.
TRUEFOLD_FUNCTION double times_power_of_two(double x, int power) {
  const double product =
      x * from_bits<double>(static_cast<std::uint64_t>(FloatFormat<double>::bias + power) << 52U);
  return from_bits<double>(magnitude_bits(product) |
                           (from_bits<std::uint64_t>(x) & FloatFormat<double>::sign));
}
TRUEFOLD_FUNCTION Cartesian<double> times_power_of_two(Cartesian<double> z, int power) {
  return {times_power_of_two(z.re, power), times_power_of_two(z.im, power)};
}

/// Stands for `significand * 2^exponent`.
template <class Number> struct Scaled {
  Number significand;
  std::int64_t exponent;

  /// A normal number gets a significand from 1 to 4. Zero, infinity and NaN stay what they are.
  TRUEFOLD_FUNCTION Scaled normalized() const {
    constexpr int bias = FloatFormat<double>::bias;
    const int field = exponent_field(significand);
    const int shift = (field < 2 * bias ? field : 2 * bias - 1) - bias;
    return {times_power_of_two(significand, -shift), exponent + shift};
  }

private:
  TRUEFOLD_FUNCTION static int exponent_field(double x) {
    return static_cast<int>(magnitude_bits(x) >> 52U);
  }
  TRUEFOLD_FUNCTION static int exponent_field(Cartesian<double> z) {
    const int re = exponent_field(z.re);
    const int im = exponent_field(z.im);
    return re < im ? im : re;
  }
};

/// The kernels multiply all kinds of subsets, such as every other element. With the exponents kept
/// apart, none of those products leaves the range.
template <Numeric T> struct ProdReducer {
  using State = Scaled<Precise<T>>;
  using Result = Total<T>;

  TRUEFOLD_FUNCTION static State scaled(const T& value) {
    // A subnormal takes two steps.
    return State{convert<Precise<T>>(value), 0}.normalized().normalized();
  }
  struct Significands : Multiplication<Precise<T>> {
    TRUEFOLD_FUNCTION Precise<T> term(const T& value) const { return scaled(value).significand; }
  };
  struct Exponents : Addition<int> {
    TRUEFOLD_FUNCTION int term(const T& value) const {
      return static_cast<int>(scaled(value).exponent);
    }
  };

  TRUEFOLD_FUNCTION State identity() const { return {convert<Precise<T>>(1), 0}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (std::is_same_v<Scalar<T>, double>) {
      const auto [significand, exponent] = fold_both(Significands{}, Exponents{}, batch);
      state = combine(state, {significand, exponent});
    } else {
      // The product of four floats is in the range of a double.
      constexpr int group = Batch::size < 4 ? Batch::size : 4;
      using Multiply = Multiplication<Precise<T>>;
      TRUEFOLD_DETAIL_UNROLL
      for (int first = 0; first < Batch::size; first += group) {
        state = combine(state, {fold_pairwise<Multiply, group, 1>(Multiply{}, batch, first), 0});
      }
    }
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return State{a.significand * b.significand, a.exponent + b.exponent}.normalized();
  }
  /// Scales in two steps, of which only the second can round.
  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    constexpr std::int64_t most = 2000;
    const auto exponent = static_cast<int>(
        state.exponent < -most ? -most : (state.exponent > most ? most : state.exponent));
    return convert<Result>(times_power_of_two(times_power_of_two(state.significand, exponent / 2),
                                              exponent - exponent / 2));
  }
};

template <class T> struct Optimistic<ProdReducer<T>> {
  static constexpr bool fails_on_underflow = true;
  static PlainProdReducer<T> from(const ProdReducer<T>& /*reducer*/) { return {}; }
};

template <Numeric T> TRUEFOLD_DETAIL_BINDS auto make_reducer(Prod /*op*/, Element<T> /*type*/) {
  if constexpr (Integer<T>) {
    return PlainProdReducer<T>{};
  } else {
    return ProdReducer<T>{};
  }
}

} // namespace detail
} // namespace truefold
