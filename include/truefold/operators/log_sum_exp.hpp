#pragma once

#include <truefold/detail/numeric/exponential.hpp>
#include <truefold/detail/numeric/ranking.hpp>
#include <truefold/operators/sum.hpp>

namespace truefold {

/// The logarithm of the sum of the exponentials, none of which overflows.
struct LogSumExp {};

namespace detail {

template <Numeric T> struct LogSumExpReducer {
  using Part = Scalar<T>;
  using Term = Native<Average<T>>;
  using Ranking = ValueRanking<Part, Extreme::greatest>;
#ifdef __SYCL_DEVICE_ONLY__
  // Under Intel's default floating-point model, a device's functions of a float have four digits.
  using Angle = double;
  TRUEFOLD_FUNCTION static Part size_of(Part exponent) { return exp_of_negative(exponent); }
#else
  using Angle = Part;
  TRUEFOLD_FUNCTION static Part size_of(Part exponent) { return std::exp(exponent); }
#endif
  /// The sum of exp(element - peak) is `tops + rest`, and means nothing unless the peak is finite.
  /// `tops` has the terms of size 1 that came with the peak, beside which the others could vanish.
  struct State {
    Precise<T> rest;
    Term tops;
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

  TRUEFOLD_FUNCTION static Term with_phase([[maybe_unused]] const T& value, Part size) {
    if constexpr (Complex<T>) {
      const Angle angle = to_native(value).im;
      return Term{static_cast<Part>(std::cos(angle)), static_cast<Part>(std::sin(angle))} * size;
    } else {
      return size;
    }
  }

  struct Tops : Addition<Term> {
    Part peak;
    TRUEFOLD_FUNCTION Term term(const T& value) const {
      return with_phase(value, RealPart{}(value)-peak == 0 ? 1 : 0);
    }
  };

  struct Rest : Addition<Term> {
    Part peak;
    /// 0 leaves the tops out. No exponent is positive, so 1 leaves nothing out.
    Part left_out;
    TRUEFOLD_FUNCTION Term term(const T& value) const {
      const Part exponent = RealPart{}(value)-peak;
      return with_phase(value, exponent == left_out ? 0 : size_of(exponent));
    }

    template <class Batch> TRUEFOLD_FUNCTION Term total(const Batch& batch) const {
#ifndef TRUEFOLD_DETAIL_ON_DEVICE
      if constexpr (Real<T> && Batch::size >= 8) {
        LoadedBatch<Part, Batch::size> terms;
        terms.count = Batch::size;
        for (int i = 0; i < Batch::size; ++i) {
          terms.packs[i] = {choose(batch.present(i), RealPart{}(batch[i]) - peak, left_out)};
        }
        TRUEFOLD_DETAIL_LANES
        for (int i = 0; i < Batch::size; ++i) {
          terms.packs[i] = {choose(terms[i] == left_out, Part{0}, exp_of_negative(terms[i]))};
        }
        return fold_batch(Addition<Term>{}, terms);
      } else
#endif
      {
        return fold_batch(*this, batch);
      }
    }
  };

  TRUEFOLD_FUNCTION State identity() const {
    return {{}, {}, Ranking{}.value_of(Ranking{}.neutral())};
  }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    const auto key = fold_batch(Ranking{}, MappedBatch<RealPart, Batch>{{batch}});
    const bool rises = key > Ranking{}.term(state.peak);
#ifdef __CUDA_ARCH__
    if constexpr (Real<T> && std::is_same_v<Part, float>) {
      accumulate_in_one_pass(state, batch, rises, Ranking{}.value_of(key));
    } else
#endif
    {
      accumulate_in_two_passes(state, batch, rises, Ranking{}.value_of(key));
    }
  }

  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate_in_two_passes(State& state, const Batch& batch, bool rises,
                                                  Part peak) const {
    if (rises) {
      state = combine(state, {{}, fold_batch(Tops{{}, peak}, batch), peak});
    }
    if (is_finite(state.peak)) {
      const Rest rest{{}, state.peak, rises ? Part{0} : Part{1}};
      state.rest = state.rest + convert<Precise<T>>(rest.total(batch));
    }
  }

  /// The first element at a new peak is the only top. A warp's threads seldom rise together, so
  /// this saves them a divergent pass.
  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate_in_one_pass(State& state, const Batch& batch, bool rises,
                                                Part peak) const {
    if (rises) {
      state = combine(state, {{}, 1, peak});
    }
    if (is_finite(state.peak)) {
      LoadedBatch<Part, Batch::size> terms{{}, 0, 1, Batch::size, 0};
      bool seeks_top = rises;
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Batch::size; ++i) {
        const Part exponent = RealPart{}(batch[i]) - state.peak;
        const Part size = size_of(exponent);
        const bool is_top = both(both(seeks_top, batch.present(i)), exponent == 0);
        seeks_top = both(seeks_top, !is_top);
        terms.packs[i] = {both(batch.present(i), !is_top) ? size : 0};
      }
      state.rest = state.rest + fold_batch(Addition<Term>{}, terms);
    }
  }

  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    const bool rises = Ranking{}.term(b.peak) > Ranking{}.term(a.peak);
    State high = rises ? b : a;
    const State low = rises ? a : b;
    if (is_finite(high.peak) && is_finite(low.peak)) {
      high.rest = high.rest + (low.rest + convert<Precise<T>>(low.tops)) *
                                  std::exp(static_cast<double>(low.peak) - high.peak);
    }
    return high;
  }

  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t /*count*/) const {
    if (!is_finite(state.peak)) {
      return is_nan(state.peak) ? quiet_nan<Result>() : convert<Result>(state.peak);
    }
    const auto tops = convert<Precise<T>>(state.tops);
    if constexpr (Complex<T>) {
      const Precise<T> sum = tops + state.rest;
      // One top has size 1, whatever the roundings of its cosine and its sine say.
      constexpr double roundings = sizeof(Part) == sizeof(float) ? 0x1p-21 : 0x1p-50;
      const double excess = dot(state.rest, tops + sum);
      const bool is_near_one = std::abs(dot(tops, tops) - 1) < roundings && std::abs(excess) < 0.5;
      const double logarithm =
          is_near_one ? std::log1p(excess) / 2 : std::log(std::hypot(sum.re, sum.im));
      return convert<Result>(Cartesian<double>{state.peak + logarithm, std::atan2(sum.im, sum.re)});
    } else {
      // Above this, the faster logarithm is as good.
      constexpr double small = sizeof(Part) == sizeof(float) ? 0x1p-20 : 0.25;
      // The choice keeps -ffast-math from adding the two before it takes the 1 away.
      const double excess = choose(tops > 1, tops - 1, 0.0) + state.rest;
      return static_cast<Result>(state.peak +
                                 (excess < small ? std::log1p(excess) : std::log(1 + excess)));
    }
  }
};

template <Numeric T>
TRUEFOLD_DETAIL_BINDS LogSumExpReducer<T> make_reducer(LogSumExp /*op*/, Element<T> /*type*/) {
  return {};
}

} // namespace detail
} // namespace truefold
