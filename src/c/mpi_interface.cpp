// The functions of truefold_mpi.h.
#include "arguments.hpp"
#include "over_time.hpp"

#include <truefold/truefold_mpi.h>

using namespace truefold::detail::c;

namespace {

void read_block(Invocation& invocation, const truefold_block* block) {
  if (block != nullptr) {
    const int rank = invocation.input.layout.rank();
    invocation.block = {std::span(block->offsets, rank), std::span(block->global_extents, rank)};
  }
}

} // namespace

truefold_status truefold_mpi_reduce_1d(MPI_Comm comm, truefold_operator op, truefold_array input,
                                       truefold_array result, const truefold_options* options,
                                       const truefold_block* block) {
  return status_of([&] {
    run({"truefold_mpi_reduce_1d", op, input.type, true, static_cast<const void*>(&comm)},
        [&](Invocation& invocation) {
          read_arguments(invocation, input, result, 0, nullptr, options);
          read_block(invocation, block);
        });
  });
}

truefold_status truefold_mpi_reduce_axis(MPI_Comm comm, truefold_operator op, truefold_array input,
                                         truefold_array output, int axis_count, const int* axes,
                                         const truefold_options* options,
                                         const truefold_block* block) {
  return status_of([&] {
    run({"truefold_mpi_reduce_axis", op, input.type, false, static_cast<const void*>(&comm)},
        [&](Invocation& invocation) {
          read_arguments(invocation, input, output, axis_count, axes, options);
          read_block(invocation, block);
        });
  });
}

truefold_status truefold_mpi_reduce_by_label(MPI_Comm comm, truefold_operator op,
                                             truefold_array input, truefold_array labels,
                                             truefold_array output, int axis_count, const int* axes,
                                             const truefold_options* options,
                                             const truefold_block* block) {
  return status_of([&] {
    run({"truefold_mpi_reduce_by_label", op, input.type, false, static_cast<const void*>(&comm)},
        [&](Invocation& invocation) {
          read_arguments(invocation, input, output, axis_count, axes, options);
          read_labels(invocation, labels, axes);
          read_block(invocation, block);
        });
  });
}

truefold_status truefold_mpi_reduce_by_bin(MPI_Comm comm, truefold_operator op,
                                           truefold_array input, int bin_rank,
                                           const truefold_bins* bins, truefold_array output,
                                           int axis_count, const int* axes,
                                           const truefold_options* options,
                                           const truefold_block* block) {
  return status_of([&] {
    run({"truefold_mpi_reduce_by_bin", op, input.type, false, static_cast<const void*>(&comm)},
        [&](Invocation& invocation) {
          read_arguments(invocation, input, output, axis_count, axes, options);
          read_bins(invocation, bin_rank, bins, axes);
          read_block(invocation, block);
        });
  });
}

truefold_status truefold_mpi_merge_accumulators(MPI_Comm comm, truefold_accumulator* accumulators,
                                                int count) {
  return status_of([&] {
    merge_over_ranks("truefold_mpi_merge_accumulators", static_cast<const void*>(&comm),
                     accumulators, count);
  });
}
