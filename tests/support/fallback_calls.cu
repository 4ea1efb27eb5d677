// The Kokkos backend on a Kokkos with CUDA. Compiled once for each SUPPORT_TYPE.
#include "truefold_calls.hpp"

namespace support {
namespace {

const bool added =
    add_all_calls<TruefoldCalls<OnKokkosGpu, truefold::strategy::Fallback>, Type::SUPPORT_TYPE>(
        {"fallback", Memory::gpu, Accuracy::documented});

} // namespace
} // namespace support
