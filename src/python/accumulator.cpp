// An exact total. Python's threads may share one, since it changes only while the GIL is held.
#include "../c/over_time.hpp"
#include "bindings.hpp"
#include "ranks.hpp"
#include "turn.hpp"

#include <nanobind/stl/optional.h>

namespace truefold::detail::python {
namespace {

using Total = truefold_accumulator;

Total total_of_array(const Tensor& input, const std::optional<Tensor>& mask,
                     const std::optional<Tensor>& factors, bool skips_nan, std::uintptr_t stream) {
  Total total{};
  take_turn(false, [&](table::Threads threads) {
    c::add_to_accumulator(call_name, &total, [&](c::Invocation& invocation) {
      invocation.input = array_of(input);
      invocation.mask = array_of(mask);
      invocation.factors = array_of(factors);
      invocation.skips_nan = skips_nan;
      invocation.stream = stream_of(stream);
      invocation.threads = threads;
    });
  });
  return total;
}

Total over_ranks(Total total, int handle) {
  [[maybe_unused]] const Comm comm = comm_of(handle);
#if TRUEFOLD_C_HAS_MPI
  take_turn(false, [&](table::Threads /*threads*/) {
    c::merge_over_ranks(call_name, static_cast<const void*>(&comm), &total, 1);
  });
#endif
  return total;
}

nb::bytes save(const Total& total) {
  const std::vector<std::byte> saved = save_total(call_name, c::total_of(total));
  return nb::bytes(saved.data(), saved.size());
}

Total load(const nb::bytes& saved) {
  Total total{};
  c::total_of(total) =
      load_total<1>(call_name, c::saved_bytes(call_name, saved.data(), saved.size()));
  return total;
}

} // namespace

void bind_accumulator(nb::module_& core) {
  nb::class_<Total>(core, "Total")
      .def_static("zero", [] { return Total{}; })
      .def_static("of", total_of_array, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
                  nb::arg())
      .def_static("load", load)
      .def("save", save)
      .def("merge", truefold_accumulator_merge)
      .def("subtract", truefold_accumulator_subtract)
      .def("over_ranks", over_ranks)
      .def("sum", truefold_accumulator_sum)
      .def("mean", truefold_accumulator_mean)
      .def("count", truefold_accumulator_count);
}

} // namespace truefold::detail::python
