/* The program's first call, from where its argument says: "region", "thread" or "exit". */
#include "check.h"

#include <truefold/truefold.h>

#include <pthread.h>
#include <string.h>

enum { length = 400000 };
static double ones[length];

static void* check_sums(void* unused) {
  const int64_t extent = length;
  const truefold_operator operators[] = {TRUEFOLD_SUM, TRUEFOLD_EXACT_SUM, TRUEFOLD_NORM1};
  for (int i = 0; i < 3; ++i) {
    double total = 0;
    if (truefold_reduce_1d(operators[i],
                           truefold_host_array(ones, TRUEFOLD_DOUBLE, 1, &extent, NULL),
                           truefold_host_array(&total, TRUEFOLD_DOUBLE, 0, NULL, NULL),
                           NULL) != TRUEFOLD_SUCCESS) {
      puts(truefold_error_message());
    }
    CHECK(total == length);
  }
  return unused;
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  for (int i = 0; i < length; ++i) {
    ones[i] = 1;
  }
  if (strcmp(argv[1], "thread") == 0) {
    pthread_t threads[4];
    for (int i = 0; i < 4; ++i) {
      CHECK(pthread_create(&threads[i], NULL, check_sums, NULL) == 0);
    }
    for (int i = 0; i < 4; ++i) {
      CHECK(pthread_join(threads[i], NULL) == 0);
    }
  } else {
#pragma omp parallel
    check_sums(NULL);
#pragma omp parallel if (0)
    CHECK(truefold_initialize() == TRUEFOLD_SUCCESS);
  }
  check_sums(NULL);
#pragma omp parallel
  check_sums(NULL);

  if (strcmp(argv[1], "exit") == 0) {
#pragma omp parallel
#pragma omp masked
    {
      puts("passed");
      exit(0);
    }
  }
  CHECK(truefold_finalize() == TRUEFOLD_SUCCESS);
  puts("passed");
  return 0;
}
