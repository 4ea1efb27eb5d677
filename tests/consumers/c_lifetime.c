/* truefold starts Kokkos for a C program, and ends it. */
#include "check.h"

#include <truefold/truefold.h>

#include <string.h>

int main(void) {
  const int32_t values[] = {4, -1, 7};
  const int64_t length = 3;
  const truefold_array x = truefold_host_array(values, TRUEFOLD_INT32, 1, &length, NULL);
  int64_t total = 0;
  const truefold_array result = truefold_host_array(&total, TRUEFOLD_INT64, 0, NULL, NULL);

  if (truefold_reduce_1d(TRUEFOLD_EXACT_SUM, x, result, NULL) != TRUEFOLD_SUCCESS) {
    puts(truefold_error_message());
  }
  CHECK(total == 10);
  CHECK(truefold_reduce_1d((truefold_operator)1000, x, result, NULL) == TRUEFOLD_INVALID_ARGUMENT);
  CHECK(strstr(truefold_error_message(), "1000 is not an operator") != NULL);
  truefold_array elsewhere = x;
  elsewhere.memory = (truefold_memory)2;
  CHECK(truefold_reduce_1d(TRUEFOLD_SUM, elsewhere, result, NULL) == TRUEFOLD_INVALID_ARGUMENT);
  CHECK(strstr(truefold_error_message(), "2 is not a kind of memory") != NULL);

  CHECK(truefold_finalize() == TRUEFOLD_SUCCESS);
  CHECK(truefold_reduce_1d(TRUEFOLD_SUM, x, result, NULL) == TRUEFOLD_INVALID_STATE);
  CHECK(strstr(truefold_error_message(), "called after truefold_finalize") != NULL);
  CHECK(truefold_finalize() == TRUEFOLD_SUCCESS);
  puts("passed");
  return 0;
}
