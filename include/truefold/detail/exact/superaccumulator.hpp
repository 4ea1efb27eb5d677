// A fixed-point number that holds any sum of a format's terms. It is an array of integers, and two
// sums merge by adding those: on a CPU, in a GPU's atomics, or in MPI_SUM.
#pragma once

#include <truefold/detail/exact/rounding.hpp>

namespace truefold::detail {

/// The digits of a sum, which can be added to without a carry.
template <class Format> struct DigitCells {
  std::int64_t* cells;

  /// Returns the summand's Marks.
  TRUEFOLD_FUNCTION unsigned add(const Summand<Format>& summand) const {
    const Term<Format> term = term_of(summand);
    const std::int64_t factor = 1 - 2 * std::int64_t{term.sign};
    std::int64_t* const own = cells + term.first;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Format::term_words; ++i) {
      own[i] += factor * term.words[i];
    }
    return term.finite ? (term.sign ^ 1U) * plus_sign : infinities_of(summand, term.sign);
  }

  /// Adds `value * 2^exponent`, which must be a whole number of units, and in range.
  TRUEFOLD_FUNCTION void add_scaled(std::int64_t value, int exponent) const {
    const auto position = static_cast<unsigned>(exponent - Format::unit_exponent);
    const std::int64_t upper = value >> (32 - position % 32);
    std::int64_t* const own = cells + position / 32;
    own[0] += static_cast<std::uint32_t>(value) << position % 32;
    own[1] += static_cast<std::uint32_t>(upper);
    own[2] += upper >> 32;
  }
};

template <class Format> struct Superaccumulator {
  /// The first cells are signed digits in base 2^32, least first. Their upper bits let carries
  /// wait.
  static constexpr int digits = Format::words;
  /// The elements that went in.
  static constexpr int count = digits;
  /// One cell for each of the Marks, which is not zero if some term had it.
  static constexpr int first_mark = count + 1;
  static constexpr int mark_count = 3;
  /// No digit is further from zero than this many times 2^32.
  static constexpr int load = first_mark + mark_count;
  static constexpr int size = load + 1;
  /// Twice this still leaves the digits room.
  static constexpr std::int64_t max_load = std::int64_t{1} << 29;

  std::int64_t cells[size];

  /// Comes after each few additions, with their number.
  TRUEFOLD_FUNCTION void note_load(std::int64_t additions) {
    cells[load] += additions;
    if (cells[load] > max_load) {
      make_room();
    }
  }
  TRUEFOLD_DETAIL_LONG_FUNCTION void make_room() { carry(); }

  /// Brings each digit between -2^31 and 2^31. So a negative sum has no more digits than it needs.
  TRUEFOLD_FUNCTION void carry() {
    int end = digits;
    while (end > 0 && cells[end - 1] == 0) {
      --end;
    }
    int i = 0;
    while (i < end && cells[i] == 0) {
      ++i;
    }
    for (std::int64_t carried = 0; i < digits && (i < end || carried != 0); ++i) {
      const std::int64_t total = cells[i] + carried;
      cells[i] = static_cast<std::int32_t>(total);
      carried = (total - cells[i]) >> 32;
    }
    const unsigned had = marks();
    TRUEFOLD_DETAIL_UNROLL
    for (int mark = 0; mark < mark_count; ++mark) {
      cells[first_mark + mark] = had >> mark & 1U;
    }
    cells[load] = 1;
  }

  TRUEFOLD_FUNCTION unsigned marks() const {
    unsigned bits = 0;
    TRUEFOLD_DETAIL_UNROLL
    for (int mark = 0; mark < mark_count; ++mark) {
      bits |= cells[first_mark + mark] != 0 ? 1U << mark : 0U;
    }
    return bits;
  }
  TRUEFOLD_FUNCTION void add_marks(unsigned bits) {
    TRUEFOLD_DETAIL_UNROLL
    for (int mark = 0; mark < mark_count; ++mark) {
      cells[first_mark + mark] |= bits >> mark & 1U;
    }
  }

  /// One addition to the digits alone. Returns the summand's Marks.
  TRUEFOLD_FUNCTION unsigned add_digits(const Summand<Format>& summand) {
    return DigitCells<Format>{cells}.add(summand);
  }

  TRUEFOLD_FUNCTION void merge(const Superaccumulator& other) {
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int i = 0; i < size; ++i) {
      cells[i] += other.cells[i];
    }
    note_load(0);
  }

  /// With the count negated too. A difference of zero is +0.
  TRUEFOLD_FUNCTION Superaccumulator negated() const {
    Superaccumulator other = *this;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int i = 0; i <= count; ++i) {
      other.cells[i] = -cells[i];
    }
    other.cells[first_mark] = cells[first_mark + 1];
    other.cells[first_mark + 1] = cells[first_mark];
    other.add_marks(plus_sign);
    return other;
  }

  /// For a format of less range.
  template <class Narrow> TRUEFOLD_FUNCTION void merge(Superaccumulator<Narrow> other) {
    other.carry();
    for (int i = other.below(other.digits); i >= 0; i = other.below(i)) {
      DigitCells<Format>{cells}.add_scaled(other.cells[i], Narrow::unit_exponent + 32 * i);
    }
    cells[count] += other.cells[other.count];
    add_marks(other.marks());
    // Each digit has met three of the other's.
    note_load(3);
  }

  /// Carries on the way.
  template <class Result, bool Mean> TRUEFOLD_FUNCTION Result round() {
    carry();
    return round_sum<Result, Mean, Format>(*this, marks(), cells[count]);
  }
  TRUEFOLD_FUNCTION std::int64_t operator[](int i) const { return cells[i]; }
  TRUEFOLD_FUNCTION int below(int i) const {
    do {
      --i;
    } while (i >= 0 && cells[i] == 0);
    return i;
  }
};

/// Adds up to max_batch_size summands with a CPU's vector unit, in no more additions than that, and
/// returns their Marks. `y` holds the second factors, if there are any. Compiled for the four
/// TermFormats.
template <class Format>
unsigned add_run(DigitCells<Format> sum, const typename Format::Number* x,
                 const typename Format::Number* y, int count);

} // namespace truefold::detail
