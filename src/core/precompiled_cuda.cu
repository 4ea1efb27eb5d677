// Compiled once for each TRUEFOLD_ELEMENT.
#include <truefold/backends/cuda/backend.hpp>

namespace truefold::detail::cuda {
TRUEFOLD_DETAIL_FOR_OPERATORS(TRUEFOLD_DETAIL_CUDA_INSTANCE, TRUEFOLD_ELEMENT)
} // namespace truefold::detail::cuda
