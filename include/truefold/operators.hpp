#pragma once

#include <truefold/operators/arg_min_max.hpp>
#include <truefold/operators/bitwise.hpp>
#include <truefold/operators/counting.hpp>
#include <truefold/operators/covariance.hpp>
#include <truefold/operators/custom.hpp>
#include <truefold/operators/each.hpp>
#include <truefold/operators/exact.hpp>
#include <truefold/operators/fuse.hpp>
#include <truefold/operators/log_sum_exp.hpp>
#include <truefold/operators/mean.hpp>
#include <truefold/operators/min_max.hpp>
#include <truefold/operators/norms.hpp>
#include <truefold/operators/prod.hpp>
#include <truefold/operators/skip_nan.hpp>
#include <truefold/operators/sum.hpp>
#include <truefold/operators/variance.hpp>
#include <truefold/operators/widened.hpp>

// The operators that C, Fortran and the other run-time callers can name. src/table and the Fortran
// module are both made from this list. Its columns are:
//
//   the C++ type
//   the name in truefold.h, after TRUEFOLD_
//   the elements that C takes: r real, i integer, c complex, l logical
//   the kind of result, as src/table/operators.hpp defines it
//   the Fortran function, after tf_, and the elements that it takes
// clang-format off
#define TRUEFOLD_DETAIL_OPERATORS(DO)                                \
  DO(Sum,          SUM,           "ric", total,    sum,        "ric") \
  DO(Prod,         PROD,          "ri",  total,    product,    "ri")  \
  DO(Mean,         MEAN,          "ric", average,  mean,       "ric") \
  DO(ExactSum,     EXACT_SUM,     "ric", total,    exact_sum,  "rc")  \
  DO(ExactMean,    EXACT_MEAN,    "rc",  average,  exact_mean, "rc")  \
  DO(Variance,     VARIANCE,      "ri",  scalar,   variance,   "ri")  \
  DO(StdDev,       STDDEV,        "ri",  scalar,   stddev,     "ri")  \
  DO(Min,          MIN,           "ri",  element,  minval,     "ri")  \
  DO(Max,          MAX,           "ri",  element,  maxval,     "ri")  \
  DO(ArgMin,       ARGMIN,        "ri",  position, minloc,     "ri")  \
  DO(ArgMax,       ARGMAX,        "ri",  position, maxloc,     "ri")  \
  DO(Norm1,        NORM1,         "ri",  scalar,   norm1,      "r")   \
  DO(Norm2,        NORM2,         "ric", scalar,   norm2,      "rc")  \
  DO(NormInf,      NORMINF,       "ri",  scalar,   norminf,    "r")   \
  DO(LogSumExp,    LOGSUMEXP,     "ri",  average,  logsumexp,  "r")   \
  DO(Count,        COUNT,         "ril", count,    none,       "")    \
  DO(CountNonzero, COUNT_NONZERO, "ril", count,    count,      "l")   \
  DO(Any,          ANY,           "ril", truth,    any,        "l")   \
  DO(All,          ALL,           "ril", truth,    all,        "l")   \
  DO(BitAnd,       BIT_AND,       "i",   element,  iall,       "i")   \
  DO(BitOr,        BIT_OR,        "i",   element,  iany,       "i")   \
  DO(BitXor,       BIT_XOR,       "i",   element,  iparity,    "i")
// clang-format on
