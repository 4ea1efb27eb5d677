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

/* Every operator, with and without a mask, whole and along an axis, against the same call on one
 * rank that has all the rows. Sums and products of these values are exact in any order. */
static int count_disagreements(int rank, int ranks, truefold_type type, int is_masked) {
  enum { own_rows = 5, columns = 3, most = 8 * own_rows * columns };
  double reals[most];
  int64_t integers[most];
  unsigned char flags[most];
  for (int i = 0; i < most; ++i) {
    integers[i] = i * 7 % 5 == 0 ? -2 : 1 + i % 2;
    reals[i] = (double)integers[i];
    flags[i] = i % 4 != 1;
  }
  const char* const values = type == TRUEFOLD_DOUBLE ? (char*)reals : (char*)integers;
  const int64_t first = (int64_t)rank * own_rows * columns;
  const int64_t own[] = {own_rows, columns};
  const int64_t all[] = {(int64_t)ranks * own_rows, columns};
  const truefold_array x = truefold_host_array(values + 8 * first, type, 2, own, NULL);
  const truefold_array whole = truefold_host_array(values, type, 2, all, NULL);
  const truefold_array mask = truefold_host_array(flags + first, TRUEFOLD_BOOL, 2, own, NULL);
  const truefold_array whole_mask = truefold_host_array(flags, TRUEFOLD_BOOL, 2, all, NULL);
  const truefold_options options = {.mask = is_masked ? &mask : NULL};
  const truefold_options whole_options = {.mask = is_masked ? &whole_mask : NULL};
  const truefold_type results[] = {TRUEFOLD_DOUBLE, TRUEFOLD_INT64, TRUEFOLD_BOOL};
  const int axes[] = {0, 1};
  int compared = 0;
  int wrong = 0;
  for (int number = TRUEFOLD_SUM; number <= TRUEFOLD_BIT_XOR; ++number) {
    const truefold_operator op = (truefold_operator)number;
    for (int form = 0; form < 6; ++form) {
      const int kept = form / 3;
      union {
        double real[columns];
        int64_t integer[columns];
      } expected = {{0}}, found = {{0}};
      truefold_array out = truefold_host_array(&expected, results[form % 3], kept, own + 1, NULL);
      if (truefold_reduce_axis(op, whole, out, 2 - kept, axes, &whole_options) !=
          TRUEFOLD_SUCCESS) {
        continue;
      }
      ++compared;
      out.data = &found;
      wrong += TRUEFOLD_SUCCESS !=
               (kept ? truefold_mpi_reduce_axis(MPI_COMM_WORLD, op, x, out, 1, axes, &options, NULL)
                     : truefold_mpi_reduce_1d(MPI_COMM_WORLD, op, x, out, &options, NULL));
      for (int i = 0; i < columns; ++i) {
        const double ratio = out.type == TRUEFOLD_DOUBLE ? found.real[i] / expected.real[i] : 0;
        wrong +=
            found.integer[i] != expected.integer[i] && !(ratio > 1 - 1e-13 && ratio < 1 + 1e-13);
      }
    }
  }
  /* Doubles lack the three operators on bits, and integers the exact mean. */
  return wrong + (compared != 2 * (type == TRUEFOLD_DOUBLE ? 19 : 21));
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

  CHECK(ranks <= 8);
  for (int form = 0; form < 4; ++form) {
    CHECK(count_disagreements(rank, ranks, form < 2 ? TRUEFOLD_DOUBLE : TRUEFOLD_INT64, form % 2) ==
          0);
  }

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

  const int64_t one = 1;
  const int32_t label = 0;
  const truefold_array group = truefold_host_array(&total, TRUEFOLD_DOUBLE, 1, &one, NULL);
  const truefold_bins first_two = {.values = x, .low = 1, .high = 2};
  CHECK(truefold_mpi_reduce_by_bin(comm, TRUEFOLD_EXACT_SUM, x, 1, &first_two, group, 0, NULL, NULL,
                                   NULL) == TRUEFOLD_SUCCESS);
  CHECK(total == 3);
  CHECK(truefold_mpi_reduce_by_label(comm, TRUEFOLD_MAX,
                                     truefold_host_array(values, TRUEFOLD_DOUBLE, 2, extents, NULL),
                                     truefold_host_array(&label, TRUEFOLD_INT32, 0, NULL, NULL),
                                     group, 0, NULL, NULL, NULL) == TRUEFOLD_SUCCESS);
  CHECK(total == 2 * rows - 1);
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
