// Turns short rows into columns, which a CPU's vector unit can take side by side.
#pragma once

#include <cstdint>

namespace truefold::detail::kokkos {

struct Rows {
  const void* data;
  /// From one row to the next, in elements.
  std::int64_t pitch;
  int count;
  int length;
  /// 1, 2, 4 or 8.
  int element_bytes;
};

/// Copies element i of row r to place `i * rows.count + r`.
void transpose(const Rows& rows, void* to);

} // namespace truefold::detail::kokkos
