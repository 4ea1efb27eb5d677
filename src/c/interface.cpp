// The functions of truefold.h.
#include "arguments.hpp"
#include "kokkos_owner.hpp"

using namespace truefold::detail::c;

namespace {

/// A bad rank, and missing extents, are left for the call to refuse.
truefold_array make_array(truefold_memory memory, void* data, truefold_type type, int rank,
                          const int64_t* extents, const int64_t* strides) {
  truefold_array array{data, type, memory, rank, {}, {}};
  // Unsigned, since extents that describe no array may overflow it.
  uint64_t dense = 1;
  for (int count = rank <= TRUEFOLD_MAX_RANK ? rank : 0; count > 0; --count) {
    const int axis = count - 1;
    array.extents[axis] = extents != nullptr ? extents[axis] : -1;
    array.strides[axis] = strides != nullptr ? strides[axis] : static_cast<int64_t>(dense);
    dense *= array.extents[axis];
  }
  return array;
}

} // namespace

truefold_array truefold_host_array(const void* data, truefold_type type, int rank,
                                   const int64_t* extents, const int64_t* strides) {
  return make_array(TRUEFOLD_HOST, const_cast<void*>(data), type, rank, extents, strides);
}

truefold_array truefold_device_array(const void* data, truefold_type type, int rank,
                                     const int64_t* extents, const int64_t* strides) {
  return make_array(TRUEFOLD_DEVICE, const_cast<void*>(data), type, rank, extents, strides);
}

truefold_status truefold_reduce_1d(truefold_operator op, truefold_array input,
                                   truefold_array result, const truefold_options* options) {
  return status_of([&] {
    run({"truefold_reduce_1d", op, input.type, true}, [&](Invocation& invocation) {
      read_arguments(invocation, input, result, 0, nullptr, options);
    });
  });
}

truefold_status truefold_reduce_axis(truefold_operator op, truefold_array input,
                                     truefold_array output, int axis_count, const int* axes,
                                     const truefold_options* options) {
  return status_of([&] {
    run({"truefold_reduce_axis", op, input.type, false}, [&](Invocation& invocation) {
      read_arguments(invocation, input, output, axis_count, axes, options);
    });
  });
}

truefold_status truefold_reduce_by_label(truefold_operator op, truefold_array input,
                                         truefold_array labels, truefold_array output,
                                         int axis_count, const int* axes,
                                         const truefold_options* options) {
  return status_of([&] {
    run({"truefold_reduce_by_label", op, input.type, false}, [&](Invocation& invocation) {
      read_arguments(invocation, input, output, axis_count, axes, options);
      read_labels(invocation, labels, axes);
    });
  });
}

truefold_status truefold_reduce_by_bin(truefold_operator op, truefold_array input, int bin_rank,
                                       const truefold_bins* bins, truefold_array output,
                                       int axis_count, const int* axes,
                                       const truefold_options* options) {
  return status_of([&] {
    run({"truefold_reduce_by_bin", op, input.type, false}, [&](Invocation& invocation) {
      read_arguments(invocation, input, output, axis_count, axes, options);
      read_bins(invocation, bin_rank, bins, axes);
    });
  });
}

truefold_status truefold_initialize() {
  return status_of([] { start_kokkos("truefold_initialize"); });
}

truefold_status truefold_finalize() { return status_of(end_own_kokkos); }
