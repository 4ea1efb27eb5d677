// Compiled once for each TRUEFOLD_ELEMENT.
#include <truefold/backends/kokkos/host.hpp>
#include <truefold/detail/precompiled.hpp>

namespace truefold::detail {
TRUEFOLD_DETAIL_FOR_OPERATORS(TRUEFOLD_DETAIL_HOST_INSTANCE, TRUEFOLD_ELEMENT)
} // namespace truefold::detail
