// Where Fortran's results differ from the kernels': its positions count from 1, and its logicals
// may have more than one byte.
#pragma once

#include "invocation.hpp"

namespace truefold::detail::c {

/// What the kernels write of an output: of a logical, only the byte that tells its value.
Array written_part(Array output);

/// Completes the invocation's output once they have. On the device, it only queues that.
void complete_results(const Invocation& invocation);

} // namespace truefold::detail::c
