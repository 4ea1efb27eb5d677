#pragma once

#include <truefold/operators/arg_min_max.hpp>
#include <truefold/operators/mean.hpp>
#include <truefold/operators/min_max.hpp>
#include <truefold/operators/prod.hpp>
#include <truefold/operators/sum.hpp>
#include <truefold/operators/widened.hpp>
