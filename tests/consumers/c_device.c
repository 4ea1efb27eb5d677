/* What only a fresh process can show: a captured first call, a first call without memory, and the
 * end of the scratch. */
#include "check.h"

#include <cuda_runtime_api.h>
#include <truefold/truefold.h>

#include <string.h>

enum { rows = 200000, columns = 2, streams = 16, scratch_bytes = 2 << 20 };

static double* field;
static double* sums;

static truefold_status queue_sums(cudaStream_t stream) {
  const int64_t extents[] = {rows, columns};
  const int axis = 0;
#include "c_on_device.inc"
  return status;
}

static void check_sums(cudaStream_t stream) {
  double found[columns];
  CHECK(cudaMemcpyAsync(found, sums, sizeof(found), cudaMemcpyDefault, stream) == cudaSuccess);
  CHECK(cudaMemsetAsync(sums, 0, sizeof(found), stream) == cudaSuccess);
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  CHECK(found[0] == (double)rows * (rows - 1) && found[1] == (double)rows * rows);
}

static size_t free_bytes(void) {
  size_t available = 0;
  size_t total = 0;
  CHECK(cudaMemGetInfo(&available, &total) == cudaSuccess);
  return available;
}

static void capture_first_call(cudaStream_t stream, int is_started) {
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  const truefold_status status = queue_sums(stream);
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  if (status == TRUEFOLD_INVALID_STATE && !is_started) {
    /* Only a Kokkos with CUDA needs that. */
    CHECK(strstr(truefold_error_message(), "Call truefold_initialize before") != NULL);
    CHECK(cudaGraphDestroy(graph) == cudaSuccess && truefold_initialize() == TRUEFOLD_SUCCESS);
    capture_first_call(stream, 1);
    return;
  }
  CHECK(status == TRUEFOLD_SUCCESS);
  CHECK(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);
  for (int round = 0; round < 3; ++round) {
    CHECK(cudaGraphLaunch(replay, stream) == cudaSuccess);
    check_sums(stream);
  }
  CHECK(cudaGraphExecDestroy(replay) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess);
}

static void call_on_a_full_card(cudaStream_t stream) {
  void* ballast[256];
  int count = 0;
  for (size_t bytes = (size_t)1 << 40; bytes >= 1 << 20; bytes /= 2) {
    while (count < 256 && cudaMalloc(&ballast[count], bytes) == cudaSuccess) {
      ++count;
    }
  }
  cudaGetLastError();
  CHECK(queue_sums(stream) == TRUEFOLD_FAILURE);
  CHECK(strstr(truefold_error_message(), "cudaErrorMemoryAllocation") != NULL);
  while (count > 0) {
    CHECK(cudaFree(ballast[--count]) == cudaSuccess);
  }
}

int main(void) {
  static double values[rows * columns];
  cudaStream_t stream[streams];
  REQUIRE_GPU();
  for (int i = 0; i < rows * columns; ++i) {
    values[i] = i;
  }
  CHECK(cudaMalloc((void**)&field, sizeof(values)) == cudaSuccess);
  CHECK(cudaMalloc((void**)&sums, columns * sizeof(double)) == cudaSuccess);
  CHECK(cudaMemcpy(field, values, sizeof(values), cudaMemcpyDefault) == cudaSuccess);
  for (int i = 0; i < streams; ++i) {
    CHECK(cudaStreamCreate(&stream[i]) == cudaSuccess);
  }

  capture_first_call(stream[0], 0);
  call_on_a_full_card(stream[0]);
  for (int i = 0; i < streams; ++i) {
    CHECK(queue_sums(stream[i]) == TRUEFOLD_SUCCESS);
    check_sums(stream[i]);
  }
  const size_t before = free_bytes();
  CHECK(truefold_finalize() == TRUEFOLD_SUCCESS);
  /* CUDA keeps a little for itself. */
  printf("%ld bytes came back\n", (long)free_bytes() - (long)before);
  CHECK(free_bytes() >= before + (size_t)(streams - 2) * scratch_bytes);
  puts("passed");
  return 0;
}
