#include "mpfr_reference.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <sstream>

#if HAS_MPFR
#include <mpfr.h>
#endif

namespace tests {

#if HAS_MPFR

void require_mpfr() {}

namespace {

/// A sum is exact, and a quotient of two too near the true one for the second rounding to show.
constexpr mpfr_prec_t sum_bits = 4608;

void set_sum(mpfr_t sum, const Doubles& x, const Doubles& y) {
  constexpr mpfr_prec_t product_bits = 106;
  constexpr std::size_t limbs = 128 / GMP_NUMB_BITS;
  std::vector<__mpfr_struct> terms(x.size());
  std::vector<mp_limb_t> significands(limbs * x.size());
  std::vector<mpfr_ptr> pointers;
  for (std::size_t i = 0; i < x.size(); ++i) {
    mpfr_ptr term = pointers.emplace_back(&terms[i]);
    (mpfr_custom_init_set)(term, MPFR_ZERO_KIND, 0, product_bits, &significands[limbs * i]);
    mpfr_set_d(term, x[i], MPFR_RNDN);
    if (!y.empty()) {
      mpfr_mul_d(term, term, y[i], MPFR_RNDN);
    }
  }
  mpfr_init2(sum, sum_bits);
  mpfr_sum(sum, pointers.data(), pointers.size(), MPFR_RNDN);
}

double round_and_clear(Type result, mpfr_t sum) {
  const double rounded =
      result == Type::f64 ? mpfr_get_d(sum, MPFR_RNDN) : mpfr_get_flt(sum, MPFR_RNDN);
  mpfr_clear(sum);
  return std::isnan(rounded) ? std::numeric_limits<double>::quiet_NaN() : rounded;
}

} // namespace

double rounded_sum(Type result, const Doubles& x, const Doubles& y, std::int64_t divisor) {
  mpfr_t sum;
  set_sum(sum, x, y);
  mpfr_div_si(sum, sum, divisor, MPFR_RNDN);
  return round_and_clear(result, sum);
}

double rounded_quotient(Type result, const Doubles& x, const Doubles& weights) {
  mpfr_t sum;
  mpfr_t divisor;
  set_sum(sum, x, weights);
  set_sum(divisor, weights, {});
  const bool is_zero = mpfr_zero_p(sum) != 0;
  if (mpfr_zero_p(divisor) != 0) {
    mpfr_set_nan(divisor);
  }
  mpfr_div(sum, sum, divisor, MPFR_RNDN);
  mpfr_clear(divisor);
  const double rounded = round_and_clear(result, sum);
  return is_zero ? std::abs(rounded) : rounded;
}

#else

void require_mpfr() { SKIP("this build has no MPFR"); }

double rounded_sum(Type /*result*/, const Doubles& /*x*/, const Doubles& /*y*/,
                   std::int64_t /*divisor*/) {
  throw std::logic_error("this test must call require_mpfr first");
}

double rounded_quotient(Type result, const Doubles& x, const Doubles& weights) {
  return rounded_sum(result, x, weights);
}

#endif

Doubles picked(const Doubles& values, const Integers& positions) {
  Doubles some;
  for (std::size_t i = 0; i < positions.size() && !values.empty(); ++i) {
    some.push_back(values[positions[i]]);
  }
  return some;
}

Doubles rounded_sums(Type result, const Problem& shape, const Doubles& x, const Doubles& y) {
  return naively(shape, [&](const Integers& members) {
    return rounded_sum(result, picked(x, members), picked(y, members));
  });
}

Doubles rounded_means(Type result, const Problem& shape, const Doubles& x) {
  return naively(shape,
                 [&](const Integers& members) { return rounded_mean(result, picked(x, members)); });
}

std::string difference(const Doubles& found, const Doubles& expected) {
  if (found.size() != expected.size()) {
    return std::to_string(found.size()) + " results, expected " + std::to_string(expected.size());
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(found[i]);
    if (bits != std::bit_cast<std::uint64_t>(expected[i])) {
      std::ostringstream text;
      text << "result " << i << " is " << std::hexfloat << found[i] << " (bits " << std::hex << bits
           << "), expected " << expected[i];
      return text.str();
    }
  }
  return "";
}

std::string difference(const std::vector<float>& found, const Doubles& expected) {
  return difference(Doubles(found.begin(), found.end()), expected);
}

} // namespace tests
