// Compiled once for each SUPPORT_TYPE.
#include "truefold_calls.hpp"

namespace support {
namespace {

const bool added = add_all_calls<TruefoldCalls<OnStream>, Type::SUPPORT_TYPE>(
    {"truefold", Memory::gpu, Accuracy::documented});

#ifdef KOKKOS_ENABLE_CUDA
const bool added_fallback =
    add_all_calls<TruefoldCalls<OnKokkosCuda, truefold::strategy::Fallback>, Type::SUPPORT_TYPE>(
        {"fallback", Memory::gpu, Accuracy::documented});
#endif

} // namespace
} // namespace support
