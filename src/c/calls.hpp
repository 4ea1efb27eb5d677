// The reductions that a lowered Request can ask for. Each element type has files of its own.
#pragma once

#include "request.hpp"

namespace truefold::detail::c {

/// On the device, an output on the host has rank 0.
template <class T, bool OnDevice> void reduce_inexactly(const Request& request);
template <class T, bool OnDevice> void reduce_exactly(const Request& request);

/// Queues the addition of 1 to each of the device's std::int64_t in this array.
void add_one_on_device(const char* call, CudaStream stream, const Argument& positions);

} // namespace truefold::detail::c
