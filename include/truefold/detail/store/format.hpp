// The bytes that `save` gives, as docs/format.md specifies them. Every later release must read
// them.
#pragma once

#include <truefold/detail/exact/total.hpp>
#include <truefold/detail/shape/argument.hpp>

#include <span>
#include <string>
#include <vector>

namespace truefold::detail {

/// What comes before the states.
struct Heading {
  std::string description;
  AxisValues extents;
  std::int64_t steps = 0;
};

/// Signed digits in base 2^32, least first. The first is worth `2^exponent`.
struct StoredDigits {
  std::span<std::int64_t> digits;
  int exponent;
};

template <class T>
using UnsignedFor =
    std::conditional_t<sizeof(T) <= 2,
                       std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

// A SavedWriter and a SavedReader have the same members for a state's fields, so one function can
// list them.

class SavedWriter {
public:
  explicit SavedWriter(const Heading& heading);

  template <Real T> void number(const T& value) {
    put(from_bits<UnsignedFor<T>>(value), sizeof(T));
  }
  static unsigned flags(unsigned bits, unsigned /*most*/) { return bits; }
  /// An integer that later additions must not overflow.
  void count(std::int64_t value) { number(value); }
  void bytes(const void* data, std::size_t size);
  void digits(const StoredDigits& own);

  std::vector<std::byte> finish() &&;

private:
  void put(std::uint64_t word, int size);

  std::vector<std::byte> bytes_;
};

/// It throws std::invalid_argument for bytes that no SavedWriter has made.
class SavedReader {
public:
  /// Checks all but the states.
  SavedReader(const char* call, std::span<const std::byte> saved);

  const Heading& heading() const { return heading_; }
  /// Throws unless the heading has it.
  void expect(const std::string& description) const;

  template <Real T> void number(T& value) {
    const auto bits = static_cast<UnsignedFor<T>>(take(sizeof(T)));
    if constexpr (std::is_same_v<T, bool>) {
      value = flags(bits, 1) != 0;
    } else {
      value = from_bits<T>(bits);
    }
  }
  /// Gives these back, unless they are over `most`.
  unsigned flags(unsigned bits, unsigned most) const;
  void count(std::int64_t& value);
  void bytes(void* data, std::size_t size);
  void digits(const StoredDigits& own);

  /// Throws if anything is left.
  void finish() const;
  [[noreturn]] void malformed(const char* what) const;

private:
  std::uint64_t take(int size);
  std::span<const std::byte> next(std::size_t size);

  const char* call_;
  std::span<const std::byte> rest_;
  Heading heading_;
};

/// A SavedReader's `sum` must be zeros.
template <class Stream, class Format> void transfer(Stream& stream, Superaccumulator<Format>& sum) {
  sum.carry();
  stream.count(sum.cells[sum.count]);
  auto marks = static_cast<std::uint8_t>(sum.marks());
  stream.number(marks);
  sum.add_marks(stream.flags(marks, 7));
  if constexpr (is_quotient<Format>) {
    using Weights = typename Format::Divisor;
    constexpr int border = Format::Dividend::words;
    stream.digits({{sum.cells, border}, Format::Dividend::unit_exponent});
    stream.digits({{sum.cells + border, Weights::words}, Weights::unit_exponent});
  } else {
    stream.digits({{sum.cells, Format::words}, Format::unit_exponent});
  }
}

// Compiled for one part and for two.
template <int Parts> std::vector<std::byte> save_total(const char* call, ExactTotal<Parts> total);
template <int Parts>
ExactTotal<Parts> load_total(const char* call, std::span<const std::byte> saved);

} // namespace truefold::detail
