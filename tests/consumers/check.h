/* Ends the program if a condition fails. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      printf("%s:%d: %s is false\n", __FILE__, __LINE__, #condition);                              \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

#define REQUIRE_GPU()                                                                              \
  do {                                                                                             \
    if (cudaFree(0) != cudaSuccess) {                                                              \
      puts("no usable GPU");                                                                       \
      exit(4);                                                                                     \
    }                                                                                              \
  } while (0)
