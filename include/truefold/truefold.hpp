// truefold: parallel reductions along any axis. docs/interface.md describes what is here.
#pragma once

#include <truefold/accumulator.hpp>
#include <truefold/array.hpp>
#include <truefold/axes.hpp>
#include <truefold/binned.hpp>
#include <truefold/concepts.hpp>
#include <truefold/config.hpp>
#include <truefold/half.hpp>
#include <truefold/histogram.hpp>
#include <truefold/inputs.hpp>
#include <truefold/operators.hpp>
#include <truefold/plan.hpp>
#include <truefold/reduce_1d.hpp>
#include <truefold/reduce_axis.hpp>
#include <truefold/reduce_by_key.hpp>
#include <truefold/reduce_by_label.hpp>
#include <truefold/reduce_in_team.hpp>
#include <truefold/reduce_segments.hpp>
#include <truefold/running.hpp>
#include <truefold/strategies.hpp>
#include <truefold/stream.hpp>
#include <truefold/version.h>
