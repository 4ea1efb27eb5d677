#include <truefold/detail/arch/traps.hpp>

#include <cfenv>
#include <optional>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace truefold::detail {

namespace {

struct HeldEnvironment {
  std::fenv_t saved{};
  HeldEnvironment() { std::feholdexcept(&saved); }
  ~HeldEnvironment() { std::fesetenv(&saved); }
};

#ifdef __x86_64__

/// Only a user's `long double` runs on the x87 unit. Saving that unit costs several times as much,
/// so it is done only if its traps are on.
struct HeldExceptions {
  unsigned saved = _mm_getcsr();
  std::optional<HeldEnvironment> with_x87;

  HeldExceptions() {
    unsigned short x87_masks = 0;
    asm volatile("fnstcw %0" : "=m"(x87_masks));
    if ((x87_masks & FE_ALL_EXCEPT) != FE_ALL_EXCEPT) {
      with_x87.emplace();
    }
    _mm_setcsr((saved | _MM_MASK_MASK) & ~unsigned{_MM_EXCEPT_MASK});
  }
  ~HeldExceptions() { _mm_setcsr(saved); }
};

} // namespace

bool has_overflowed() { return (_mm_getcsr() & _MM_EXCEPT_OVERFLOW) != 0; }
bool has_underflowed() { return (_mm_getcsr() & _MM_EXCEPT_UNDERFLOW) != 0; }

bool has_default_arithmetic() {
  constexpr unsigned denormals_are_zero = 0x40;
  return (_mm_getcsr() & (_MM_ROUND_MASK | _MM_FLUSH_ZERO_MASK | denormals_are_zero)) == 0;
}

#else

using HeldExceptions = HeldEnvironment;

} // namespace

bool has_default_arithmetic() {
  const volatile double least = 0x1p-1074;
  const volatile double twice = least + least;
  return std::fegetround() == FE_TONEAREST && twice > 0;
}

bool has_overflowed() { return std::fetestexcept(FE_OVERFLOW) != 0; }
bool has_underflowed() { return std::fetestexcept(FE_UNDERFLOW) != 0; }

#endif

// Not inlined even by link-time optimisation, which could then move arithmetic out of `work`.
__attribute__((noinline)) void without_traps(FunctionRef<> work) {
  const HeldExceptions held;
  work();
}

} // namespace truefold::detail
