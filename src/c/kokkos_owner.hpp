// Starts Kokkos for a program that has not, and ends only a Kokkos that it started.
#pragma once

namespace truefold::detail::c {

/// Returns whether Kokkos runs. It cannot start inside a parallel region, so that is left to a
/// later call. Throws std::logic_error once Kokkos has ended, since it cannot start again.
bool start_kokkos(const char* call, void* stream = nullptr);
/// Kokkos can end only on the thread that started it, and outside parallel regions. Anywhere else,
/// this refuses later calls and leaves the rest to the program's exit.
void end_own_kokkos();

} // namespace truefold::detail::c
