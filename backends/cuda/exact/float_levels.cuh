// A few finite floats, summed exactly in registers. For so few, a digit set's rounding would cost
// more than all else.
//
// A level is a double that starts at 1.5 * 2^52 of its units. So it takes a number's whole units,
// and leaves the rest, exactly, for the level below.
#pragma once

#include <truefold/backends/cuda/exact/directed.cuh>

namespace truefold::detail::cuda {

template <class Task> struct FloatLevels : Task {
  static constexpr int levels = 6;
  static constexpr int level_bits = 47;
  /// Each term, and one carry, may move a level by half a unit of the level above.
  static constexpr int max_terms = (1 << (52 - level_bits)) - 1;

  struct State {
    double totals[levels];
  };
  int part = 0;

  __device__ __forceinline__ State identity() const {
    State state;
#pragma unroll
    for (int level = 0; level < levels; ++level) {
      state.totals[level] = start_of(level);
    }
    return state;
  }

  template <class Batch>
  __device__ __forceinline__ void accumulate(State& state, const Batch& batch) const {
    const auto add = [&](const Summand<typename Task::Format>& summand) {
      double rest = float_to_double(summand.factors[0]);
#pragma unroll
      for (int level = levels - 1; level >= 0; --level) {
        take_units(state.totals[level], rest);
      }
    };
#pragma unroll
    for (int i = 0; i < Batch::size; ++i) {
      if (batch.present(i)) {
        Task::visit(batch[i], Task::parts > 1 ? part : 0, add);
      }
    }
  }

  /// Carries upwards, so that the levels do not overlap. Their sum is rounded to odd, which keeps
  /// all that the rounding to a float needs to know.
  __device__ __forceinline__ static float settle(State state) {
    double sum = 0;
#pragma unroll
    for (int level = 0; level < levels; ++level) {
      double digit = Directed::add(state.totals[level], -start_of(level));
      if (level + 1 < levels) {
        take_units(state.totals[level + 1], digit);
      }
      const double low = Directed::add_down(sum, digit);
      sum = from_bits<std::uint64_t>(low) % 2 != 0 ? low : Directed::add_up(sum, digit);
    }
    return Directed::to_float(sum);
  }

  // These only complete the reducer's form.
  State combine(const State&, const State&) const;
  typename Task::Result finalize(const State&, std::int64_t) const;

private:
  __device__ __forceinline__ static double start_of(int level) {
    const int field = FloatFormat<double>::bias - 149 + level * level_bits + 52;
    return from_bits<double>(static_cast<std::uint64_t>(2 * field + 1) << 51U);
  }

  __device__ __forceinline__ static void take_units(double& total, double& rest) {
    const double next = Directed::add(total, rest);
    rest = Directed::add(rest, -Directed::add(next, -total));
    total = next;
  }
};

/// The first pass has settled every sum of floats that is not finite, or is -0.
template <class Task>
concept SuitsLevels =
    Task::outcome == Outcome::sum && std::is_same_v<typename Task::Format, TermFormat<float, 1>>;

} // namespace truefold::detail::cuda
