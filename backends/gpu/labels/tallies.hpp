// A tally stands in for a reducer whose state can be kept in table.hpp's integers. It has:
//
//   Tally(reducer, layout)               takes its rows and cells
//   add(table, groups, batch)            adds each present element to its group, or to OneGroup
//   flush(table, group, share, shares)   moves a share of a slot's words to its cells
//   state(cells)                         gives the reducer's state
//
// A thread first joins neighbours of one group, so that runs and crowded groups take few atomics.
#pragma once

#include <truefold/backends/gpu/labels/digits.hpp>
#include <truefold/operators.hpp>

namespace truefold::detail::gpu {

template <class R> struct Tally {};

template <class R>
concept HasTally = requires(const R& reducer, TallyLayout& layout) { Tally<R>(reducer, layout); };

struct CountTally : SmallTotal<true> {
  using SmallTotal::SmallTotal;

  template <class AnyTable, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const OneGroup& groups,
                             const Batch& batch) const {
    SmallTotal::add(table, groups.group, count_present(batch));
  }
  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    if (table.has_words()) {
      // The hardware joins a warp's increments of one word.
      unsigned* const first = word(table, 0);
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Batch::size; ++i) {
        if (batch.present(i)) {
          AnyTable::Atomics::add(first + groups[i] * table.step, 1U);
        }
      }
      return;
    }
    unsigned count = 0;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      count += batch.present(i) ? 1 : 0;
      if (count > 0 && (i + 1 == Batch::size || groups[i + 1] != groups[i])) {
        SmallTotal::add(table, groups[i], count);
        count = 0;
      }
    }
  }
};

template <> struct Tally<CountReducer> : CountTally {
  Tally(const CountReducer& /*reducer*/, TallyLayout& layout) : CountTally(layout) {}
};

template <class T, Extreme Which> class Tally<ExtremeReducer<T, Which>> {
  using Ranking = ValueRanking<T, Which>;
  using Key = typename Ranking::Key;
  /// A key's distance from the least.
  using Word = std::conditional_t<sizeof(Key) <= 4, unsigned, Cell>;

public:
  Tally(const ExtremeReducer<T, Which>& /*reducer*/, TallyLayout& layout)
      : cell_(layout.take_cells(1)), row_(layout.take_rows(sizeof(Word) / word_bytes)) {}

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    using Atomics = typename AnyTable::Atomics;
    Word most = 0;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      const Word own = widened(Ranking{}.term(batch[i])) - widened(Ranking::lowest);
      most = batch.present(i) && own > most ? own : most;
      if (most > 0 && (i + 1 == Batch::size || groups[i + 1] != groups[i])) {
        table.has_words() ? Atomics::raise(table.template word<Word>(row_, groups[i]), most)
                          : Atomics::raise(table.cell(cell_, groups[i]), Cell{most});
        most = 0;
      }
    }
  }
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int /*shares*/) const {
    Word most = 0;
    for (int copy = 0; copy < table.copies && share == 0; ++copy) {
      Word own = 0;
      copy_bits(&own, table.template word<Word>(row_, group) + copy, sizeof(own));
      most = own > most ? own : most;
    }
    if (most > 0) {
      AnyTable::Atomics::raise(table.cell(cell_, group), Cell{most});
    }
  }
  TRUEFOLD_FUNCTION Key state(const Cells& cells) const {
    return static_cast<Key>(static_cast<Word>(cells[cell_]) + widened(Ranking::lowest));
  }

private:
  TRUEFOLD_FUNCTION static Word widened(Key key) {
    return static_cast<Word>(key); // NOLINT(bugprone-signed-char-misuse)
  }

  int cell_;
  int row_;
};

/// The sum of integers, in 128 bits.
template <class T> class IntegerTally {
  static constexpr int count = sizeof(T) == 8 ? 2 : 1;
  static constexpr int digits = 4;

public:
  explicit IntegerTally(TallyLayout& layout)
      : cell_(layout.take_cells(digits)), digits_(layout, {}, cell_, 0, digits, 0) {}

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    digits_.add(table, groups, batch, [](T value, bool /*is_quick*/) {
      Addend<count> own{0, {}, value == 0, value != 0};
      if constexpr (count == 2) {
        own.values[0] = static_cast<std::uint32_t>(value);
        own.values[1] = static_cast<std::int64_t>(value >> 32);
      } else {
        own.values[0] = value; // NOLINT(bugprone-signed-char-misuse)
      }
      return own;
    });
  }
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int shares) const {
    digits_.flush(table, group, share, shares);
  }
  TRUEFOLD_FUNCTION typename IntegerMeanReducer<T>::State total(const Cells& cells) const {
    const typename IntegerMeanReducer<T>::WideAddition wide{};
    const auto sum =
        wide.join(wide.term(static_cast<std::int64_t>(cells[cell_])),
                  {cells[cell_ + 1] << 32U, static_cast<std::int64_t>(cells[cell_ + 1]) >> 32});
    return {sum.low,
            static_cast<std::int64_t>(sum.high + cells[cell_ + 2] + (cells[cell_ + 3] << 32U))};
  }

private:
  int cell_;
  Digits<count, false> digits_;
};

template <Integer T> struct Tally<SumReducer<T>> : IntegerTally<T> {
  Tally(const SumReducer<T>& /*reducer*/, TallyLayout& layout) : IntegerTally<T>(layout) {}
  TRUEFOLD_FUNCTION std::uint64_t state(const Cells& cells) const { return this->total(cells).low; }
};

template <class T> struct Tally<IntegerMeanReducer<T>> : IntegerTally<T> {
  Tally(const IntegerMeanReducer<T>& /*reducer*/, TallyLayout& layout) : IntegerTally<T>(layout) {}
  TRUEFOLD_FUNCTION auto state(const Cells& cells) const { return this->total(cells); }
};

/// The exact sum of elements of type T. Unless it is `Signed`, a sum of zero is +0.
template <class T, bool Signed> class ExactTally {
  using Task = ExactTask<Outcome::sum, T>;
  using Format = typename Task::Format;
  using Binary = typename Format::Binary;
  /// A term's top word is short, so it goes together with the one below it.
  static constexpr int count = Format::term_words - 1;

public:
  explicit ExactTally(TallyLayout& layout) {
    for (Part& part : parts_) {
      part.cell = layout.take_cells(Format::words);
      part.marks = SmallTotal<false>(layout);
      for (int number = 0; number < Task::count; ++number) {
        // A weight's digits lie above those of the products.
        const int border = TermFormat<typename Format::Number, Format::factors>::words;
        const bool is_weight = is_quotient<Format> && number == 1;
        const int lowest = is_weight ? border : 0;
        part.digits[number] = Digits<count, Signed>(
            layout, part.marks, part.cell, lowest, is_weight ? Format::words : border,
            lowest + (is_weight ? 1 : Format::factors) * Binary::bias / 32);
      }
    }
  }

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int part = 0; part < Task::parts; ++part) {
      TRUEFOLD_DETAIL_UNROLL
      for (int number = 0; number < Task::count; ++number) {
        parts_[part].digits[number].add(
            table, groups, batch, [&](const auto& element, [[maybe_unused]] bool is_quick) {
              Pick pick{number};
              Task::visit(element, part, pick);
              if constexpr (Format::precision < 64 && !is_quotient<Format>) {
                return is_quick ? split_normal(pick.summand) : split(pick.summand);
              } else {
                return split(pick.summand);
              }
            });
      }
    }
  }

  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int shares) const {
    TRUEFOLD_DETAIL_UNROLL
    for (const Part& part : parts_) {
      part.marks.flush(table, group, share, shares);
      TRUEFOLD_DETAIL_UNROLL
      for (const auto& digits : part.digits) {
        digits.flush(table, group, share, shares);
      }
    }
  }

  /// Their counts say only whether there were any elements, and only if it is `Signed`.
  TRUEFOLD_FUNCTION Superaccumulators<Format, Task::parts> sums(const Cells& cells) const {
    Superaccumulators<Format, Task::parts> all{};
    for (int part = 0; part < Task::parts; ++part) {
      Superaccumulator<Format>& sum = all.parts[part];
      std::int64_t upper = 0;
      for (int i = 0; i < Format::words; ++i) {
        const auto cell = static_cast<std::int64_t>(cells[parts_[part].cell + i]);
        const auto lower = static_cast<std::int32_t>(cell);
        sum.cells[i] = lower + upper;
        upper = (cell >> 32) + (lower < 0 ? 1 : 0);
      }
      const auto marks = static_cast<unsigned>(parts_[part].marks.state(cells));
      sum.add_marks(marks);
      sum.cells[sum.count] = Signed && marks != 0 ? 1 : 0;
      sum.cells[sum.load] = 2;
    }
    return all;
  }

private:
  struct Part {
    int cell;
    SmallTotal<false> marks;
    /// For each of an element's summands.
    Digits<count, Signed> digits[Task::count];
  };

  struct Pick {
    int number;
    Summand<Format> summand = {};
    TRUEFOLD_FUNCTION void operator()(const Summand<Format>& next) {
      if (number-- == 0) {
        summand = next;
      }
    }
  };

  TRUEFOLD_FUNCTION static Addend<count> split(const Summand<Format>& summand) {
    const Term<Format> term = term_of(summand);
    Addend<count> own{static_cast<int>(term.first), {}, false};
    TRUEFOLD_DETAIL_UNROLL
    for (const auto factor : summand.factors) {
      own.is_zero |= both(is_zero(factor), term.finite);
    }
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) {
      const std::int64_t value =
          term.words[i] | (i + 1 == count ? std::int64_t{term.words[count]} << 32 : 0);
      own.values[i] = term.sign != 0 ? -value : value;
    }
    own.is_ordinary = term.finite && !own.is_zero;
    own.marks =
        term.finite ? sign_mark(own.is_zero && term.sign != 0) : infinities_of(summand, term.sign);
    return own;
  }

  /// The same for normal factors, and the marks of a zero, in half the instructions.
  TRUEFOLD_FUNCTION static Addend<count> split_normal(const Summand<Format>& summand) {
    using Integer = std::make_signed_t<typename Binary::Bits>;
    std::int64_t value = 1;
    bool is_negative = false;
    unsigned position = 0;
    bool is_normal = true;
    bool has_zero = false;
    bool are_finite = true;
    TRUEFOLD_DETAIL_UNROLL
    for (const auto factor : summand.factors) {
      const auto bits = from_bits<Integer>(factor);
      const auto field = static_cast<unsigned>(magnitude_bits(factor) >> Binary::fraction_bits);
      const auto significand =
          static_cast<Integer>((bits & Binary::fraction_mask) | (Binary::fraction_mask + 1));
      value *= significand;
      is_negative = is_negative != (bits < 0);
      position += field;
      is_normal = is_normal && field - 1 < Binary::top_field - 1;
      has_zero = has_zero || is_zero(factor);
      are_finite = are_finite && (Format::factors == 1 || is_finite(factor));
    }
    value = is_negative ? -value : value;
    const auto low = static_cast<std::uint32_t>(value);
    Addend<count> own{static_cast<int>(position / 32),
                      {shift_in(low, 0, position)},
                      has_zero && are_finite,
                      is_normal,
                      sign_mark(is_negative)};
    const std::uint32_t middle = shift_in(static_cast<std::uint32_t>(value >> 32), low, position);
    if constexpr (count == 1) {
      own.values[0] |= static_cast<std::int64_t>(std::uint64_t{middle} << 32U);
#ifdef __CUDA_ARCH__
      // One conversion does all that, and spares the busier integer unit.
      const auto within_digit = from_bits<std::uint32_t>(summand.factors[0]) & 0x8fffffffU;
      own.values[0] = static_cast<std::int64_t>(from_bits<float>(within_digit + (150U << 23U)));
#endif
    } else {
      const std::uint32_t top = shift_in(static_cast<std::uint32_t>(value >> 63),
                                         static_cast<std::uint32_t>(value >> 32), position);
      own.values[1] = static_cast<std::int64_t>(std::uint64_t{top} << 32U | middle);
    }
    return own;
  }

  /// If a sum of zero has a term that is not -0, it has a positive one.
  TRUEFOLD_FUNCTION static unsigned sign_mark(bool is_minus_zero) {
    return Signed ? (is_minus_zero ? minus_zero : unsigned{plus_sign}) : 0;
  }

  Part parts_[Task::parts];
};

template <int PowerOfTwo> struct DivideBy {
  template <class T> TRUEFOLD_FUNCTION T operator()(T value) const {
    return value * (T{1} / PowerOfTwo);
  }
};

/// An ordinary sum is the exact one, rounded to double.
template <class T> struct RoundedTally : ExactTally<T, false> {
  using ExactTally<T, false>::ExactTally;
  using ExactTally<T, false>::add;

  /// A batch of one group is first added up, as SumReducer does it. If that overflows, its mean
  /// goes in once for each place.
  template <class AnyTable, class Batch>
    requires std::is_floating_point_v<T>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const OneGroup& groups,
                             const Batch& batch) const {
    T term = fold_batch(Addition<T>{}, batch);
    int times = 1;
    if (!is_finite(term)) {
      term = fold_batch(Addition<T>{}, MappedBatch<DivideBy<Batch::size>, Batch>{{batch}});
      times = is_finite(term) ? Batch::size : 1;
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; times > 0; --times) {
      ExactTally<T, false>::add(table, groups, batch_of_one(term, 0, 0));
    }
  }

  TRUEFOLD_FUNCTION Precise<T> state(const Cells& cells) const {
    using Wide = std::conditional_t<Complex<T>, Kokkos::complex<double>, double>;
    return convert<Precise<T>>(this->sums(cells).template rounded<Wide, false>());
  }
};

template <class T>
  requires(!Integer<T>)
struct Tally<SumReducer<T>> : RoundedTally<T> {
  Tally(const SumReducer<T>& /*reducer*/, TallyLayout& layout) : RoundedTally<T>(layout) {}
};
template <class T> struct Tally<MeanReducer<T>> : RoundedTally<T> {
  Tally(const MeanReducer<T>& /*reducer*/, TallyLayout& layout) : RoundedTally<T>(layout) {}
};

template <class T> class Tally<SuperaccumulatorReducer<T>> {
public:
  Tally(const SuperaccumulatorReducer<T>& reducer, TallyLayout& layout)
      : counts_(reducer.divides && !is_quotient<typename Summands<T>::Format>), sums_(layout),
        count_(counts_ ? CountTally(layout) : CountTally()) {}

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    sums_.add(table, groups, batch);
    if (counts_) {
      count_.add(table, groups, batch);
    }
  }
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int shares) const {
    sums_.flush(table, group, share, shares);
    if (counts_) {
      count_.flush(table, group, share, shares);
    }
  }
  TRUEFOLD_FUNCTION auto state(const Cells& cells) const {
    auto all = sums_.sums(cells);
    for (auto& sum : all.parts) {
      sum.cells[sum.count] = counts_ ? count_.state(cells) : sum.cells[sum.count];
    }
    return all;
  }

private:
  bool counts_;
  ExactTally<T, true> sums_;
  CountTally count_;
};

} // namespace truefold::detail::gpu
