// A communicator, from the Fortran handle that mpi4py gives.
#pragma once

#include "arrays.hpp"

#if TRUEFOLD_C_HAS_MPI
#include <mpi.h>
#endif

namespace truefold::detail::python {

#if TRUEFOLD_C_HAS_MPI

using Comm = MPI_Comm;

inline Comm comm_of(int handle) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0) {
    throw std::logic_error("truefold: its MPI is not running. Does mpi4py use another one?");
  }
  return MPI_Comm_f2c(handle);
}

#else

using Comm = int;

inline Comm comm_of(int /*handle*/) {
  throw std::logic_error("truefold: this package was built without MPI");
}

#endif

} // namespace truefold::detail::python
