// How a call shares the process with other threads. Python's calls never start Kokkos, which would
// belong to one thread, and would have to end before the interpreter.
#pragma once

#include "../table/operators.hpp"

#include <truefold/detail/utility/function_ref.hpp>

namespace truefold::detail::python {

/// Runs `work`, and releases the GIL for that unless it is brief. Only one call at a time gets
/// OpenMP's team: a pool of workers would otherwise start the square of its threads.
void take_turn(bool is_brief, FunctionRef<table::Threads> work);

/// GNU OpenMP's team does not survive a fork, and would be waited for. So no later call uses one.
void note_fork();

} // namespace truefold::detail::python
