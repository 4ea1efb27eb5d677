// Compiled once for each TRUEFOLD_ELEMENT.
#include <truefold/backends/cuda/launch.cuh>
#include <truefold/detail/precompiled.hpp>

namespace truefold::detail {
TRUEFOLD_DETAIL_FOR_OPERATORS(TRUEFOLD_DETAIL_CUDA_INSTANCE, TRUEFOLD_ELEMENT)
} // namespace truefold::detail
