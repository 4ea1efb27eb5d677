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

double rounded_sum(Type result, const Doubles& x, const Doubles& y, std::int64_t divisor) {
  // The sum is exact, and its quotient too near the true one for the second rounding to show.
  constexpr mpfr_prec_t product_bits = 106;
  constexpr mpfr_prec_t sum_bits = 4608;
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
  mpfr_t sum;
  mpfr_init2(sum, sum_bits);
  mpfr_sum(sum, pointers.data(), pointers.size(), MPFR_RNDN);
  mpfr_div_si(sum, sum, divisor, MPFR_RNDN);
  const double rounded =
      result == Type::f64 ? mpfr_get_d(sum, MPFR_RNDN) : mpfr_get_flt(sum, MPFR_RNDN);
  mpfr_clear(sum);
  return std::isnan(rounded) ? std::numeric_limits<double>::quiet_NaN() : rounded;
}

#else

void require_mpfr() { SKIP("this build has no MPFR"); }

double rounded_sum(Type /*result*/, const Doubles& /*x*/, const Doubles& /*y*/,
                   std::int64_t /*divisor*/) {
  throw std::logic_error("this test must call require_mpfr first");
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
