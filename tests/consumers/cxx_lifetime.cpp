// Calls before, during and after the life of Kokkos.
#include "check.h"

#include <truefold/truefold.hpp>

namespace {

std::string sum_or_error() {
  const std::array values{1.0, 2.0};
  try {
    return std::to_string(
        static_cast<int>(truefold::reduce_1d(truefold::HostArray(values.data(), 2))));
  } catch (const std::logic_error& error) {
    return error.what();
  }
}

} // namespace

int main() {
  static_assert(TRUEFOLD_VERSION >= 100);
  const std::string refusal =
      "truefold::reduce_1d: called before Kokkos::initialize or after Kokkos::finalize";
  CHECK(sum_or_error() == refusal);
  Kokkos::initialize();
  CHECK(sum_or_error() == "3");
  Kokkos::finalize();
  CHECK(sum_or_error() == refusal);
  puts("passed");
}
