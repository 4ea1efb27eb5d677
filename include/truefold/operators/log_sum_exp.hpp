#pragma once

#include <truefold/detail/ranking.hpp>
#include <truefold/operators/sum.hpp>

namespace truefold {

/// The logarithm of the sum of the exponentials, none of which overflows.
struct LogSumExp {};

namespace detail {

template <Numeric T> struct LogSumExpReducer {
  using Part = Scalar<T>;
  using Term = Native<Average<T>>;
  using Ranking = ValueRanking<Part, Extreme::greatest>;
  /// The sum of exp(element - peak). It means nothing unless the peak is finite.
  struct State {
    Precise<T> sum;
    Part peak;
  };
  using Result = Average<T>;

  struct RealPart {
    TRUEFOLD_FUNCTION Part operator()(const T& value) const {
      if constexpr (Complex<T>) {
        return is_nan(value) ? quiet_nan<Part>() : to_native(value).re;
      } else {
        return convert<Part>(value);
      }
    }
  };

  struct Exponentials : Addition<Term> {
    Part peak;
    TRUEFOLD_FUNCTION Term term(const T& value) const {
      const Part size = std::exp(RealPart{}(value)-peak);
      if constexpr (Complex<T>) {
        return Term{std::cos(to_native(value).im), std::sin(to_native(value).im)} * size;
      } else {
        return size;
      }
    }
  };

  TRUEFOLD_FUNCTION static bool is_finite(Part value) {
    return magnitude_bits(value) < FloatFormat<Part>::infinity;
  }

  TRUEFOLD_FUNCTION State identity() const { return {{}, Ranking{}.value_of(Ranking{}.neutral())}; }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    const auto key = fold_batch(Ranking{}, MappedBatch<RealPart, Batch>{{batch}});
    if (key > Ranking{}.term(state.peak)) {
      state = combine(state, {{}, Ranking{}.value_of(key)});
    }
    if (is_finite(state.peak)) {
      state.sum = state.sum + convert<Precise<T>>(fold_batch(Exponentials{{}, state.peak}, batch));
    }
  }

  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    const bool rises = Ranking{}.term(b.peak) > Ranking{}.term(a.peak);
    State high = rises ? b : a;
    const State low = rises ? a : b;
    if (is_finite(high.peak) && is_finite(low.peak)) {
      high.sum = high.sum + low.sum * std::exp(static_cast<double>(low.peak) - high.peak);
    }
    return high;
  }

  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    if (!is_finite(state.peak)) {
      return is_nan(state.peak) ? quiet_nan<Result>() : convert<Result>(state.peak);
    }
    if constexpr (Complex<T>) {
      return convert<Result>(
          Cartesian<double>{state.peak + std::log(std::hypot(state.sum.re, state.sum.im)),
                            std::atan2(state.sum.im, state.sum.re)});
    } else {
      return static_cast<Result>(state.peak + std::log(state.sum));
    }
  }
};

template <Numeric T> LogSumExpReducer<T> make_reducer(LogSumExp /*op*/, Element<T> /*type*/) {
  return {};
}

} // namespace detail
} // namespace truefold
