// Sums each column of the 32 x 32 matrix i * 32 + j.
#include <truefold/truefold.hpp>

#include <iostream>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int size = 32;

  const Kokkos::View<int**> matrix("matrix", size, size);
  Kokkos::parallel_for(
      "fill", size, KOKKOS_LAMBDA(int i) {
        for (int j = 0; j < size; ++j) {
          matrix(i, j) = i * size + j;
        }
      });

  const auto sums = truefold::reduce_axis(matrix, 0);

  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sums);
  for (int j = 0; j < size; ++j) {
    std::cout << on_host(j) << (j + 1 < size ? ' ' : '\n');
  }
}
