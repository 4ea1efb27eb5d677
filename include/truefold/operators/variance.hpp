#pragma once

#include <truefold/operators/mean.hpp>

namespace truefold {

/// The squared deviations from the mean, summed and divided by `count - ddof`. It is NaN unless
/// that is positive. With weights, their sum is the count.
struct Variance {
  int ddof = 0;
};
/// The square root of the variance.
struct StdDev {
  int ddof = 0;
};

namespace detail {

/// To 20 bits at least, and 0 where it would overflow. On a GPU this is one instruction.
TRUEFOLD_FUNCTION double rough_reciprocal(double value) {
#ifdef __CUDA_ARCH__
  double reciprocal;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(value));
  return value > 0x1p-1000 ? reciprocal : 0;
#else
  return value > 0x1p-1000 ? 1 / value : 0;
#endif
}

/// To within a rounding or two. On a GPU this needs no division.
TRUEFOLD_FUNCTION double over_count(double value, double count) {
#ifdef __CUDA_ARCH__
  double reciprocal;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(count));
  const double error = fma(-count, reciprocal, 1.0);
  return value * fma(fma(error, error, error), reciprocal, reciprocal);
#else
  return value / count;
#endif
}

/// Sums of the deviations from `centre`, and of their squares. The centre need only be near the
/// data: then the deviations are exact however large the mean is, and the squares do not cancel.
template <class Number> struct Moments {
  Number centre;
  Number deviations;
  double squares;
  double weight;

  TRUEFOLD_FUNCTION Number rough_mean() const {
    return centre + deviations * rough_reciprocal(weight);
  }
  TRUEFOLD_FUNCTION Moments about(Number other) const {
    const Number step = centre - other;
    const Number moved = deviations + step * weight;
    return {other, moved, squares + dot(step, deviations + moved), weight};
  }
};

template <class T, class Out> struct VarianceReducer {
  using Number = Precise<Plain<T>>;
  using State = Moments<Number>;
  using Result = Out;
  int ddof;
  bool takes_root;

  template <bool Squared> struct Deviation : Addition<std::conditional_t<Squared, double, Number>> {
    Number centre;
    TRUEFOLD_FUNCTION auto term(const T& element) const {
      const Number deviation = convert<Number>(plain(element)) - centre;
      Number weighted = deviation;
      if constexpr (is_weighted<T>) {
        weighted = deviation * convert<double>(element.weight);
      }
      if constexpr (Squared) {
        return dot(weighted, deviation);
      } else {
        return weighted;
      }
    }
  };

  template <class Batch>
  TRUEFOLD_FUNCTION static State moments(const Batch& batch, Number centre, double weight) {
    return {centre, fold_batch(Deviation<false>{{}, centre}, batch),
            fold_batch(Deviation<true>{{}, centre}, batch), weight};
  }

  TRUEFOLD_FUNCTION State identity() const { return {}; }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (is_weighted<T>) {
      // Weights may differ so much that only the heaviest element is near the mean.
      Number centre{};
      double heaviest = 0;
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Batch::size; ++i) {
        if (const auto weight = convert<double>(batch[i].weight);
            batch.present(i) && weight > heaviest) {
          heaviest = weight;
          centre = convert<Number>(batch[i].value);
        }
      }
      state = combine(state, moments(batch, centre, sum_of<WeightOf, double>(batch)));
    } else {
      if (state.weight == 0) {
        TRUEFOLD_DETAIL_UNROLL
        for (int i = Batch::size - 1; i >= 0; --i) {
          state.centre = batch.present(i) ? convert<Number>(batch[i]) : state.centre;
        }
      }
      state = added(state, moments(batch, state.centre, count_present(batch)));
      // The first element may be an outlier. Small batches come only in short chains.
      if (Batch::size >= 4 &&
          2 * dot(state.deviations, state.deviations) > state.weight * state.squares) {
        state = state.about(state.rough_mean());
      }
    }
  }

  /// Moves the centre to the mean. It starts from the heavier one, which keeps constant data exact.
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    const Number heavier = a.weight < b.weight ? b.centre : a.centre;
    const Number mean = added(a.about(heavier), b.about(heavier)).rough_mean();
    return added(a.about(mean), b.about(mean));
  }

  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    // A weight may be too small or too large for its reciprocal, and a double would show the
    // roundings.
    constexpr bool is_rough = !is_weighted<T> && std::is_same_v<Result, float>;
    const Number shift =
        is_rough ? state.deviations * over_count(1, state.weight) : state.deviations / state.weight;
    const double squares = state.squares - dot(shift, state.deviations);
    if (is_zero(state.weight) || is_nan(squares) || !(state.weight > ddof)) {
      return quiet_nan<Result>();
    }
    const double spread = squares > 0 ? squares : 0;
    const double variance =
        is_rough ? over_count(spread, state.weight - ddof) : spread / (state.weight - ddof);
    return static_cast<Result>(takes_root ? std::sqrt(variance) : variance);
  }

  /// Both must have the same centre.
  TRUEFOLD_FUNCTION static State added(const State& a, const State& b) {
    return {a.centre, a.deviations + b.deviations, a.squares + b.squares, a.weight + b.weight};
  }
};

template <class Op>
concept Spread = std::is_same_v<Op, Variance> || std::is_same_v<Op, StdDev>;

template <Spread Op, Numeric T>
VarianceReducer<T, Scalar<T>> make_reducer(Op op, Element<T> /*type*/) {
  return {op.ddof, std::is_same_v<Op, StdDev>};
}
template <Spread Op, class T, class W>
VarianceReducer<Weighted<T, W>, Scalar<WeightedAverage<T, W>>>
make_reducer(Op op, Element<Weighted<T, W>> /*type*/) {
  return {op.ddof, std::is_same_v<Op, StdDev>};
}

} // namespace detail
} // namespace truefold
