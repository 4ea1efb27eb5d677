// The parts of truefold._core. truefold/_core.pyi describes them.
#pragma once

#include <nanobind/nanobind.h>

namespace truefold::detail::python {

void bind_reductions(nanobind::module_& core);
void bind_accumulator(nanobind::module_& core);

} // namespace truefold::detail::python
