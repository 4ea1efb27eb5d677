// Starts Kokkos for a program that has not, and ends only a Kokkos that it started.
#pragma once

#include <truefold/stream.hpp>

namespace truefold::detail::c {

/// Throws std::logic_error once Kokkos has ended, since it cannot start again.
void start_kokkos(const char* call, CudaStream stream = {});
/// Throws std::logic_error on any thread but the one that started it.
void end_own_kokkos();

} // namespace truefold::detail::c
