#pragma once

#include <truefold/operators/sum.hpp>

namespace truefold {

/// The sum of the magnitudes.
struct Norm1 {};
/// The square root of the sum of the squared magnitudes. No square overflows or underflows.
struct Norm2 {};
/// The greatest magnitude.
struct NormInf {};

namespace detail {

struct Magnitude {
  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& value) const {
    return magnitude(value);
  }
};

template <Numeric T> struct NormInfReducer {
  using Result = Scalar<T>;
  using State = typename FloatFormat<Result>::Bits;

  struct Greatest {
    TRUEFOLD_FUNCTION State neutral() const { return 0; }
    TRUEFOLD_FUNCTION State term(const T& value) const { return magnitude_bits(magnitude(value)); }
    TRUEFOLD_FUNCTION State join(State a, State b) const { return a < b ? b : a; }
  };

  TRUEFOLD_FUNCTION State identity() const { return 0; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state = combine(state, fold_batch(Greatest{}, batch));
  }
  TRUEFOLD_FUNCTION State combine(State a, State b) const { return Greatest{}.join(a, b); }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return state > FloatFormat<Result>::infinity ? quiet_nan<Result>() : from_bits<Result>(state);
  }
};

template <Numeric T> struct Squares : Addition<double> {
  TRUEFOLD_FUNCTION double term(const T& value) const {
    const auto precise = convert<Precise<T>>(value);
    return dot(precise, precise);
  }
};

/// For elements whose squares all lie well inside a double's range.
template <Numeric T> struct Norm2Reducer : SumReducer<double> {
  using Result = Scalar<T>;
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    state += fold_batch(Squares<T>{}, batch);
  }
  TRUEFOLD_FUNCTION Result finalize(State state, std::int64_t /*count*/) const {
    return static_cast<Result>(std::sqrt(state));
  }
};

/// For doubles. A batch whose squares sum to between 2^-900 and 2^900 has lost nothing. Any other
/// is summed again, scaled by 2^600 or 2^-600, into a total of its own.
template <Numeric T> struct ScaledNorm2Reducer {
  struct State {
    double small;
    double middle;
    double large;
  };
  using Result = double;
  static constexpr bool small_batches = Real<T>;

  struct ScaledSquares : Addition<double> {
    double scale;
    /// The detour through the bits keeps -ffast-math from squaring before it scales.
    TRUEFOLD_FUNCTION double term(double value) const {
      const auto scaled = from_bits<double>(magnitude_bits(value * scale));
      return scaled * scaled;
    }
    template <Complex Z> TRUEFOLD_FUNCTION double term(const Z& value) const {
      return term(to_native(value).re) + term(to_native(value).im);
    }
  };

  TRUEFOLD_FUNCTION State identity() const { return {}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    const double squares = fold_batch(Squares<T>{}, batch);
    const bool large = magnitude_bits(squares) > magnitude_bits(0x1p900);
    if (large || magnitude_bits(squares) < magnitude_bits(0x1p-900)) {
      const double scaled = fold_batch(ScaledSquares{{}, large ? 0x1p-600 : 0x1p600}, batch);
      state = combine(state, {large ? 0 : scaled, 0, large ? scaled : 0});
    } else {
      state.middle += squares;
    }
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return {a.small + b.small, a.middle + b.middle, a.large + b.large};
  }
  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    if (!is_zero(state.large)) {
      return std::ldexp(std::sqrt(state.large + std::ldexp(state.middle, -1200)), 600);
    }
    if (is_zero(state.small)) {
      return std::sqrt(state.middle);
    }
    return is_zero(state.middle) ? std::ldexp(std::sqrt(state.small), -600)
                                 : std::sqrt(state.middle + std::ldexp(state.small, -1200));
  }
};

template <Numeric T>
TRUEFOLD_DETAIL_BINDS Mapped<Magnitude, SumReducer<Scalar<T>>> make_reducer(Norm1 /*op*/,
                                                                            Element<T> /*type*/) {
  return {};
}
template <Numeric T>
TRUEFOLD_DETAIL_BINDS std::conditional_t<Integer<T> || std::is_same_v<Scalar<T>, float>,
                                         Norm2Reducer<T>, ScaledNorm2Reducer<T>>
make_reducer(Norm2 /*op*/, Element<T> /*type*/) {
  return {};
}
template <Numeric T>
TRUEFOLD_DETAIL_BINDS NormInfReducer<T> make_reducer(NormInf /*op*/, Element<T> /*type*/) {
  return {};
}

} // namespace detail
} // namespace truefold
