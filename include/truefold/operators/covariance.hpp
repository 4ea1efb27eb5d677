#pragma once

#include <truefold/detail/reducer/binding.hpp>
#include <truefold/operators/variance.hpp>

namespace truefold {

// Both take two real numbers for each element, as `zipped(x, y)` gives them.

/// The products of the deviations from the two means, summed and divided by `count - ddof`. It is
/// NaN unless that is positive. With weights, their sum is the count.
struct Covariance {
  int ddof = 0;
};
/// Pearson's coefficient, from -1 to 1. It is NaN if either input is constant.
struct Correlation {};

namespace detail {

/// The Moments of two inputs, and the sum of the products of their deviations.
template <class X, class Y> struct CoMoments {
  Moments<double, X> x;
  Moments<double, Y> y;
  double products;

  /// With the weight only once. A CPU keeps each part of a Tuple in an array of its own.
  using State = Tuple<X, Y, double, double, double, double, double, double>;

  TRUEFOLD_FUNCTION static CoMoments of(const State& state) {
    return {{at<0>(state), at<2>(state), at<4>(state), at<7>(state)},
            {at<1>(state), at<3>(state), at<5>(state), at<7>(state)},
            at<6>(state)};
  }
  TRUEFOLD_FUNCTION State state() const {
    return tuple_of(x.centre, y.centre, x.deviations, y.deviations, x.squares, y.squares, products,
                    x.weight);
  }

  TRUEFOLD_FUNCTION CoMoments about(X x_centre, Y y_centre) const {
    const Moments<double, X> moved = x.about(x_centre);
    return {moved, y.about(y_centre),
            products + distance_between(x.centre, x_centre) * y.deviations +
                distance_between(y.centre, y_centre) * moved.deviations};
  }
  /// Both must have the same centres.
  TRUEFOLD_FUNCTION CoMoments operator+(const CoMoments& other) const {
    return {x + other.x, y + other.y, products + other.products};
  }
};

/// Of a positive normal number, with `Steps` of Newton's method. The first guess is right to 4.8
/// bits, three steps to 34, and four to a rounding or two. A compiler vectorises no std::sqrt that
/// may set errno.
template <int Steps> TRUEFOLD_FUNCTION double reciprocal_root(double value) {
  auto root = from_bits<double>(0x5fe6eb50c7b537a9U - (from_bits<std::uint64_t>(value) >> 1U));
  TRUEFOLD_DETAIL_UNROLL
  for (int step = 0; step < Steps; ++step) {
    root += root * (0.5 - 0.5 * value * root * root);
  }
  return root;
}

template <class T, class Out, bool Correlates> struct CovarianceReducer {
  using X = decltype(as_centre(at<0>(std::declval<Plain<T>>())));
  using Y = decltype(as_centre(at<1>(std::declval<Plain<T>>())));
  using Sums = CoMoments<X, Y>;
  using State = typename Sums::State;
  using Result = Out;
  static constexpr bool large_batches = true;
  int ddof;

  TRUEFOLD_FUNCTION State identity() const { return {}; }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    Sums old = Sums::of(state);
    // A float's result cannot show what a poor centre costs in a short chain.
    constexpr bool moves = InLongChain<Batch> || !std::is_same_v<Out, float>;
    double weight = 0;
    if constexpr (is_weighted<T>) {
      weight = sum_of<WeightOf, double>(batch);
    } else {
      weight = static_cast<int>(count_present(batch));
    }
    if constexpr (is_weighted<T> || (InVectorLoop<Batch> && moves)) {
      // Either the state's means or the heaviest element lie near enough to the new means.
      X x = old.x.rough_mean();
      Y y = old.y.rough_mean();
      take_heaviest(exceeds(weight, old.x.weight), batch, x, y);
      old = old.about(x, y);
    } else {
      take_heaviest(exceeds(1, old.x.weight), batch, old.x.centre, old.y.centre);
      if (moves && (old.x.is_off_centre() || old.y.is_off_centre())) {
        old = old.about(old.x.rough_mean(), old.y.rough_mean());
      }
    }
    state = (old + sums_about(batch, old.x.centre, old.y.centre, weight)).state();
  }

  /// As for a variance.
  TRUEFOLD_FUNCTION State combine(const State& first, const State& second) const {
    const Sums a = Sums::of(first);
    const Sums b = Sums::of(second);
    const bool is_lighter = a.x.weight < b.x.weight;
    const X heavier_x = choose(is_lighter, b.x.centre, a.x.centre);
    const Y heavier_y = choose(is_lighter, b.y.centre, a.y.centre);
    const X x = (a.x.about(heavier_x) + b.x.about(heavier_x)).rough_mean();
    const Y y = (a.y.about(heavier_y) + b.y.about(heavier_y)).rough_mean();
    return (a.about(x, y) + b.about(x, y)).state();
  }

  /// Without a branch, so that a CPU can finish several outputs at once. An undefined result is
  /// worked out from ones, which raise no exception.
  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    const auto [x, y, products] = Sums::of(state);
    const double weight = choose(is_zero(x.weight), 1.0, x.weight);
    // A float's result hides a few roundings, and its squares' product is in range.
    constexpr bool is_rough = !is_weighted<T> && std::is_same_v<Out, float>;
    const double share = is_rough ? reciprocal_of_count(weight) : 0;
    const double x_shift = is_rough ? x.deviations * share : x.deviations / weight;
    const double spread = products - x_shift * y.deviations;
    if constexpr (Correlates) {
      const double y_shift = is_rough ? y.deviations * share : y.deviations / weight;
      const double x_squares = x.squares - x_shift * x.deviations;
      const double y_squares = y.squares - y_shift * y.deviations;
      const bool is_defined = both(is_usable(x_squares), is_usable(y_squares));
      const double a = choose(is_defined, x_squares, 1.0);
      const double b = choose(is_defined, y_squares, 1.0);
      const double ratio = is_rough ? spread * reciprocal_root<3>(a * b)
                                    : spread * reciprocal_root<4>(a) * reciprocal_root<4>(b);
      const double bounded = choose(exceeds(magnitude(ratio), 1), std::copysign(1.0, ratio), ratio);
      return choose(is_defined, static_cast<Result>(bounded), quiet_nan<Result>());
    } else {
      const double count = x.weight - ddof;
      const bool is_defined =
          both(both(!is_zero(x.weight), exceeds(count, 0)),
               both(!is_nan(spread), both(is_finite(x.deviations), is_finite(y.deviations))));
      return choose(is_defined, static_cast<Result>(spread / choose(is_defined, count, 1.0)),
                    quiet_nan<Result>());
    }
  }

private:
  TRUEFOLD_FUNCTION static bool is_usable(double squares) {
    return both(exceeds(squares, 0x1p-1022), is_finite(squares));
  }
  TRUEFOLD_FUNCTION static double weight_of([[maybe_unused]] const T& element) {
    if constexpr (is_weighted<T>) {
      return convert<double>(element.weight);
    } else {
      return 1;
    }
  }

  /// If it is `wanted`, the first of the heaviest elements becomes the centres.
  template <class Batch>
  TRUEFOLD_FUNCTION static void take_heaviest(bool wanted, const Batch& batch, X& x, Y& y) {
    if constexpr (InVectorLoop<Batch> && !is_weighted<T>) {
      X first_x = x;
      Y first_y = y;
      TRUEFOLD_DETAIL_UNROLL
      for (int i = Batch::size - 1; i >= 0; --i) {
        first_x = choose(batch.present(i), as_centre(at<0>(plain(batch[i]))), first_x);
        first_y = choose(batch.present(i), as_centre(at<1>(plain(batch[i]))), first_y);
      }
      x = choose(wanted, first_x, x);
      y = choose(wanted, first_y, y);
    } else if (!is_weighted<T> && wanted && batch.present(0)) {
      x = as_centre(at<0>(plain(batch[0])));
      y = as_centre(at<1>(plain(batch[0])));
    } else if (InVectorLoop<Batch> || wanted) {
      double heaviest = choose(wanted, 0.0, 0x1.fp1023);
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Batch::size; ++i) {
        const bool is_heavier = both(batch.present(i), exceeds(weight_of(batch[i]), heaviest));
        heaviest = choose(is_heavier, weight_of(batch[i]), heaviest);
        x = choose(is_heavier, as_centre(at<0>(plain(batch[i]))), x);
        y = choose(is_heavier, as_centre(at<1>(plain(batch[i]))), y);
      }
    }
  }

  template <class Batch>
  TRUEFOLD_FUNCTION static Sums sums_about(const Batch& batch, X x, Y y, double weight) {
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
    constexpr int lanes = 1;
#else
    constexpr int lanes = Batch::size >= 2 * word_lanes ? word_lanes : 1;
#endif
    double sums[5][lanes] = {};
    TRUEFOLD_DETAIL_UNROLL
    for (int first = 0; first < Batch::size; first += lanes) {
      const auto add = [&](int lane) __attribute__((always_inline)) {
        const T element = batch[first + lane];
        const bool is_present = batch.present(first + lane);
        const double dx =
            choose(is_present, distance_between(as_centre(at<0>(plain(element))), x), 0.0);
        const double dy =
            choose(is_present, distance_between(as_centre(at<1>(plain(element))), y), 0.0);
        const double own = is_weighted<T> ? choose(is_present, weight_of(element), 0.0) : 1;
        sums[0][lane] += own * dx;
        sums[1][lane] += own * dy;
        sums[2][lane] += own * dx * dx;
        sums[3][lane] += own * dy * dy;
        sums[4][lane] += own * dx * dy;
      };
      if constexpr (lanes == 1) {
        add(0);
      } else {
        TRUEFOLD_DETAIL_LANES
        for (int lane = 0; lane < lanes; ++lane) {
          add(lane);
        }
      }
    }
    return {{x, total(sums[0]), total(sums[2]), weight},
            {y, total(sums[1]), total(sums[3]), weight},
            total(sums[4])};
  }

  /// Not in place, as Lanes does it: GCC would then keep all five sums in memory.
  template <int Count> TRUEFOLD_FUNCTION static double total(const double (&lanes)[Count]) {
    if constexpr (Count == 1) {
      return lanes[0];
    } else {
      double halves[Count / 2];
      TRUEFOLD_DETAIL_LANES
      for (int lane = 0; lane < Count / 2; ++lane) {
        halves[lane] = lanes[lane] + lanes[lane + Count / 2];
      }
      return total(halves);
    }
  }
};

template <class Op>
concept OfPairs = std::is_same_v<Op, Covariance> || std::is_same_v<Op, Correlation>;
template <OfPairs Op> inline constexpr bool takes_values<Op> = true;

/// A float, unless a variance of either input, or the weights, would be doubles.
template <class T> struct PairResult {};
template <Real X, Real Y>
struct PairResult<Values<X, Y>> : std::common_type<Scalar<X>, Scalar<Y>> {};
template <Real X, Real Y, class W>
struct PairResult<Weighted<Values<X, Y>, W>>
    : std::common_type<WeightedAverage<X, W>, WeightedAverage<Y, W>> {};

template <OfPairs Op, class T, Side Where, class Out, class Own = typename PairResult<T>::type>
TRUEFOLD_DETAIL_BINDS auto make_reducer([[maybe_unused]] Op op,
                                        Context<T, Where, Out> /*context*/) {
  using Result = std::conditional_t<std::is_same_v<Out, double>, double, Own>;
  if constexpr (std::is_same_v<Op, Covariance>) {
    return CovarianceReducer<T, Result, false>{op.ddof};
  } else {
    return CovarianceReducer<T, Result, true>{0};
  }
}

} // namespace detail
} // namespace truefold
