// Compiled once for each TRUEFOLD_ELEMENT, where BACKEND=Kokkos has a GPU.
#include <truefold/backends/kokkos/device/backend.hpp>

namespace truefold::detail::kokkos {
TRUEFOLD_DETAIL_FOR_OPERATORS(TRUEFOLD_DETAIL_DEVICE_INSTANCE, TRUEFOLD_ELEMENT)
} // namespace truefold::detail::kokkos
