// Compiled once for each TRUEFOLD_ELEMENT.
#include <truefold/backends/kokkos/host/backend.hpp>

namespace truefold::detail::kokkos {
TRUEFOLD_DETAIL_FOR_OPERATORS(TRUEFOLD_DETAIL_HOST_INSTANCE, TRUEFOLD_ELEMENT)
} // namespace truefold::detail::kokkos
