// Adds a run of summands to a Superaccumulator with a CPU's vector unit.
//
// Adding 1.5 * 2^52 units to a small enough double rounds it to whole units, whose number then
// stands in the low bits. Those numbers add up as integers, and what the rounding left goes to the
// next level, 2^52 times finer. A run's range of exponents tells how many levels leave nothing.
//
// This needs IEEE arithmetic as it is written, so the build gives this file its own flags. A run
// that could meet a subnormal, an overflow or another rounding mode is added in integers.
#include <truefold/detail/arch/vector_unit.hpp>
#include <truefold/detail/exact/superaccumulator.hpp>
#include <truefold/detail/reducer/batch.hpp>

#include <algorithm>
#include <cmath>

#ifdef __FAST_MATH__
#error "truefold: this file must not be compiled with -ffast-math"
#endif

#define ALWAYS_INLINE __attribute__((always_inline))

namespace truefold::detail {
namespace {

constexpr int level_bits = 52;
/// Beyond this many, adding in integers is about as fast.
constexpr int max_levels = 6;
static_assert(max_batch_size < 1 << (64 - level_bits),
              "truefold: a level's total must fit 64 bits");

/// The vector unit takes a multiple of this many numbers.
constexpr int min_count = 16;
template <class T, int Bytes> using Vector [[gnu::vector_size(Bytes)]] = T;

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

template <int Bytes, class Number>
TRUEFOLD_FUNCTION Survey survey(const Number* values, int count) {
  using Binary = FloatFormat<Number>;
  using Lanes = Vector<typename Binary::Bits, Bytes>;
  using Words = Vector<std::uint32_t, Bytes>;
  constexpr int line_length = cache_line_bytes / sizeof(Number);
  constexpr int lanes = sizeof(Lanes) / sizeof(Number);
  constexpr int words_each = sizeof(Number) / 4;
  constexpr unsigned top_shift = 32 * (words_each - 1);
  Words most{};
  Words fewest = ~most;
  for (int line = 0; line < count; line += line_length) {
    // A later run most likely follows this one, and can arrive during the arithmetic.
    prefetch(values + line, prefetch_distance, cache_line_bytes);
    for (int i = line; i < line + line_length; i += lanes) {
      Lanes magnitudes;
      std::memcpy(&magnitudes, values + i, sizeof(Lanes));
      magnitudes &= Binary::magnitude_mask;
      // Zero wraps round and drops out. A power of two seems one binade smaller, which does no
      // harm.
      const auto own = reinterpret_cast<Words>(magnitudes);
      const auto less = reinterpret_cast<Words>(magnitudes - 1);
      most = own > most ? own : most;
      fewest = less < fewest ? less : fewest;
    }
  }
  std::uint32_t greatest = 0;
  std::uint32_t least = ~0U;
  for (int lane = 0; lane < lanes; ++lane) {
    greatest = std::max(
        greatest, static_cast<std::uint32_t>(reinterpret_cast<Lanes>(most)[lane] >> top_shift));
    least = std::min(
        least, static_cast<std::uint32_t>(reinterpret_cast<Lanes>(fewest)[lane] >> top_shift));
  }
  const auto top_field = static_cast<int>(greatest >> (Binary::fraction_bits - top_shift));
  const auto low_field = static_cast<int>(least >> (Binary::fraction_bits - top_shift));
  return {{low_field - Binary::bias - Binary::fraction_bits, top_field - Binary::bias + 1},
          least == ~0U,
          top_field < Binary::top_field,
          low_field == 0};
}

template <int Levels, class Format, class ValueAt>
TRUEFOLD_FUNCTION void add_levels(DigitCells<Format> sum, const Range& range, int count,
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
  using Bits = typename FloatFormat<Number>::Bits;
  for (int first = 0; first < count; first += min_count) {
    Bits all = ~Bits{0};
    for (int i = first; i < first + min_count; ++i) {
      all &= from_bits<Bits>(x[i]) ^ (Format::factors == 2 ? from_bits<Bits>(y[i]) : 0);
    }
    if ((all & FloatFormat<Number>::sign) == 0) {
      return true;
    }
  }
  return false;
}

template <class Format, class Number>
TRUEFOLD_FUNCTION void add_in_levels(DigitCells<Format> sum, const Range& range, const Number* x,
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

/// For finite numbers of any range. The vector unit cuts each at the edge of a digit, and one
/// addition takes both halves to a table, in which the sign and the digit choose the place.
template <class Format, class Number>
TRUEFOLD_FUNCTION void add_in_halves(DigitCells<Format> sum, const Number* x, int count) {
  using Binary = FloatFormat<Number>;
  using Bits = typename Binary::Bits;
  using Four = Vector<Bits, 4 * sizeof(Bits)>;
  using Longs = Vector<std::uint64_t, 32>;
  using Pair = Vector<std::uint64_t, 16>;
  constexpr int digits = Binary::top_field / 32 + 1;
  alignas(64) Pair table[2 * digits] = {};
  for (int i = 0; i < count; i += 4) {
    Four four;
    std::memcpy(&four, x + i, sizeof(four));
    const auto bits = __builtin_convertvector(four, Longs);
    const Longs shift = bits >> Binary::fraction_bits & 31;
    const Longs fraction = bits & Binary::fraction_mask;
    const Longs significand =
        fraction +
        ((bits & Binary::infinity) == 0 ? fraction : Longs{} + Binary::fraction_mask + 1);
    const Longs lower = significand << shift & 0xffffffffU;
    const Longs upper = significand >> (32 - shift);
    // Loading the numbers again costs less than taking them out of a vector.
    const Number* again = x + i;
    asm("" : "+r"(again));
    for (int lane = 0; lane < 4; ++lane) {
      table[from_bits<Bits>(again[lane]) >> (Binary::fraction_bits + 5)] +=
          Pair{lower[lane], upper[lane]};
    }
  }

  // An upper half reaches two digits.
  std::int64_t lower[digits + 2] = {};
  std::int64_t upper[digits + 4] = {};
  for (int digit = 0; digit < digits; ++digit) {
    lower[digit] = static_cast<std::int64_t>(table[digit][0] - table[digits + digit][0]);
    upper[digit + 2] = static_cast<std::int64_t>(table[digit][1] - table[digits + digit][1]);
  }
  for (int digit = 0; digit < digits + 2; ++digit) {
    sum.cells[digit] += lower[digit] + (upper[digit + 1] & 0xffffffff) + (upper[digit] >> 32);
  }
}

template <class Format, class Number>
TRUEFOLD_FUNCTION unsigned add_one_by_one(DigitCells<Format> sum, const Number* x, const Number* y,
                                          int first, int end) {
  unsigned marks = 0;
  for (int i = first; i < end; ++i) {
    Summand<Format> summand{{x[i]}};
    if constexpr (Format::factors == 2) {
      summand.factors[1] = y[i];
    }
    marks |= sum.add(summand);
  }
  return marks;
}

/// `Bytes` is the width of the vector unit.
template <int Bytes, class Format, class Number>
TRUEFOLD_FUNCTION unsigned add_any(DigitCells<Format> sum, const Number* x, const Number* y,
                                   int length) {
  const int count = length / min_count * min_count;
  unsigned marks = add_one_by_one(sum, x, y, count, length);
  Survey all = survey<Bytes>(x, count);
  if constexpr (Format::factors == 2) {
    const Survey second = survey<Bytes>(y, count);
    all = {{all.range.low + second.range.low, all.range.high + second.range.high},
           all.all_zero || second.all_zero,
           all.all_finite && second.all_finite,
           all.has_subnormal || second.has_subnormal};
  }
  marks |= has_plus_sign<Format>(x, y, count) ? plus_sign : 0;
  if (all.all_finite && all.all_zero) {
    return marks;
  }
  // As a double, a subnormal float is an ordinary number.
  const bool normal = !all.has_subnormal || (std::is_same_v<Number, float> && reads_subnormals());
  if (all.all_finite && normal && all.range.suits_levels() && rounds_to_nearest()) {
    add_in_levels(sum, all.range, x, y, count);
    return marks;
  }
  if constexpr (Format::factors == 1) {
    if (all.all_finite) {
      add_in_halves(sum, x, count);
      return marks;
    }
  }
  return marks | add_one_by_one(sum, x, y, 0, count);
}

#if defined(__x86_64__) && !defined(__CUDACC__)
#define HAS_WIDER_FORMS
template <class... Arguments>
__attribute__((target("avx2,bmi,bmi2,fma"))) unsigned add_with_avx2(Arguments&... arguments) {
  return add_any<32>(arguments...);
}

template <class... Arguments>
__attribute__((target("avx512f,avx512dq,avx512vl,bmi,bmi2,fma"))) unsigned
add_with_avx512(Arguments&... arguments) {
  return add_any<64>(arguments...);
}

bool has_avx512() {
  static const bool has = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  return has;
}

bool has_avx2() {
  static const bool has = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                          __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  return has;
}
#endif

} // namespace

template <class Format>
unsigned add_run(DigitCells<Format> sum, const typename Format::Number* x,
                 const typename Format::Number* y, int count) {
#ifdef HAS_WIDER_FORMS
  if (has_avx512()) {
    return add_with_avx512(sum, x, y, count);
  }
  if (has_avx2()) {
    return add_with_avx2(sum, x, y, count);
  }
#endif
  return add_any<16>(sum, x, y, count);
}

template unsigned add_run(DigitCells<TermFormat<float, 1>>, const float*, const float*, int);
template unsigned add_run(DigitCells<TermFormat<float, 2>>, const float*, const float*, int);
template unsigned add_run(DigitCells<TermFormat<double, 1>>, const double*, const double*, int);
template unsigned add_run(DigitCells<TermFormat<double, 2>>, const double*, const double*, int);

} // namespace truefold::detail
