/* Times three common calls of the C interface, and a rare one, on 8192 x 8192 floats. With
 * BACKEND=CUDA, the argument "device" puts them there. */
#include <truefold/truefold.h>
#if TRUEFOLD_BACKEND_CUDA
#include <cuda_runtime_api.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { side = 8192, rounds = 5 };

static void require(int holds, const char* cause) {
  if (!holds) {
    fprintf(stderr, "%s\n", cause);
    exit(2);
  }
}

static truefold_array array_in(truefold_memory memory, const void* data, truefold_type type,
                               int rank, size_t bytes) {
  const int64_t extents[] = {side, side};
  truefold_array array = truefold_host_array(data, type, rank, extents, NULL);
  array.memory = memory;
#if TRUEFOLD_BACKEND_CUDA
  if (memory == TRUEFOLD_DEVICE) {
    require(cudaMalloc(&array.data, bytes) == cudaSuccess &&
                cudaMemcpy(array.data, data, bytes, cudaMemcpyDefault) == cudaSuccess,
            "no usable GPU");
  }
#else
  (void)bytes;
#endif
  return array;
}

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

/* The least of several, until the results are there. */
static double microseconds(truefold_operator op, truefold_array x, truefold_array out, int axis,
                           const truefold_array* mask) {
  const truefold_options options = {.mask = mask};
  double least = 1e30;
  for (int round = 0; round < rounds; ++round) {
    const double start = now();
    require(truefold_reduce_axis(op, x, out, 1, &axis, &options) == TRUEFOLD_SUCCESS,
            truefold_error_message());
#if TRUEFOLD_BACKEND_CUDA
    require(x.memory == TRUEFOLD_HOST || cudaDeviceSynchronize() == cudaSuccess, "a kernel failed");
#endif
    const double taken = now() - start;
    least = taken < least ? taken : least;
  }
  return least;
}

int main(int argc, char** argv) {
  static float values[side * side];
  static char flags[side * side];
  static float results[side];
  require(argc == 1 || (argc == 2 && strcmp(argv[1], "device") == 0), "usage: from_c [device]");
  const truefold_memory memory = argc == 2 ? TRUEFOLD_DEVICE : TRUEFOLD_HOST;
  uint64_t random = 1;
  for (size_t i = 0; i < sizeof(flags); ++i) {
    random = random * 6364136223846793005U + 1;
    values[i] = (float)(random >> 40U);
    flags[i] = (char)(random >> 39U & 1U);
  }
  const truefold_array x = array_in(memory, values, TRUEFOLD_FLOAT, 2, sizeof(values));
  const truefold_array mask = array_in(memory, flags, TRUEFOLD_BOOL, 2, sizeof(flags));
  const truefold_array out = array_in(memory, results, TRUEFOLD_FLOAT, 1, sizeof(results));

  printf("microseconds %10s %10s %10s %12s\n", "sum", "norm2", "masked sum", "masked norm2");
  for (int axis = 1; axis >= 0; --axis) {
    printf("%-12s %10.0f %10.0f %10.0f %12.0f\n", axis == 1 ? "rows" : "columns",
           microseconds(TRUEFOLD_SUM, x, out, axis, NULL),
           microseconds(TRUEFOLD_NORM2, x, out, axis, NULL),
           microseconds(TRUEFOLD_SUM, x, out, axis, &mask),
           microseconds(TRUEFOLD_NORM2, x, out, axis, &mask));
  }
  return 0;
}
