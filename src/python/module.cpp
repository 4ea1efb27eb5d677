#include "bindings.hpp"
#include "turn.hpp"

NB_MODULE(_core, core) {
  using namespace truefold::detail::python;
  // A daemon thread may still hold an accumulator at the exit.
  nanobind::set_leak_warnings(false);
  core.attr("version") = TRUEFOLD_VERSION_STRING;
  core.attr("has_cuda") = TRUEFOLD_BACKEND_CUDA != 0;
  core.attr("has_mpi") = TRUEFOLD_C_HAS_MPI != 0;
  core.def("note_fork", note_fork);
  bind_reductions(core);
  bind_accumulator(core);
}
