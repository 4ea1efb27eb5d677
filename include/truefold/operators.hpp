#pragma once

#include <truefold/operators/arg_min_max.hpp>
#include <truefold/operators/bitwise.hpp>
#include <truefold/operators/counting.hpp>
#include <truefold/operators/custom.hpp>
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
