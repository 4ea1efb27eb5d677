/* Each rank has 100 rows of a matrix of two columns, which holds 0, 1, 2 and so on. With an
 * argument, they lie on the device. */
#include "check.h"

#include <truefold/truefold_mpi.h>
#if TRUEFOLD_BACKEND_CUDA
#include <cuda_runtime_api.h>
#endif

#include <string.h>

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
