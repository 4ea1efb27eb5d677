// A CPU's compiler cannot vectorise a call of std::exp. This has no call and no branch.
#pragma once

#include <truefold/detail/numeric/as_written.hpp>

namespace truefold::detail {

template <int Degree, int Order = 0, class F> TRUEFOLD_FUNCTION F taylor_of_exp(F x) {
  constexpr auto coefficient = [] {
    double factorial = 1;
    for (int n = 2; n <= Order; ++n) {
      factorial *= n;
    }
    return static_cast<F>(1 / factorial);
  }();
  if constexpr (Order == Degree) {
    return coefficient;
  } else {
    return coefficient + x * taylor_of_exp<Degree, Order + 1>(x);
  }
}

/// e^x within two units of the last place, for an x that is not positive. Any other x gives some
/// number.
template <class F> TRUEFOLD_FUNCTION F exp_of_negative(F x) {
  using Format = FloatFormat<F>;
  using Bits = typename Format::Bits;
  constexpr bool is_float = sizeof(F) == sizeof(float);
  // ln 2 in two parts, of which the first has so few digits that its multiples are exact.
  constexpr F high = is_float ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  constexpr auto low = static_cast<F>(is_float ? 0x1.7f7d1cf79abcap-20 : 0x1.a39ef35793c76p-33);

  const bool is_above_zero = static_cast<std::make_signed_t<Bits>>(magnitude_bits(x)) <
                             from_bits<std::make_signed_t<Bits>>(F{is_float ? 104 : 746});
  x = choose(is_above_zero, x, F{0});
  const auto twos = static_cast<int>(x * static_cast<F>(1.4426950408889634) - F{0.5});
  const F rest = as_written::difference(as_written::difference(x, static_cast<F>(twos) * high),
                                        static_cast<F>(twos) * low);
  // In two factors, since 2^twos may lie below the normal numbers.
  const F scale =
      from_bits<F>(static_cast<Bits>(twos + 64 + Format::bias) << Format::fraction_bits);
  return taylor_of_exp<(is_float ? 7 : 13)>(rest) * scale * choose(is_above_zero, F{0x1p-64}, F{0});
}

} // namespace truefold::detail
