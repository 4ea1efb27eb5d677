#pragma once

#include <memory>

namespace truefold::detail {

/// Kokkos waits for every kernel before it frees a View, so no kernel may drop a View's last copy.
/// While a host kernel runs, this keeps `view`. Otherwise it drops all that it has kept.
void keep_past_kernel(std::shared_ptr<void> view);

} // namespace truefold::detail
