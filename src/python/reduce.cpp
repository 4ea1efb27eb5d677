// One array alone goes straight to the table, which has more types than C. Any other call is C's.
#include "../c/run.hpp"
#include "bindings.hpp"
#include "ranks.hpp"
#include "turn.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

namespace truefold::detail::python {
namespace {

/// Handing the GIL over would take longer than a call on so few elements.
constexpr std::size_t brief_size = 4096;

template <bool OnDevice>
const table::Entry* entry_on(table::Type type, truefold_operator op, bool skips_nan) {
  using enum table::Type;
  using enum table::Form;
  return skips_nan ? table::find<without_nan, OnDevice, f32, f64>(type, op)
                   : table::find<plain, OnDevice, f32, f64, i32, i64, u8, boolean, i8, i16, u16,
                                 u32, u64, f16, bf16>(type, op);
}

bool is_compiled(int op, int code, int bits, bool skips_nan) {
  return entry_on<false>(
             type_of({static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bits), 1}),
             static_cast<truefold_operator>(op), skips_nan) != nullptr;
}

AxisValues axes_of(const nb::tuple& axes) {
  AxisValues values;
  for (const nb::handle axis : axes) {
    values.push_back(nb::cast<int>(axis));
  }
  return values;
}

void reduce_plain(int op, const Tensor& input, const Tensor& output, const nb::tuple& axes,
                  bool skips_nan, int ddof, std::uintptr_t stream) {
  const bool on_device = is_on_device(input);
  const table::Type type = type_of(input.dtype());
  const table::Entry* const entry =
      (on_device ? entry_on<TRUEFOLD_BACKEND_CUDA != 0>
                 : entry_on<false>)(type, static_cast<truefold_operator>(op), skips_nan);
  if (entry == nullptr || entry->result_bytes != static_cast<int>(output.itemsize())) {
    reject(call_name, "no such call is compiled");
  }
  Argument values = argument_of(input);
  table::Call call{.name = call_name,
                   .entry = *entry,
                   .inputs = {&values, 1},
                   .axes = axes_of(axes),
                   .output = argument_of(output),
                   .ddof = ddof,
                   .stream = stream_of(stream),
                   .roles = {type, {0, type}}};
  take_turn(!on_device && input.size() + output.size() < brief_size, [&](table::Threads threads) {
    call.threads = threads;
    table::reduce(call);
  });
}

void reduce(int op, const Tensor& input, const Tensor& output, const nb::tuple& axes,
            bool skips_nan, int ddof, std::uintptr_t stream, const std::optional<Tensor>& mask,
            const std::optional<Tensor>& weights, const std::optional<Tensor>& labels,
            const std::optional<std::vector<double>>& edges, bool are_even,
            std::optional<int> handle) {
  const Comm comm = handle ? comm_of(*handle) : Comm{};
  const AxisValues listed = axes_of(axes);
  const c::Array values = array_of(input);
  // Only then may the ranks' shapes differ in any way.
  const bool is_whole = handle && !labels && output.ndim() == 0;
  const c::Header header{call_name, static_cast<truefold_operator>(op), values.type, is_whole,
                         handle ? static_cast<const void*>(&comm) : nullptr};
  const bool is_brief = !values.on_device && !handle && input.size() + output.size() < brief_size;
  take_turn(is_brief, [&](table::Threads threads) {
    c::run(header, [&](c::Invocation& invocation) {
      invocation.input = values;
      invocation.output = array_of(output);
      invocation.axes = is_whole ? AxisValues{} : listed;
      invocation.mask = array_of(mask);
      invocation.weights = array_of(weights);
      invocation.skips_nan = skips_nan;
      invocation.ddof = ddof;
      invocation.stream = stream_of(stream);
      invocation.threads = threads;
      if (labels) {
        invocation.labels.push_back({array_of(*labels), nullptr, are_even});
      }
      if (labels && edges) {
        invocation.labels[0].set_edges(*edges);
      }
    });
  });
}

} // namespace

void bind_reductions(nb::module_& core) {
  nb::dict operators;
#define TRUEFOLD_NAMED(Op, NAME, ...) operators[#Op] = static_cast<int>(TRUEFOLD_##NAME);
  TRUEFOLD_DETAIL_OPERATORS(TRUEFOLD_NAMED)
#undef TRUEFOLD_NAMED
  core.attr("operators") = operators;
  core.def("is_compiled", is_compiled);
  core.def("reduce_plain", reduce_plain);
  core.def("reduce", reduce, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
           nb::arg(), nb::arg().none());
}

} // namespace truefold::detail::python
