/* The C interface of truefold. docs/c_and_fortran.md describes it. */
#pragma once

#include <truefold/c_config.h>
#include <truefold/config.hpp>
#include <truefold/version.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, performance-enum-size) */

/* After any other status than success, truefold_error_message() gives the cause. */
typedef enum truefold_status {
  TRUEFOLD_SUCCESS = 0,
  /* Nothing has been written. */
  TRUEFOLD_INVALID_ARGUMENT = 1,
  /* Kokkos or MPI is not running, or a call that waits met the capture of a CUDA graph. */
  TRUEFOLD_INVALID_STATE = 2,
  /* Memory ran out, or CUDA, MPI or another rank failed. */
  TRUEFOLD_FAILURE = 3
} truefold_status;

typedef enum truefold_type {
  TRUEFOLD_FLOAT = 1,
  TRUEFOLD_DOUBLE = 2,
  TRUEFOLD_INT32 = 3,
  TRUEFOLD_INT64 = 4,
  /* One byte, which is true unless it is zero. */
  TRUEFOLD_BOOL = 5,
  TRUEFOLD_COMPLEX_FLOAT = 6,
  TRUEFOLD_COMPLEX_DOUBLE = 7
} truefold_type;

typedef enum truefold_operator {
  TRUEFOLD_SUM = 1,
  TRUEFOLD_PROD = 2,
  TRUEFOLD_MEAN = 3,
  TRUEFOLD_EXACT_SUM = 4,
  TRUEFOLD_EXACT_MEAN = 5,
  TRUEFOLD_VARIANCE = 6,
  TRUEFOLD_STDDEV = 7,
  TRUEFOLD_MIN = 8,
  TRUEFOLD_MAX = 9,
  TRUEFOLD_ARGMIN = 10,
  TRUEFOLD_ARGMAX = 11,
  TRUEFOLD_NORM1 = 12,
  TRUEFOLD_NORM2 = 13,
  TRUEFOLD_NORMINF = 14,
  TRUEFOLD_LOGSUMEXP = 15,
  TRUEFOLD_COUNT = 16,
  TRUEFOLD_COUNT_NONZERO = 17,
  TRUEFOLD_ANY = 18,
  TRUEFOLD_ALL = 19,
  TRUEFOLD_BIT_AND = 20,
  TRUEFOLD_BIT_OR = 21,
  TRUEFOLD_BIT_XOR = 22
} truefold_operator;

typedef enum truefold_memory { TRUEFOLD_HOST = 0, TRUEFOLD_DEVICE = 1 } truefold_memory;

#define TRUEFOLD_MAX_RANK 8

/* It owns nothing. `data` is the element at index zero. Strides count elements, and may be zero or
 * negative. */
typedef struct truefold_array {
  void* data;
  truefold_type type;
  truefold_memory memory;
  int rank;
  int64_t extents[TRUEFOLD_MAX_RANK];
  int64_t strides[TRUEFOLD_MAX_RANK];
} truefold_array;

/* Zero is every field's default. Later releases may add fields, so set them by name. */
typedef struct truefold_options {
  /* Only the elements where it is not zero take part. It holds any type but a complex one. Like the
   * weights and the factors, it lies in the input's memory, and is broadcast to the input's shape.
   */
  const truefold_array* mask;
  /* For an input on the device: a cudaStream_t, a hipStream_t, or the address of a sycl::queue. */
  void* stream;
  /* The variance divides by the count less this. */
  int ddof;
  /* Unless it is zero, an element takes no part if it, its weight or its factor is NaN. */
  int skip_nan;
  /* Floats or doubles, for sums, means, variances and deviations. */
  const truefold_array* weights;
  /* Floats or doubles, which multiply the elements. Their sum is then the dot product. */
  const truefold_array* factors;
  /* One number of the input's type, on the host. The elements that equal it take no part. */
  const void* fill_value;
} truefold_options;

/* The bins along one axis of the output, whose extent is their number. They are NumPy's: each is
 * closed on the left, the last on both sides, and NaN is in none. */
typedef struct truefold_bins {
  /* Real numbers or integers. Like a mask, they are broadcast to the input's shape. */
  truefold_array values;
  /* Bins of one width lie between these two, if `edges` is null. */
  double low;
  double high;
  /* On the host. They rise, and there is one more than there are bins. */
  const double* edges;
  int64_t edge_count;
} truefold_bins;

/* An exact sum that grows over many calls. It starts as all zeros, and may be copied. Its bytes are
 * no stored format: truefold_accumulator_save gives one. */
typedef struct truefold_accumulator {
  int64_t opaque[160];
} truefold_accumulator;

/* A state of one operator for each element of a field. */
typedef struct truefold_running truefold_running;

/* NOLINTEND(modernize-use-using, performance-enum-size) */

/* Otherwise GCC warns of an output that has no values yet. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define TRUEFOLD_DETAIL_READS_NO_DATA __attribute__((access(none, 1)))
#else
#define TRUEFOLD_DETAIL_READS_NO_DATA
#endif

/* Row-major if `strides` is null. Rank 0 needs no extents either. */
TRUEFOLD_DETAIL_READS_NO_DATA
truefold_array truefold_host_array(const void* data, truefold_type type, int rank,
                                   const int64_t* extents, const int64_t* strides);
TRUEFOLD_DETAIL_READS_NO_DATA
truefold_array truefold_device_array(const void* data, truefold_type type, int rank,
                                     const int64_t* extents, const int64_t* strides);

/* Both wait for an output on the host, and only queue the work for one on the device. `options` may
 * be null. */
truefold_status truefold_reduce_1d(truefold_operator op, truefold_array input,
                                   truefold_array result, const truefold_options* options);
truefold_status truefold_reduce_axis(truefold_operator op, truefold_array input,
                                     truefold_array output, int axis_count, const int* axes,
                                     const truefold_options* options);

/* The output has the kept axes, and then one for the groups. The labels are 32-bit or 64-bit
 * integers, broadcast like a mask. With null `axes` and a count of 0, all axes are reduced. */
truefold_status truefold_reduce_by_label(truefold_operator op, truefold_array input,
                                         truefold_array labels, truefold_array output,
                                         int axis_count, const int* axes,
                                         const truefold_options* options);
/* The same, with one axis of groups for each of 1 to 3 `bins`. TRUEFOLD_COUNT gives a histogram. */
truefold_status truefold_reduce_by_bin(truefold_operator op, truefold_array input, int bin_rank,
                                       const truefold_bins* bins, truefold_array output,
                                       int axis_count, const int* axes,
                                       const truefold_options* options);

/* Adds all the elements of an array of floats or doubles, with the options of an exact sum, and
 * waits. */
truefold_status truefold_accumulator_add(truefold_accumulator* accumulator, truefold_array input,
                                         const truefold_options* options);
/* These cannot fail, and take no null pointers. */
void truefold_accumulator_add_number(truefold_accumulator* accumulator, double value);
void truefold_accumulator_merge(truefold_accumulator* accumulator,
                                const truefold_accumulator* other);
void truefold_accumulator_subtract(truefold_accumulator* accumulator,
                                   const truefold_accumulator* other);
double truefold_accumulator_sum(const truefold_accumulator* accumulator);
double truefold_accumulator_mean(const truefold_accumulator* accumulator);
int64_t truefold_accumulator_count(const truefold_accumulator* accumulator);
/* Each save gives `*size` bytes for a restart file, which the caller releases with free(). */
truefold_status truefold_accumulator_save(const truefold_accumulator* accumulator, void** bytes,
                                          size_t* size);
truefold_status truefold_accumulator_load(truefold_accumulator* accumulator, const void* bytes,
                                          size_t size);

/* It takes the shape, the type and the memory of `field`, which is not complex, and adds nothing.
 * Of the options it takes `ddof` and `stream`, for all later calls. */
truefold_status truefold_running_create(truefold_operator op, truefold_array field,
                                        const truefold_options* options,
                                        truefold_running** running);
/* It may be null. */
void truefold_running_destroy(truefold_running* running);
/* One more step. Either all have weights or none, and they keep their type. */
truefold_status truefold_running_add(truefold_running* running, truefold_array input,
                                     const truefold_options* options);
/* It waits for an output on the host, and only queues the work for one on the device. */
truefold_status truefold_running_results(const truefold_running* running, truefold_array output);
truefold_status truefold_running_merge(truefold_running* running, const truefold_running* later);
truefold_status truefold_running_reset(truefold_running* running);
truefold_status truefold_running_save(const truefold_running* running, void** bytes, size_t* size);
/* Unless `offsets` is null, the bytes are those of a block that starts there in this field, or
 * before it, and only the states that both have are replaced. */
truefold_status truefold_running_load(truefold_running* running, const void* bytes, size_t size,
                                      const int64_t* offsets);

/* Of this thread's last failed call, and valid until its next. */
const char* truefold_error_message(void);

/* Starts Kokkos, unless the program has. The first reduction does that too. Inside an OpenMP
 * region, both leave it to a later call. */
truefold_status truefold_initialize(void);
/* Ends Kokkos, if truefold started it. The program's exit does that too. */
truefold_status truefold_finalize(void);

#ifdef __cplusplus
}
#endif
