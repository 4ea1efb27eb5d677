// Starts Kokkos for a program that has not, and ends only a Kokkos that it started.
#pragma once

#include "../table/operators.hpp"

namespace truefold::detail::c {

/// Kokkos cannot start inside a parallel region, so a call there may get OpenMP's threads. Throws
/// std::logic_error once Kokkos has ended, since it cannot start again.
table::Threads start_kokkos(const char* call, void* stream = nullptr);
/// Kokkos can end only on the thread that started it, and outside parallel regions. Anywhere else,
/// this refuses later calls and leaves the rest to the program's exit.
void end_own_kokkos();

} // namespace truefold::detail::c
