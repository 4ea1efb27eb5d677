/* Each rank has 100 rows of a matrix of two columns, which holds 0, 1, 2 and so on. With an
 * argument, they lie on the device. */
#include "check.h"

#include <truefold/truefold_mpi.h>
#if TRUEFOLD_BACKEND_CUDA
#include <cuda_runtime_api.h>
#endif

#include <string.h>

static int is_refused(truefold_status status, const char* cause) {
  return status == TRUEFOLD_INVALID_ARGUMENT && strstr(truefold_error_message(), cause) != NULL;
}

int main(int argc, char** argv) {
  const MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0;
  int ranks = 0;
#if TRUEFOLD_BACKEND_CUDA
  if (argc > 1) {
    REQUIRE_GPU();
  }
#endif
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const int64_t rows = INT64_C(100) * ranks;
  const int64_t extents[] = {100, 2};
  double values[200];
  for (int i = 0; i < 200; ++i) {
    values[i] = 200 * rank + i;
  }
  truefold_array x = truefold_host_array(values, TRUEFOLD_DOUBLE, 2, extents, NULL);
#if TRUEFOLD_BACKEND_CUDA
  if (argc > 1) {
    x.memory = TRUEFOLD_DEVICE;
    CHECK(cudaMalloc(&x.data, sizeof(values)) == cudaSuccess);
    CHECK(cudaMemcpy(x.data, values, sizeof(values), cudaMemcpyDefault) == cudaSuccess);
  }
#endif

#include "c_over_ranks.inc"
  if (status != TRUEFOLD_SUCCESS) {
    puts(truefold_error_message());
  }
  CHECK(total == rows * (2 * rows - 1));

  int64_t place = 0;
  const truefold_array position = truefold_host_array(&place, TRUEFOLD_INT64, 0, NULL, NULL);
  CHECK(truefold_mpi_reduce_1d(comm, TRUEFOLD_ARGMAX, x, position, NULL, NULL) == TRUEFOLD_SUCCESS);
  CHECK(place == 2 * rows - 1);
  const truefold_block backwards = {{INT64_C(100) * (ranks - 1 - rank), 0}, {rows, 2}};
  truefold_mpi_reduce_1d(comm, TRUEFOLD_ARGMAX, x, position, NULL, &backwards);
  CHECK(place == 199);

  double means[2] = {0, 0};
  const int axis = 0;
  const truefold_array out = truefold_host_array(means, TRUEFOLD_DOUBLE, 1, extents + 1, NULL);
  const truefold_operator averages[] = {TRUEFOLD_MEAN, TRUEFOLD_EXACT_MEAN};
  for (int i = 0; i < 2; ++i) {
    /* One rank's fault is every rank's error, and the next call works. */
    truefold_array spoilt = x;
    spoilt.rank = rank == 0 ? 9 : 2;
    const char* const cause = rank == 0 ? "rank is 9" : "wrong on rank 0";
    means[0] = means[1] = 0;
    CHECK(truefold_mpi_reduce_axis(comm, averages[i], spoilt, out, 1, &axis, NULL, NULL) ==
          TRUEFOLD_INVALID_ARGUMENT);
    CHECK(strstr(truefold_error_message(), cause) != NULL && means[0] == 0);
    CHECK(truefold_mpi_reduce_1d(comm, averages[i], spoilt, result, NULL, NULL) ==
          TRUEFOLD_INVALID_ARGUMENT);
    CHECK(strstr(truefold_error_message(), cause) != NULL);

    truefold_mpi_reduce_axis(comm, averages[i], x, out, 1, &axis, NULL, NULL);
    CHECK(means[0] == rows - 1 && means[1] == rows);
  }
  /* So is an operator or a type that does not exist, whichever the other ranks have. */
  const truefold_operator valid[] = {TRUEFOLD_SUM, TRUEFOLD_EXACT_SUM, TRUEFOLD_STDDEV};
  for (int i = 0; i < 3; ++i) {
    const truefold_operator op = rank == 0 ? (truefold_operator)0 : valid[i];
    CHECK(is_refused(truefold_mpi_reduce_1d(comm, op, x, result, NULL, NULL),
                     rank == 0 ? "0 is not an operator" : "wrong on rank 0"));
    truefold_array untyped = x;
    untyped.type = rank == 0 ? (truefold_type)0 : x.type;
    CHECK(is_refused(truefold_mpi_reduce_axis(comm, valid[i], untyped, out, 1, &axis, NULL, NULL),
                     rank == 0 ? "0 is not an element type" : "wrong on rank 0"));
    if (ranks > 1) {
      CHECK(is_refused(
          truefold_mpi_reduce_1d(comm, valid[rank == 0 ? i : (i + 1) % 3], x, result, NULL, NULL),
          "the ranks disagree on the operator"));
    }
  }
  if (ranks > 1) {
    const truefold_options options = {.ddof = rank};
    CHECK(is_refused(truefold_mpi_reduce_1d(comm, TRUEFOLD_VARIANCE, x, result, &options, NULL),
                     "its ddof"));
    truefold_array narrow = x;
    truefold_array narrow_result = result;
    narrow.type = narrow_result.type = rank == 0 ? TRUEFOLD_FLOAT : TRUEFOLD_DOUBLE;
    CHECK(is_refused(
        truefold_mpi_reduce_1d(comm, TRUEFOLD_EXACT_SUM, narrow, narrow_result, NULL, NULL),
        "the element type"));
  }
  CHECK(truefold_mpi_reduce_1d(comm, TRUEFOLD_SUM, x, result, NULL, NULL) == TRUEFOLD_SUCCESS);
  CHECK(total == rows * (2 * rows - 1));
#if TRUEFOLD_BACKEND_CUDA
  if (argc > 1) {
    truefold_array on_device = truefold_device_array(NULL, TRUEFOLD_INT64, 0, NULL, NULL);
    CHECK(cudaMalloc(&on_device.data, sizeof(place)) == cudaSuccess);
    truefold_mpi_reduce_1d(comm, TRUEFOLD_COUNT, x, on_device, NULL, NULL);
    CHECK(cudaMemcpy(&place, on_device.data, sizeof(place), cudaMemcpyDefault) == cudaSuccess);
    CHECK(place == 2 * rows);
  }
#endif
  MPI_Finalize();
  puts("passed");
  return 0;
}
