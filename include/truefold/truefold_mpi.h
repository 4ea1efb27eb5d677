/* Reductions over the ranks of an MPI communicator, in C. docs/c_and_fortran.md describes them. */
#pragma once

#include <truefold/truefold.h>

#if !TRUEFOLD_C_HAS_MPI
#error "truefold: this library was built without MPI"
#endif

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where a rank's input lies in the whole array, along each of its axes. */
typedef struct truefold_block { /* NOLINT(modernize-use-using) */
  int64_t offsets[TRUEFOLD_MAX_RANK];
  int64_t global_extents[TRUEFOLD_MAX_RANK];
} truefold_block;

/* All ranks make the same call, and all get the result. They wait. With a null `block`, the ranks'
 * inputs follow one another along the first reduced axis. */
truefold_status truefold_mpi_reduce_1d(MPI_Comm comm, truefold_operator op, truefold_array input,
                                       truefold_array result, const truefold_options* options,
                                       const truefold_block* block);
truefold_status truefold_mpi_reduce_axis(MPI_Comm comm, truefold_operator op, truefold_array input,
                                         truefold_array output, int axis_count, const int* axes,
                                         const truefold_options* options,
                                         const truefold_block* block);
truefold_status truefold_mpi_reduce_by_label(MPI_Comm comm, truefold_operator op,
                                             truefold_array input, truefold_array labels,
                                             truefold_array output, int axis_count, const int* axes,
                                             const truefold_options* options,
                                             const truefold_block* block);
truefold_status truefold_mpi_reduce_by_bin(MPI_Comm comm, truefold_operator op,
                                           truefold_array input, int bin_rank,
                                           const truefold_bins* bins, truefold_array output,
                                           int axis_count, const int* axes,
                                           const truefold_options* options,
                                           const truefold_block* block);

/* Replaces each by the sum of all ranks', in one collective. All ranks must pass the same count. */
truefold_status truefold_mpi_merge_accumulators(MPI_Comm comm, truefold_accumulator* accumulators,
                                                int count);

#ifdef __cplusplus
}
#endif
