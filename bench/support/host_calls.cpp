// Compiled once for each SUPPORT_TYPE.
#include "truefold_calls.hpp"

namespace support {
namespace {
const bool added = add_all_calls<TruefoldCalls<OnHost>, Type::SUPPORT_TYPE>(
    {"truefold", Memory::host, Accuracy::documented});
} // namespace
} // namespace support
