#include "reference.hpp"

#include "threads.hpp"
#include "true_sum.hpp"

#include <atomic>
#include <cmath>

namespace support {
namespace {

/// Calls `visit(position, value)` for one output's elements, in row-major order.
template <class Visit>
void walk(Type type, const void* input, std::int64_t start, const Layout& reduced,
          const Visit& visit) {
  const std::int64_t length = reduced.size();
  const std::int64_t run = reduced.extents.empty() ? 1 : reduced.extents.back();
  const std::int64_t stride = reduced.extents.empty() ? 0 : reduced.strides.back();
  for (std::int64_t first = 0; first < length; first += run) {
    const std::int64_t offset = start + reduced.offset(first);
    for (std::int64_t i = 0; i < run; ++i) {
      visit(first + i, read(type, input, offset + i * stride));
    }
  }
}

/// The operators on 64-bit words.
template <class Walk> Expected wrapped(const Problem& problem, const Walk& each) {
  const Op op = problem.op;
  std::uint64_t total = op == Op::prod ? 1 : 0;
  if (op == Op::bit_and) {
    total = is_signed(problem.type) ? ~total : static_cast<std::uint64_t>(highest(problem.type));
  }
  each([&](std::int64_t, Number value) {
    const std::uint64_t word = value < 0
                                   ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                                   : static_cast<std::uint64_t>(value);
    total = op == Op::sum       ? total + word
            : op == Op::prod    ? total * word
            : op == Op::bit_and ? total & word
            : op == Op::bit_or  ? total | word
                                : total ^ word;
  });
  return {is_signed(problem.result()) ? static_cast<Number>(static_cast<std::int64_t>(total))
                                      : static_cast<Number>(total),
          0};
}

template <class Walk> Expected summed(Number divisor, const Walk& each) {
  // In two levels, so that even 2^28 equal values lose nothing that a double could show.
  Number total = 0;
  Number recent = 0;
  Number magnitudes = 0;
  each([&](std::int64_t position, Number value) {
    recent += value;
    magnitudes += std::abs(value);
    if (position % 8192 == 0) {
      total += recent;
      recent = 0;
    }
  });
  return {(total + recent) / divisor, magnitudes / divisor};
}

template <class Walk> Expected summed_exactly(Number count, const Walk& each) {
  TrueSum sum;
  Number magnitudes = 0;
  each([&](std::int64_t, Number value) {
    sum.add(static_cast<double>(value));
    magnitudes += std::abs(value);
  });
  return {count > 0 ? sum.value() : 0, magnitudes};
}

template <class Walk> Expected multiplied(const Walk& each) {
  Number product = 1;
  each([&](std::int64_t, Number value) { product *= value; });
  return {product, 100 * std::abs(product)};
}

template <class Walk> Expected extreme(const Problem& problem, const Walk& each) {
  const bool least = problem.op == Op::min || problem.op == Op::argmin;
  const bool wants_position = problem.op == Op::argmin || problem.op == Op::argmax;
  Number best = least ? highest(problem.type) : lowest(problem.type);
  std::int64_t where = -1;
  each([&](std::int64_t position, Number value) {
    const bool better = std::isnan(value) || (least ? value < best : value > best);
    const bool better_zero =
        !wants_position && value == 0 && best == 0 && std::signbit(value) == least;
    if (where < 0 || (!std::isnan(best) && (better || better_zero))) {
      best = value;
      where = position;
    }
  });
  return {wants_position ? static_cast<Number>(where) : best, 0};
}

/// A walk over `map(value)`.
template <class Walk, class Map> auto through(const Walk& each, const Map& map) {
  return [&each, map](const auto& visit) {
    each([&](std::int64_t position, Number value) { visit(position, map(value)); });
  };
}

/// Ten times the sum's tolerance, for results that take several roundings.
Expected loosely(Number value, Number scale) { return {value, 10 * scale}; }

/// The second pass mends the mean's rounding, which would give equal values a spread.
template <class Walk> Number variance(Number count, const Walk& each) {
  const Number rough = summed(count, each).value;
  const Number mean =
      rough + summed(count, through(each, [rough](Number x) { return x - rough; })).value;
  return summed(count, through(each, [mean](Number x) { return (x - mean) * (x - mean); })).value;
}

template <class Walk> Number greatest(Number start, const Walk& each) {
  each([&](std::int64_t, Number value) {
    start = std::isnan(value) || value > start ? value : start;
  });
  return start;
}

template <class Walk> Expected log_sum_exp(const Walk& each) {
  const Number peak = greatest(lowest(Type::f64), each);
  if (!std::isfinite(peak)) {
    return {peak, 0};
  }
  const Number sum =
      summed(1, through(each, [peak](Number x) { return std::exp(x - peak); })).value;
  return {peak + std::log(sum), 1 + std::abs(peak) + std::log(sum)};
}

template <class Walk> Expected expected_of(const Problem& problem, Number count, const Walk& each) {
  const auto magnitudes = through(each, [](Number x) { return std::abs(x); });
  const auto nonzero = [&] {
    return summed(1, through(each, [](Number x) { return x != 0 ? 1.0L : 0.0L; })).value;
  };
  switch (problem.op) {
  case Op::sum:
    return is_floating(problem.type) ? summed(1, each) : wrapped(problem, each);
  case Op::prod:
    return is_floating(problem.type) ? multiplied(each) : wrapped(problem, each);
  case Op::mean:
    return summed(count, each);
  case Op::variance:
  case Op::stddev: {
    const Number squared = variance(count, each);
    const Number spread = problem.op == Op::stddev ? std::sqrt(squared) : squared;
    return loosely(spread, spread);
  }
  case Op::norm1:
    return summed(1, magnitudes);
  case Op::norm2: {
    // A long double's range holds the square of any double.
    const Number norm = std::sqrt(summed(1, through(each, [](Number x) { return x * x; })).value);
    return {norm, norm};
  }
  case Op::norminf:
    return {greatest(0, magnitudes), 0};
  case Op::logsumexp:
    return log_sum_exp(each);
  case Op::exact_sum:
    return summed_exactly(count, each);
  case Op::count_nonzero:
    return {nonzero(), 0};
  case Op::any:
    return {nonzero() > 0 ? 1.0L : 0.0L, 0};
  case Op::all:
    return {nonzero() == count ? 1.0L : 0.0L, 0};
  case Op::bit_and:
  case Op::bit_or:
  case Op::bit_xor:
    return wrapped(problem, each);
  default:
    return extreme(problem, each);
  }
}

bool agrees(const Problem& problem, const Expected& expected, Number found, Accuracy accuracy) {
  if (std::isnan(expected.value) || std::isnan(found)) {
    return std::isnan(expected.value) && std::isnan(found);
  }
  const bool strict = accuracy == Accuracy::documented;
  const Number rounded = problem.result() == Type::f32 ? static_cast<float>(expected.value)
                                                       : static_cast<double>(expected.value);
  if (strict && problem.op == Op::exact_sum) {
    return found == rounded && std::signbit(found) == std::signbit(rounded);
  }
  if (found == expected.value) {
    const bool picks = problem.op == Op::min || problem.op == Op::max;
    return !strict || !picks || std::signbit(found) == std::signbit(expected.value);
  }
  // Beyond the result type's range, the right answer is what the true one rounds to.
  if ((std::isinf(found) || found == 0) && found == rounded) {
    return true;
  }
  const Number single = strict ? 1e-6L : 1e-4L;
  const Number twice = strict ? 1e-13L : 1e-10L;
  const bool is_single = problem.result() == Type::f32;
  // A subnormal result has fewer digits than the tolerance counts on.
  const Number least_step = expected.scale > 0 ? (is_single ? 0x1p-149L : 0x1p-1074L) : 0;
  return std::isfinite(expected.scale) &&
         std::abs(found - expected.value) <=
             (is_single ? single : twice) * expected.scale + least_step / 2;
}

} // namespace

std::vector<Expected> reference(const Problem& problem, const void* input) {
  const Layout kept = problem.kept();
  const Layout reduced = problem.reduced();
  std::vector<Expected> results(kept.size());
  for_each_index(kept.size(), problem.input.size(), [&](std::int64_t output) {
    const auto each = [&](const auto& visit) {
      walk(problem.type, input, kept.offset(output), reduced, visit);
    };
    results[output] = expected_of(problem, static_cast<Number>(reduced.size()), each);
  });
  return results;
}

std::string first_mismatch(const Problem& problem, const std::vector<Expected>& expected,
                           const void* output, Accuracy accuracy) {
  const Type type = problem.result();
  const auto found = [&](std::int64_t position) {
    return read(type, output, problem.output.offset(position));
  };
  const auto is_right = [&](std::int64_t position) {
    return agrees(problem, expected[position], found(position), accuracy);
  };
  std::atomic<bool> all_right = true;
  for_each_index(std::ssize(expected), std::ssize(expected), [&](std::int64_t position) {
    if (all_right && !is_right(position)) {
      all_right = false;
    }
  });
  if (all_right) {
    return "";
  }
  std::int64_t position = 0;
  while (is_right(position)) {
    ++position;
  }
  return "output " + std::to_string(position) + " is " + to_text(type, found(position)) +
         ", expected " + to_text(type, expected[position].value);
}

} // namespace support
