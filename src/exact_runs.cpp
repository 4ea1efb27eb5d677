// Adds a run of summands to a WideSum with a CPU's vector unit.
//
// Adding 1.5 * 2^52 units to a small enough double rounds it to whole units, whose number then
// stands in the low bits. Those numbers add up as integers, and what the rounding left goes to the
// next level, 2^52 times finer. A run's range of exponents tells how many levels leave nothing.
//
// This needs IEEE arithmetic as it is written, so the build gives this file its own flags. A run
// that could meet a subnormal, an overflow or another rounding mode is added in integers.
#include <truefold/detail/batch.hpp>
#include <truefold/detail/exact/wide_sum.hpp>

#include <algorithm>
#include <cmath>

#ifdef __FAST_MATH__
#error "this file must not be compiled with -ffast-math"
#endif

#define ALWAYS_INLINE __attribute__((always_inline))

namespace truefold::detail {
namespace {

constexpr int level_bits = 52;
/// Beyond this many, adding in integers is about as fast.
constexpr int max_levels = 6;
static_assert(max_batch_size < 1 << (64 - level_bits), "a level's total must fit 64 bits");

/// Some numbers are multiples of `2^low`, and less than `2^high` in magnitude.
struct Range {
  int low;
  int high;

  int levels() const { return (high - low) / level_bits + 1; }
  bool suits_levels() const { return low >= -1022 && high <= 960 && levels() <= max_levels; }
};

struct Survey {
  Range range;
  bool all_zero;
  bool all_finite;
  bool has_subnormal;
};

template <class Number> TRUEFOLD_FUNCTION Survey survey(const Number* values, int count) {
  using Binary = FloatFormat<Number>;
  constexpr unsigned top_shift = 8 * sizeof(Number) - 32;
  std::uint32_t greatest = 0;
  std::uint32_t least = ~0U;
  for (int i = 0; i < count; ++i) {
    // Zero wraps round and drops out. A power of two seems one binade smaller, which does no harm.
    const auto magnitude = magnitude_bits(values[i]);
    greatest = std::max(greatest, static_cast<std::uint32_t>(magnitude >> top_shift));
    least = std::min(least, static_cast<std::uint32_t>((magnitude - 1) >> top_shift));
  }
  const auto top_field = static_cast<int>(greatest >> (Binary::fraction_bits - top_shift));
  const auto low_field = static_cast<int>(least >> (Binary::fraction_bits - top_shift));
  return {{low_field - Binary::bias - Binary::fraction_bits, top_field - Binary::bias + 1},
          least == ~0U,
          top_field < Binary::top_field, low_field == 0};
}

template <int Levels, class Format, class ValueAt>
TRUEFOLD_FUNCTION void add_levels(WideSum<Format>& sum, const Range& range, int count,
                                  const ValueAt& value_at) {
  if constexpr (Levels < max_levels) {
    if (range.levels() > Levels) {
      return add_levels<Levels + 1>(sum, range, count, value_at);
    }
  }
  std::uint64_t offsets[Levels];
  for (int level = 0; level < Levels; ++level) {
    const int field = range.low + level * level_bits + 52 + FloatFormat<double>::bias;
    offsets[level] = static_cast<std::uint64_t>(2 * field + 1) << 51U;
  }
  std::uint64_t totals[Levels] = {};
  for (int i = 0; i < count; ++i) {
    double rest = value_at(i);
    for (int level = Levels - 1; level >= 0; --level) {
      const double rounded = rest + from_bits<double>(offsets[level]);
      totals[level] += from_bits<std::uint64_t>(rounded);
      rest -= rounded - from_bits<double>(offsets[level]);
    }
  }
  for (int level = 0; level < Levels; ++level) {
    sum.add_scaled(static_cast<std::int64_t>(totals[level] - count * offsets[level]),
                   range.low + level * level_bits);
  }
}

// The CPU's mode. The numbers are volatile, so that the compiler does not work these out.
bool rounds_to_nearest() {
  const volatile double tiny = 0x1p-60;
  return 1 + tiny == 1 - tiny;
}
bool reads_subnormals() {
  const volatile float least = 0x1p-149F;
  return least > 0;
}

template <class Format, class Number>
TRUEFOLD_FUNCTION bool has_plus_sign(const Number* x, const Number* y, int count) {
  for (int i = 0; i < count; ++i) {
    if (std::signbit(x[i]) == (Format::factors == 2 && std::signbit(y[i]))) {
      return true;
    }
  }
  return false;
}

template <class Format, class Number>
TRUEFOLD_FUNCTION void add_in_levels(WideSum<Format>& sum, const Range& range, const Number* x,
                                     const Number* y, int count) {
  const auto rounded = [=](int i) ALWAYS_INLINE {
    return Format::factors == 2 ? double{x[i]} * y[i] : x[i];
  };
  if constexpr (Format::precision <= 53) {
    add_levels<1>(sum, range, count, rounded);
  } else {
    // A product of two doubles is the sum of two.
    add_levels<1>(sum, {range.low + 52, range.high + 1}, count, rounded);
    add_levels<1>(sum, {range.low, range.high - 53}, count,
                  [=](int i) ALWAYS_INLINE { return std::fma(x[i], y[i], -rounded(i)); });
  }
}

/// For finite numbers of any range. The vector unit cuts each at the edge of a digit.
template <class Format, class Number>
TRUEFOLD_FUNCTION void add_in_halves(WideSum<Format>& sum, const Number* x, int count) {
  using Binary = FloatFormat<Number>;
  std::uint64_t digits[max_batch_size];
  std::int64_t lower[max_batch_size];
  std::int64_t upper[max_batch_size];
  for (int i = 0; i < count; ++i) {
    const std::uint64_t bits = from_bits<typename Binary::Bits>(x[i]);
    const std::uint64_t field = bits >> Binary::fraction_bits & Binary::top_field;
    const std::uint64_t fraction = bits & Binary::fraction_mask;
    const std::uint64_t significand = fraction + (field == 0 ? fraction : Binary::fraction_mask + 1);
    const std::uint64_t negative = 0 - (bits >> (8 * sizeof(Number) - 1));
    digits[i] = field / 32;
    lower[i] = static_cast<std::int64_t>(((significand << field % 32 & 0xffffffffU) ^ negative) - negative);
    upper[i] = static_cast<std::int64_t>((significand >> (32 - field % 32) ^ negative) - negative);
  }
  for (int i = 0; i < count; ++i) {
    std::uint64_t digit = digits[i];
    sum.cells[digit] += lower[i];
    // Keeps the two apart: one wide store would stall the next load that overlaps half of it.
    asm("" : "+r"(digit));
    sum.cells[digit + 1] += upper[i];
  }
  sum.note_load(std::int64_t{count} << std::max(Binary::fraction_bits - 32, 0));
}

template <class Format, class Number>
TRUEFOLD_FUNCTION void add_any(WideSum<Format>& sum, const Number* x, const Number* y, int count) {
  // The next run most likely follows this one, and can arrive during the arithmetic.
  constexpr int line = 64 / sizeof(Number);
  for (int i = 0; i < count; i += line) {
    __builtin_prefetch(x + count + i);
  }
  Survey all = survey(x, count);
  if constexpr (Format::factors == 2) {
    const Survey second = survey(y, count);
    all = {{all.range.low + second.range.low, all.range.high + second.range.high},
           all.all_zero || second.all_zero,
           all.all_finite && second.all_finite,
           all.has_subnormal || second.has_subnormal};
  }
  sum.add_marks(has_plus_sign<Format>(x, y, count) ? plus_sign : 0);
  if (all.all_finite && all.all_zero) {
    return;
  }
  // As a double, a subnormal float is an ordinary number.
  const bool normal = !all.has_subnormal || (std::is_same_v<Number, float> && reads_subnormals());
  if (all.all_finite && normal && all.range.suits_levels() && rounds_to_nearest()) {
    return add_in_levels(sum, all.range, x, y, count);
  }
  if constexpr (Format::factors == 1) {
    if (all.all_finite) {
      return add_in_halves(sum, x, count);
    }
  }
  unsigned marks = 0;
  for (int i = 0; i < count; ++i) {
    Summand<Format> summand{{x[i]}};
    if constexpr (Format::factors == 2) {
      summand.factors[1] = y[i];
    }
    marks |= sum.add_digits(summand);
  }
  sum.add_marks(marks);
}

#if defined(__x86_64__) && !defined(__CUDACC__)
#define HAS_AVX2_FORM
template <class Format, class Number>
__attribute__((target("avx2,bmi,bmi2,fma"))) void add_with_avx2(WideSum<Format>& sum, const Number* x,
                                                           const Number* y, int count) {
  add_any(sum, x, y, count);
}

bool has_avx2() {
  static const bool has = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                          __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  return has;
}
#endif

} // namespace

template <class Format>
void add_run(WideSum<Format>& sum, const typename Format::Number* x,
             const typename Format::Number* y, int count) {
#ifdef HAS_AVX2_FORM
  if (has_avx2()) {
    return add_with_avx2(sum, x, y, count);
  }
#endif
  add_any(sum, x, y, count);
}

template void add_run(WideSum<TermFormat<float, 1>>&, const float*, const float*, int);
template void add_run(WideSum<TermFormat<float, 2>>&, const float*, const float*, int);
template void add_run(WideSum<TermFormat<double, 1>>&, const double*, const double*, int);
template void add_run(WideSum<TermFormat<double, 2>>&, const double*, const double*, int);

} // namespace truefold::detail
