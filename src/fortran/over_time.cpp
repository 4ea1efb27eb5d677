// The calls on accumulators and running reductions that take Fortran's descriptors. A null pointer
// is an absent argument.
#include "../c/over_time.hpp"

#include "../core/text.hpp"
#include "descriptors.hpp"

#include <algorithm>

namespace truefold::detail::c {
namespace {

/// In Fortran's terms, which the later check would give in reverse.
void check_shape(const char* call, const char* role, const Array& array,
                 const truefold_running& running) {
  if (const AxisValues& field = running.field.input.layout.extents;
      !std::ranges::equal(array.layout.extents, field)) {
    reject(call, std::string("the ") + role + " has shape " +
                     to_text(reversed(array.layout.extents)) + ", but the running reduction has " +
                     to_text(reversed(field)));
  }
}

} // namespace

extern "C" int truefold_detail_accumulate(truefold_accumulator* accumulator,
                                          const CFI_cdesc_t* array, const CFI_cdesc_t* mask,
                                          const CFI_cdesc_t* factors, const CFI_cdesc_t* fill_value,
                                          bool skips_nan, bool on_device, void* const* stream) {
  if (array->rank == 0 && array->type == CFI_type_double && mask == nullptr && factors == nullptr &&
      fill_value == nullptr && !skips_nan && !on_device) {
    truefold_accumulator_add_number(accumulator, *static_cast<const double*>(array->base_addr));
    return TRUEFOLD_SUCCESS;
  }
  return status_of([&] {
    add_to_accumulator("tf_accumulator%add", accumulator, [&](Invocation& invocation) {
      read_input(invocation, {array, mask, nullptr, factors, fill_value, skips_nan, on_device},
                 false);
      invocation.stream = stream != nullptr ? *stream : nullptr;
    });
  });
}

extern "C" int
truefold_detail_merge_accumulators([[maybe_unused]] truefold_accumulator* accumulators,
                                   [[maybe_unused]] int count, int comm) {
  constexpr const char* call = "tf_merge";
  return status_of([&] {
    const Handle handle(call, &comm);
#if TRUEFOLD_C_HAS_MPI
    merge_over_ranks(call, handle.address(), accumulators, count);
#endif
  });
}

extern "C" int truefold_detail_create_running(truefold_running** running, int op,
                                              const CFI_cdesc_t* field, const int* ddof,
                                              bool on_device, void* const* stream) {
  return status_of([&] {
    truefold_running* const made =
        create_running("tf_running%create", operator_of(op), [&](Invocation& invocation) {
          read_input(invocation, {field, nullptr, nullptr, nullptr, nullptr, false, on_device},
                     false);
          invocation.ddof = ddof != nullptr ? *ddof : 0;
          invocation.stream = stream != nullptr ? *stream : nullptr;
        });
    truefold_running_destroy(std::exchange(*running, made));
  });
}

extern "C" int truefold_detail_add_to_running(truefold_running* running, const CFI_cdesc_t* array,
                                              const CFI_cdesc_t* mask, const CFI_cdesc_t* weights,
                                              const CFI_cdesc_t* factors,
                                              const CFI_cdesc_t* fill_value, bool skips_nan) {
  return status_of([&] {
    add_to_running("tf_running%add", running, [&](Invocation& invocation) {
      read_input(
          invocation,
          {array, mask, weights, factors, fill_value, skips_nan, running->field.input.on_device},
          false);
      check_shape(invocation.call, "array", invocation.input, *running);
    });
  });
}

extern "C" int truefold_detail_running_results(const truefold_running* running,
                                               const CFI_cdesc_t* result, bool on_host) {
  return status_of([&] {
    write_running_results("tf_running%results", running, [&](Invocation& invocation) {
      invocation.output = array_of(invocation.call, "result", *result, false,
                                   running->field.input.on_device && !on_host);
      invocation.counts_from_one = is_positional(invocation.op);
      check_shape(invocation.call, "result", invocation.output, *running);
    });
  });
}

extern "C" int truefold_detail_load_running(truefold_running* running, const void* bytes,
                                            std::size_t size, const CFI_cdesc_t* first) {
  constexpr const char* call = "tf_running%load";
  return status_of([&] {
    Placement placement{.is_fortran = true};
    if (first != nullptr) {
      AxisValues& offsets = placement.offsets.emplace();
      for (const std::int64_t subscript : reversed(integers_in(call, "first", *first))) {
        offsets.push_back(std::max(subscript, -INT64_MAX) - 1);
      }
    }
    load_running(call, running, bytes, size, placement);
  });
}

} // namespace truefold::detail::c
