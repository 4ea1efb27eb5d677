// The first pass of an exact operator: a small state that encloses the true sum. Where both ends of
// that enclosure round to the same number, that is the result. Any other output is left in doubt,
// for a second pass.
#pragma once

#include <truefold/detail/job/exact_operators.hpp>
#include <truefold/detail/job/job.hpp>

namespace truefold::detail::cuda {

/// Arithmetic with a stated rounding, from directed.cuh. Only a kernel needs its definition.
struct Directed;

/// What the first pass tells the second. It is all zeros between calls.
struct Doubts {
  unsigned raised;
  /// The second pass counts its blocks here, so that the last can clear this.
  unsigned blocks;
  /// The long and the giant segments that it has listed.
  unsigned listed[2];
};

/// Encloses a sum of floats, or of their products, in doubles. Those hold each term and cannot
/// overflow, so IEEE arithmetic gets infinities and NaN right, and `high` has the sign of a zero.
template <class Math> struct FloatEnclosure {
  double low = 0.0;
  double high = -0.0;

  template <class Format> TRUEFOLD_FUNCTION void operator()(const Summand<Format>& summand) {
    const double x = float_to_double(summand.factors[0]);
    if constexpr (Format::factors == 1) {
      merge({x, x});
    } else {
      const double y = float_to_double(summand.factors[1]);
      low = Math::fma_down(x, y, low);
      high = Math::fma_up(x, y, high);
    }
  }
  TRUEFOLD_FUNCTION void merge(const FloatEnclosure& other) {
    low = Math::add_down(low, other.low);
    high = Math::add_up(high, other.high);
  }

  template <bool Mean> TRUEFOLD_FUNCTION float result(std::int64_t count) const {
    const auto divisor = static_cast<double>(count);
    const auto lower =
        from_bits<std::uint32_t>(Math::to_float(Mean ? Math::divide_down(low, divisor) : low));
    const float upper = Math::to_float(Mean ? Math::divide_up(high, divisor) : high);
    if (is_nan(upper)) {
      return quiet_nan<float>();
    }
    return lower == from_bits<std::uint32_t>(upper) || (low == 0 && high == 0) ? upper
                                                                               : doubtful<float>();
  }

  TRUEFOLD_FUNCTION double least() const { return low; }
  TRUEFOLD_FUNCTION double most() const { return high; }

  /// For a divisor whose ends are finite and positive.
  TRUEFOLD_FUNCTION float over(const FloatEnclosure& divisor) const {
    const auto lower = from_bits<std::uint32_t>(
        Math::to_float(Math::divide_down(low, low < 0 ? divisor.low : divisor.high)));
    const float upper =
        Math::to_float(Math::divide_up(high, high < 0 ? divisor.high : divisor.low));
    return lower == from_bits<std::uint32_t>(upper) && !is_nan(upper) ? upper : doubtful<float>();
  }
};

/// An ordinary sum of doubles, and an enclosure of all that its roundings lost.
template <class Math> struct DoubleEnclosure {
  double sum = -0.0;
  double low = 0.0;
  double high = 0.0;

  template <class Format> TRUEFOLD_FUNCTION void operator()(const Summand<Format>& summand) {
    const double x = summand.factors[0];
    if constexpr (Format::factors == 1) {
      add(x);
    } else {
      // The two ends differ only if the product underflows.
      const double y = summand.factors[1];
      const double product = Math::multiply(x, y);
      merge({product, Math::fma_down(x, y, -product), Math::fma_up(x, y, -product)});
    }
  }
  TRUEFOLD_FUNCTION void merge(const DoubleEnclosure& other) {
    add(other.sum);
    low = Math::add_down(low, other.low);
    high = Math::add_up(high, other.high);
  }

  /// An infinity may be a term or an overflow, and so leaves a doubt.
  template <bool Mean> TRUEFOLD_FUNCTION double result(std::int64_t count) const {
    double lower = Math::add(sum, low);
    double upper = Math::add(sum, high);
    if (lower == 0 && upper == 0) {
      return sum == 0 ? sum : 0.0;
    }
    if constexpr (Mean) {
      const auto divisor = static_cast<double>(count);
      const double near = sum / divisor;
      const double least_rest = Math::add_down(Math::fma_down(-near, divisor, sum), low);
      const double most_rest = Math::add_up(Math::fma_up(-near, divisor, sum), high);
      lower = Math::add(near, Math::divide_down(least_rest, divisor));
      upper = Math::add(near, Math::divide_up(most_rest, divisor));
    }
    const bool proven = lower == upper && magnitude_bits(upper) < FloatFormat<double>::infinity &&
                        !(Mean && upper == 0);
    return proven ? upper : doubtful<double>();
  }

  TRUEFOLD_FUNCTION double least() const { return Math::add_down(sum, low); }
  TRUEFOLD_FUNCTION double most() const { return Math::add_up(sum, high); }

  /// For a divisor whose ends are finite and positive.
  TRUEFOLD_FUNCTION double over(const DoubleEnclosure& divisor) const {
    const double near = sum / divisor.sum;
    const double least_rest =
        Math::fma_down(-near, near < 0 ? divisor.low : divisor.high,
                       Math::add_down(Math::fma_down(-near, divisor.sum, sum), low));
    const double most_rest =
        Math::fma_up(-near, near < 0 ? divisor.high : divisor.low,
                     Math::add_up(Math::fma_up(-near, divisor.sum, sum), high));
    const double lower = Math::add(
        near, Math::divide_down(least_rest, least_rest < 0 ? divisor.least() : divisor.most()));
    const double upper = Math::add(
        near, Math::divide_up(most_rest, most_rest < 0 ? divisor.most() : divisor.least()));
    const bool proven =
        lower == upper && magnitude_bits(upper) < FloatFormat<double>::infinity && upper != 0;
    return proven ? upper : doubtful<double>();
  }

private:
  /// Knuth's sum without an error.
  TRUEFOLD_FUNCTION void add(double term) {
    const double next = Math::add(sum, term);
    const double taken = Math::add(next, -sum);
    const double lost =
        Math::add(Math::add(sum, -Math::add(next, -taken)), Math::add(term, -taken));
    sum = next;
    low = Math::add_down(low, lost);
    high = Math::add_up(high, lost);
  }
};

/// Encloses both sums of a weighted mean.
template <class Sum, class Number> struct QuotientEnclosure {
  Sum products;
  Sum weights;

  TRUEFOLD_FUNCTION void operator()(const Summand<QuotientFormat<Number>>& summand) {
    if (summand.is_weight) {
      weights(Summand<TermFormat<Number, 1>>{{summand.factors[0]}});
    } else {
      products(summand);
    }
  }
  TRUEFOLD_FUNCTION void merge(const QuotientEnclosure& other) {
    products.merge(other.products);
    weights.merge(other.weights);
  }

  template <bool Mean> TRUEFOLD_FUNCTION Number result(std::int64_t /*count*/) const {
    if (weights.least() == 0 && weights.most() == 0) {
      return quiet_nan<Number>();
    }
    if (weights.least() > 0 && magnitude_bits(weights.most()) < FloatFormat<double>::infinity) {
      return products.least() == 0 && products.most() == 0 ? Number{0} : products.over(weights);
    }
    return doubtful<Number>();
  }
};

template <class Task, class Math = Directed> struct EstimateReducer : Task {
  using Number = typename Task::Format::Number;
  using Sum = std::conditional_t<std::is_same_v<Number, float>, FloatEnclosure<Math>,
                                 DoubleEnclosure<Math>>;
  using Enclosure =
      std::conditional_t<is_quotient<typename Task::Format>, QuotientEnclosure<Sum, Number>, Sum>;
  struct State {
    Enclosure parts[Task::parts];
  };
  static constexpr bool uses_count = true;
  /// One for each part.
  Doubts* doubts;

  TRUEFOLD_FUNCTION State identity() const { return {}; }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      TRUEFOLD_DETAIL_UNROLL
      for (int part = 0; part < Task::parts; ++part) {
        AddIf add{state.parts[part], batch.present(i)};
        Task::visit(batch[i], part, add);
      }
    }
  }

  TRUEFOLD_FUNCTION State combine(State a, const State& b) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int part = 0; part < Task::parts; ++part) {
      a.parts[part].merge(b.parts[part]);
    }
    return a;
  }

  TRUEFOLD_FUNCTION typename Task::Result finalize(const State& state,
                                                   std::int64_t elements) const {
    Number results[Task::parts];
    TRUEFOLD_DETAIL_UNROLL
    for (int part = 0; part < Task::parts; ++part) {
      results[part] = state.parts[part].template result<Task::is_mean>(elements);
      if (elements == 0) {
        results[part] = Task::is_mean ? quiet_nan<Number>() : Number{0};
      } else if (is_doubtful(results[part])) {
        Math::raise(doubts[part].raised);
      }
    }
    return from_bits<typename Task::Result>(results);
  }

private:
  /// An absent element adds -0, which changes nothing and costs no branch.
  struct AddIf {
    Enclosure& enclosure;
    bool present;
    template <class Format> TRUEFOLD_FUNCTION void operator()(Summand<Format> summand) const {
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Format::factors; ++i) {
        summand.factors[i] = present ? summand.factors[i] : (i == 0 ? -Number{0} : Number{0});
      }
      enclosure(summand);
    }
  };
};

template <class Task> using Estimating = EstimateReducer<Task>;

/// Whether R is the `Reducer` that sums an array's own real elements.
template <class R, class T, template <class> class Reducer>
concept SumsPlainly =
    std::is_floating_point_v<T> && std::is_same_v<R, Reducer<ExactTask<R::outcome, T>>>;

struct ByEstimate {
  static constexpr int doubts_each = 2;
  Doubts* doubts = nullptr;

  template <class Task> EstimateReducer<Task> reducer() const { return {{}, doubts}; }
};

/// The operator of the first pass. Its exact operators take their `doubts` in turn.
template <class Op> auto estimating(const Op& op, Doubts* doubts = nullptr) {
  return with_methods(op, [&] {
    const ByEstimate method{doubts};
    doubts += doubts != nullptr ? ByEstimate::doubts_each : 0;
    return method;
  });
}

} // namespace truefold::detail::cuda
