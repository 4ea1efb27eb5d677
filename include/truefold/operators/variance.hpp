#pragma once

#include <truefold/detail/reducer/simd_states.hpp>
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

/// For an `other` that is not negative. Unlike `>`, this cannot raise an exception, so a compiler
/// needs no branch for it.
TRUEFOLD_FUNCTION bool exceeds(double value, double other) {
  return from_bits<std::int64_t>(value) > from_bits<std::int64_t>(other);
}

/// To 20 bits at least. On a GPU this is one instruction.
TRUEFOLD_FUNCTION double rough_reciprocal(double value) {
#ifdef __CUDA_ARCH__
  return ptx::rough_reciprocal(value);
#else
  return 1 / value;
#endif
}

/// To within a rounding or two. A GPU needs no division for it.
TRUEFOLD_FUNCTION double reciprocal_of_count(double count) {
  const double rough = rough_reciprocal(count);
#ifdef __CUDA_ARCH__
  const double error = fma(-count, rough, 1.0);
  return fma(fma(error, error, error), rough, rough);
#else
  return rough;
#endif
}

/// The centre of 64-bit integers, which a double would round. Signed ones have 2^63 added.
struct IntegerCentre {
  std::uint64_t value;

  /// Rounds once. In halves, since the difference may need 65 bits.
  TRUEFOLD_FUNCTION double operator-(IntegerCentre other) const {
    const auto part = [](std::uint64_t a, std::uint64_t b) {
      return static_cast<double>(static_cast<std::int64_t>(a - b));
    };
    return part(value >> 32U, other.value >> 32U) * 0x1p32 +
           part(value & 0xffffffffU, other.value & 0xffffffffU);
  }
  /// The nearest integer in range.
  TRUEFOLD_FUNCTION IntegerCentre operator+(double offset) const {
    const bool upwards = offset > 0;
    const double size = magnitude(offset) + 0.5;
    const std::uint64_t room = upwards ? ~value : value;
    const std::uint64_t wanted =
        magnitude_bits(size) < magnitude_bits(0x1p64) ? static_cast<std::uint64_t>(size) : room;
    const std::uint64_t step = wanted < room ? wanted : room;
    return {upwards ? value + step : value - step};
  }
};

TRUEFOLD_FUNCTION IntegerCentre choose(bool first, IntegerCentre a, IntegerCentre b) {
  return first ? a : b;
}

/// A compiler that cancelled `a - (a + step)` would lose the rounding of the new centre.
template <class Centre> TRUEFOLD_FUNCTION auto distance_between(Centre a, Centre b) {
  if constexpr (std::is_same_v<Centre, IntegerCentre>) {
    return a - b;
  } else {
    return as_written::difference(a, b);
  }
}

template <Numeric T> TRUEFOLD_FUNCTION auto as_centre(const T& value) {
  if constexpr (Integer<T> && sizeof(T) == sizeof(std::uint64_t)) {
    return IntegerCentre{static_cast<std::uint64_t>(value) ^
                         (std::is_signed_v<T> ? 1ULL << 63U : 0)};
  } else {
    return convert<Precise<T>>(value);
  }
}

/// Sums of the deviations from `centre`, and of their squares. The centre need only be near the
/// data: then the deviations are exact however large the mean is, and the squares do not cancel.
///
/// `deviations` is finite unless an element was not. Finite elements that lie too far apart leave
/// it 0, with infinite `squares`.
template <class Number, class Centre> struct Moments {
  Centre centre;
  Number deviations;
  double squares;
  double weight;

  TRUEFOLD_FUNCTION Centre rough_mean() const {
    // The reciprocal of a smaller weight would overflow.
    return centre + deviations * rough_reciprocal(choose(exceeds(weight, 0x1p-1000), weight, 1.0));
  }
  /// Whether the centre lies further from the mean than the spread is.
  TRUEFOLD_FUNCTION bool is_off_centre() const {
    return 2 * dot(deviations, deviations) > weight * squares;
  }
  TRUEFOLD_FUNCTION Moments about(Centre other) const {
    const Number step = distance_between(centre, other);
    const Number moved = deviations + step * weight;
    return {other, moved, squares + dot(step, deviations + moved), weight};
  }
  /// Both must have the same centre.
  TRUEFOLD_FUNCTION Moments operator+(const Moments& other) const {
    return {centre, deviations + other.deviations, squares + other.squares, weight + other.weight};
  }
  TRUEFOLD_FUNCTION Moments overflowed() const {
    return {{}, {}, from_bits<double>(std::uint64_t{FloatFormat<double>::infinity}), weight};
  }
};

template <class T, class Out> struct VarianceReducer {
  using Number = Precise<Plain<T>>;
  using Centre = decltype(as_centre(std::declval<Plain<T>>()));
  using State = Moments<Number, Centre>;
  using Result = Out;
  /// The squares of floats and of integers lie well inside a double's range.
  static constexpr bool may_overflow = std::is_same_v<Out, double> && !Integer<T>;
  int ddof;
  bool takes_root;

  template <bool Squared> struct Deviation : Addition<std::conditional_t<Squared, double, Number>> {
    Centre centre;
    TRUEFOLD_FUNCTION auto term(const T& element) const {
      const Number deviation = distance_between(as_centre(plain(element)), centre);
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

  struct NotFinite : Addition<int> {
    TRUEFOLD_FUNCTION int term(const T& element) const {
      if constexpr (is_weighted<T>) {
        return is_finite(element.value) && is_finite(element.weight) ? 0 : 1;
      } else {
        return is_finite(element) ? 0 : 1;
      }
    }
  };

  /// Tells an overflow from an infinite or NaN element, in moments that have just taken a batch.
  template <class Batch>
  TRUEFOLD_FUNCTION static State checked(const State& state, [[maybe_unused]] const Batch& batch,
                                         [[maybe_unused]] bool was_finite) {
    if constexpr (may_overflow) {
      if (__builtin_expect(!is_finite(state.squares), false) && was_finite &&
          fold_batch(NotFinite{}, batch) == 0) {
        return state.overflowed();
      }
    }
    return state;
  }

  template <class Batch>
  TRUEFOLD_FUNCTION static State moments(const Batch& batch, Centre centre, double weight) {
    const auto [deviations, squares] =
        fold_both(Deviation<false>{{}, centre}, Deviation<true>{{}, centre}, batch);
    return {centre, deviations, squares, weight};
  }

  TRUEFOLD_FUNCTION State identity() const { return {}; }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (is_weighted<T>) {
      // Weights may differ so much that only the heaviest element is near the mean.
      Centre centre{};
      double heaviest = 0;
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Batch::size; ++i) {
        if (const auto weight = convert<double>(batch[i].weight);
            batch.present(i) && weight > heaviest) {
          heaviest = weight;
          centre = as_centre(batch[i].value);
        }
      }
      state = combine(
          state, checked(moments(batch, centre, sum_of<WeightOf, double>(batch)), batch, true));
    } else {
      const bool was_finite = is_finite(state.deviations);
      if (state.weight == 0 && batch.present(0)) {
        state.centre = as_centre(batch[0]);
      } else if (state.weight == 0) {
        TRUEFOLD_DETAIL_UNROLL
        for (int i = Batch::size - 1; i > 0; --i) {
          state.centre = batch.present(i) ? as_centre(batch[i]) : state.centre;
        }
      } else if ((Batch::size >= 4 || InLongChain<Batch>) && state.is_off_centre()) {
        // The first element may have been an outlier. A short chain of small batches can bear that.
        state = state.about(state.rough_mean());
      }
      state =
          checked(state + moments(batch, state.centre, count_present(batch)), batch, was_finite);
    }
  }

  /// Moves the centre to the mean. It starts from the heavier one, which keeps constant data exact.
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    const Centre heavier = a.weight < b.weight ? b.centre : a.centre;
    const Centre mean = (a.about(heavier) + b.about(heavier)).rough_mean();
    const State joined = a.about(mean) + b.about(mean);
    if constexpr (may_overflow) {
      if (__builtin_expect(!is_finite(joined.squares), false) && is_finite(a.deviations) &&
          is_finite(b.deviations)) {
        return joined.overflowed();
      }
    }
    return joined;
  }

  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    // Without a branch, so that a CPU can finish several outputs at once. An undefined result is
    // worked out for a count of 1, which raises no exception.
    const double count = state.weight - ddof;
    const bool has_count = both(!is_zero(state.weight), exceeds(count, 0));
    const double weight = choose(has_count, state.weight, 1.0);
    const double divisor = choose(has_count, count, 1.0);
    // A weight may be too small or too large for its reciprocal, and a double would show the
    // roundings.
    constexpr bool is_rough = !is_weighted<T> && std::is_same_v<Result, float>;
    const Number shift =
        is_rough ? state.deviations * reciprocal_of_count(weight) : state.deviations / weight;
    const double squares = state.squares - dot(shift, state.deviations);
    const double spread = choose(exceeds(squares, 0), squares, 0.0);
    const double variance = is_rough ? spread * reciprocal_of_count(divisor) : spread / divisor;
    const auto result = static_cast<Result>(takes_root ? std::sqrt(variance) : variance);
    return choose(both(has_count, !is_nan(squares)), result, quiet_nan<Result>());
  }
};

/// A root may set errno.
template <class T, class Out>
TRUEFOLD_FUNCTION bool finalizes_in_vectors(const VarianceReducer<T, Out>& reducer) {
  return !reducer.takes_root;
}

/// A stretch starts with its first element as its centre.
template <Real T, class Out, int Slots> struct SimdStates<VarianceReducer<T, Out>, Slots> {
  using R = VarianceReducer<T, Out>;
  using State = typename R::State;
  typename R::Centre centres[Slots];
  double deviations[Slots];
  double squares[Slots];

  static bool suits(const R& /*reducer*/) { return true; }

  TRUEFOLD_FUNCTION void start(const R& /*reducer*/, int slot, const T& first) {
    centres[slot] = as_centre(first);
    deviations[slot] = 0;
    squares[slot] = 0;
  }
  template <class Batch>
  TRUEFOLD_FUNCTION void add(const R& /*reducer*/, int slot, const Batch& batch, int /*taken*/) {
    const State moments = R::moments(batch, centres[slot], Batch::size);
    deviations[slot] += moments.deviations;
    squares[slot] += moments.squares;
  }
  /// That may be an outlier, which would cost a double two digits, and a float nothing.
  TRUEFOLD_FUNCTION void review(int slot, int taken)
    requires std::is_same_v<Out, double>
  {
    const State old{centres[slot], deviations[slot], squares[slot], static_cast<double>(taken)};
    const State moved = old.about(old.rough_mean());
    centres[slot] = moved.centre;
    deviations[slot] = moved.deviations;
    squares[slot] = moved.squares;
  }
  TRUEFOLD_FUNCTION State state(const R& /*reducer*/, int slot, const Stretch& stretch) const {
    return {centres[slot], deviations[slot], squares[slot], static_cast<double>(stretch.count)};
  }
};

/// Those SimdStates cannot tell an overflow from an infinite element.
template <Real T>
  requires VarianceReducer<T, double>::may_overflow
struct Optimistic<VarianceReducer<T, double>> {
  static constexpr bool fails_on_underflow = false;
  static VarianceReducer<T, double> from(const VarianceReducer<T, double>& reducer) {
    return reducer;
  }
};

template <class Op>
concept Spread = std::is_same_v<Op, Variance> || std::is_same_v<Op, StdDev>;

template <Spread Op, Numeric T>
TRUEFOLD_DETAIL_BINDS VarianceReducer<T, Scalar<T>> make_reducer(Op op, Element<T> /*type*/) {
  return {op.ddof, std::is_same_v<Op, StdDev>};
}
template <Spread Op, class T, class W>
TRUEFOLD_DETAIL_BINDS VarianceReducer<Weighted<T, W>, Scalar<WeightedAverage<T, W>>>
make_reducer(Op op, Element<Weighted<T, W>> /*type*/) {
  return {op.ddof, std::is_same_v<Op, StdDev>};
}

} // namespace detail
} // namespace truefold
