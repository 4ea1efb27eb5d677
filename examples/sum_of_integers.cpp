// Sums the int32 values 0 to 99999. The total needs 64 bits, and gets them.
#include <truefold/truefold.hpp>

#include <iostream>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);

  const Kokkos::View<std::int32_t*> values("values", 100000);
  Kokkos::parallel_for("fill", values.size(), KOKKOS_LAMBDA(int i) { values(i) = i; });

  std::cout << truefold::reduce_1d(values) << '\n';
}
