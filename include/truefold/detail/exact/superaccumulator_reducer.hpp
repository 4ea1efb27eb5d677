// The method that works everywhere: the state is the whole sum.
#pragma once

#include <truefold/detail/exact/methods.hpp>

namespace truefold::detail {

/// A sum and a mean share this type, and so their kernels.
template <class T> struct SuperaccumulatorReducer : ExactTask<Outcome::sum, T> {
  using Task = ExactTask<Outcome::sum, T>;
  using Format = typename Task::Format;
  using Number = typename Format::Number;
  using State = Superaccumulators<Format, Task::parts>;
  /// Only a CPU makes batches as large as this.
  static constexpr int min_run = 32;

  bool divides;

  TRUEFOLD_FUNCTION State identity() const { return {}; }

  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    for (int part = 0; part < Task::parts; ++part) {
      Superaccumulator<Format>& sum = state.parts[part];
      sum.cells[sum.count] += count_present(batch);
      if constexpr (Batch::size < min_run) {
        add_one_by_one(sum, batch, part);
      } else {
        add_as_runs(sum, batch, part);
      }
      sum.note_load(std::int64_t{Batch::size} * Task::count);
    }
  }

  TRUEFOLD_DETAIL_LONG_FUNCTION State combine(State a, const State& b) const {
    for (int part = 0; part < Task::parts; ++part) {
      a.parts[part].merge(b.parts[part]);
    }
    return a;
  }

  TRUEFOLD_FUNCTION typename Task::Value finalize(const State& state,
                                                  std::int64_t /*count*/) const {
    return divides ? state.template rounded<typename Task::Value, true>()
                   : state.template rounded<typename Task::Value, false>();
  }

private:
  struct AddDigits {
    Superaccumulator<Format>& sum;
    unsigned marks = 0;
    TRUEFOLD_FUNCTION void operator()(const Summand<Format>& summand) {
      marks |= sum.add_digits(summand);
    }
  };

  template <class Batch>
  TRUEFOLD_FUNCTION static void add_one_by_one(Superaccumulator<Format>& sum, const Batch& batch,
                                               int part) {
    AddDigits add{sum};
    TRUEFOLD_DETAIL_LANES
    for (int i = 0; i < Batch::size; ++i) {
      if (batch.present(i)) {
        Task::visit(batch[i], part, add);
      }
    }
    sum.add_marks(add.marks);
  }

  /// Run k gets each element's summand number k.
  template <int Size> using Runs = Number[Task::count][Format::factors][Size];

  /// An absent element adds -0, which changes nothing and costs no branch.
  template <int Size> struct Collect {
    Runs<Size>& runs;
    int place;
    bool is_present;
    int run = 0;
    TRUEFOLD_FUNCTION void operator()(const Summand<Format>& summand) {
      using Bits = typename Format::Binary::Bits;
      const Bits kept = Bits{0} - Bits{is_present};
      for (int factor = 0; factor < Format::factors; ++factor) {
        const Bits zero = factor == 0 ? Format::Binary::sign : 0;
        runs[run][factor][place] =
            from_bits<Number>((from_bits<Bits>(summand.factors[factor]) & kept) | (zero & ~kept));
      }
      ++run;
    }
  };

  TRUEFOLD_DETAIL_HOST_ONLY
  template <class Batch>
  TRUEFOLD_FUNCTION static void add_as_runs(Superaccumulator<Format>& sum, const Batch& batch,
                                            int part) {
    if constexpr (requires {
                    requires std::is_same_v<decltype(batch.in_place()), const Number*>;
                  }) {
      sum.add_marks(add_run<Format>({sum.cells}, batch.in_place(), nullptr, Batch::size));
    } else {
      alignas(32) Runs<Batch::size> runs;
      TRUEFOLD_DETAIL_LANES
      for (int i = 0; i < Batch::size; ++i) {
        Collect<Batch::size> collect{runs, i, batch.present(i)};
        Task::visit(batch[i], part, collect);
      }
      if constexpr (is_quotient<Format>) {
        using Dividend = typename Format::Dividend;
        sum.add_marks(add_run<Dividend>({sum.cells}, runs[0][0], runs[0][1], Batch::size) |
                      add_run<typename Format::Divisor>({sum.cells + Dividend::words}, runs[1][0],
                                                        nullptr, Batch::size));
      } else {
        for (const auto& run : runs) {
          sum.add_marks(
              add_run<Format>({sum.cells}, run[0], run[Format::factors - 1], Batch::size));
        }
      }
    }
  }
};

struct BySuperaccumulator {
  template <class Task>
  TRUEFOLD_FUNCTION SuperaccumulatorReducer<typename Task::Summed> reducer() const {
    return {{}, Task::is_mean};
  }
};

} // namespace truefold::detail
