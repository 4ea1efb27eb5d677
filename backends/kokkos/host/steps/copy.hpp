// Copies a table of elements whose type is unknown: to spread a broadcast one out, to close gaps,
// or to turn short rows into columns, which a CPU's vector unit can take side by side.
#pragma once

#include <cstdint>

namespace truefold::detail::kokkos {

/// Steps lead along a row, and spacings from row to row. Both count elements.
struct Copy {
  const void* from;
  std::int64_t step;
  std::int64_t spacing;
  void* to;
  std::int64_t to_step;
  std::int64_t to_spacing;
  int rows;
  int length;
};

void copy(Copy table, int element_bytes);

} // namespace truefold::detail::kokkos
