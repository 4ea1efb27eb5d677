// A variance from the exact sums of the elements and of their squares. Nothing cancels, since the
// deviations from the mean are worked out in those same integers.
#pragma once

#include <truefold/backends/gpu/labels/tally_adapters.hpp>

namespace truefold::detail::gpu {

struct WithItself {
  template <class T> TRUEFOLD_FUNCTION Factors<T, T> operator()(const T& element) const {
    return {element, element};
  }
};

template <Floating T, class Out> class Tally<VarianceReducer<T, Out>> {
  using State = typename VarianceReducer<T, Out>::State;
  using Number = Scalar<T>;
  using Format = TermFormat<Number, 1>;

public:
  Tally(const VarianceReducer<T, Out>& /*reducer*/, TallyLayout& layout)
      : values_(layout), squares_(layout), count_(layout) {}

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    values_.add(table, groups, batch);
    squares_.add(table, groups, MappedBatch<WithItself, Batch>{{batch}});
    count_.add(table, groups, batch);
  }
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int shares) const {
    values_.flush(table, group, share, shares);
    squares_.flush(table, group, share, shares);
    count_.flush(table, group, share, shares);
  }

  /// About a centre c, the deviations are `sum - count c`, and their squares are
  /// `squares - c sum - c deviations`.
  TRUEFOLD_FUNCTION State state(const Cells& cells) const {
    const std::int64_t count = count_.state(cells);
    const auto weight = static_cast<double>(count);
    if (count == 0) {
      return {};
    }
    auto sum = values_.sums(cells).parts[0];
    if (sum.marks() != 0) {
      return {0, quiet_nan<double>(), quiet_nan<double>(), weight};
    }
    sum.cells[sum.count] = count;
    const auto centre = sum.template round<Number, true>();
    const Term<Format> term = term_of(Summand<Format>{{centre}});

    auto squares = squares_.sums(cells).parts[0];
    subtract(squares, term, sum.cells, sum.digits);
    const std::int64_t count_digits[] = {static_cast<std::int32_t>(count),
                                         (count + (std::int64_t{1} << 31)) >> 32};
    subtract(sum, term, count_digits, 2);
    sum.cells[sum.count] = 0;
    const auto deviations = sum.template round<double, false>();
    subtract(squares, term, sum.cells, sum.digits);
    const State moments{exact_part<double>(centre), deviations,
                        squares.template round<double, false>(), weight};
    return is_finite(moments.squares) ? moments : moments.overflowed();
  }

private:
  /// The product of a term and a number whose digits are at most 2^31 in magnitude.
  template <class Sum>
  TRUEFOLD_DETAIL_LONG_FUNCTION static void subtract(Sum& sum, const Term<Format>& term,
                                                     const std::int64_t* digits, int count) {
    for (int i = 0; i < count; ++i) {
      for (int word = 0; word < Format::term_words && digits[i] != 0; ++word) {
        const std::int64_t product = (term.sign != 0 ? digits[i] : -digits[i]) * term.words[word];
        std::int64_t* const cell = sum.cells + term.first + word + i;
        cell[0] += static_cast<std::uint32_t>(product);
        cell[1] += product >> 32;
      }
    }
  }

  ExactTally<T, false> values_;
  ExactTally<Factors<T, T>, false> squares_;
  CountTally count_;
};

} // namespace truefold::detail::gpu
