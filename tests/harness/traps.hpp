// Runs work as a climate code does: with traps on for invalid operations, division by zero and
// overflow. A trap ends the test with SIGFPE.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include <cfenv>

namespace tests {

inline constexpr int trapped = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

/// On this thread and on OpenMP's.
inline void set_traps([[maybe_unused]] bool on) {
#ifdef __GLIBC__
  const auto set = [on] {
    std::feclearexcept(FE_ALL_EXCEPT);
    on ? feenableexcept(trapped) : fedisableexcept(trapped);
  };
  // At a region's end, LLVM's OpenMP gives this thread the traps that it had before.
  set();
#ifdef _OPENMP
#pragma omp parallel
  set();
#endif
#endif
}

inline void require_traps() {
  bool has_traps = false;
#ifdef __GLIBC__
  // An earlier test's arithmetic in long double may have left a flag, which would trap at once.
  std::feclearexcept(FE_ALL_EXCEPT);
  has_traps = feenableexcept(trapped) != -1;
  fedisableexcept(trapped);
#endif
  if (!has_traps) {
    SKIP("this machine has no floating-point traps");
  }
}

/// Also checks that the work leaves the traps on, and raises no flag where they are off.
template <class Work> void under_traps(const Work& work) {
  set_traps(true);
  work();
#ifdef __GLIBC__
  const int still_on = fegetexcept();
  set_traps(false);
  CHECK(still_on == trapped);
#endif
  work();
  CHECK(std::fetestexcept(trapped) == 0);
}

} // namespace tests
