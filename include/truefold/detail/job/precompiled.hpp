// The common operators and types are compiled once, into the library, with its own flags.
#pragma once

#include <truefold/detail/job/job.hpp>
#include <truefold/detail/job/reduction.hpp>
#include <truefold/operators.hpp>

#define TRUEFOLD_DETAIL_FOR_OPERATORS(DO, T)                                                       \
  DO(Sum, T) DO(Mean, T) DO(Variance, T) DO(Min, T) DO(Max, T) DO(ArgMin, T) DO(ArgMax, T)

#define TRUEFOLD_DETAIL_FOR_PRECOMPILED(DO)                                                        \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, float)                                                         \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, double)                                                        \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, std::int32_t)                                                  \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, std::int64_t)

namespace truefold::detail {

template <class Op, class T> using PlainReducer = PositionedIfNeeded<ReducerFor<Op, T>>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define TRUEFOLD_DETAIL_OR_IS(Op, U)                                                               \
  || (std::is_same_v<R, PlainReducer<Op, U>> && std::is_same_v<T, U>)
// NOLINTEND(bugprone-macro-parentheses)
template <class R, class T>
inline constexpr bool is_precompiled = false TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_OR_IS);

template <class Form> inline constexpr bool is_in_library = false;
template <class R, class T>
inline constexpr bool is_in_library<Reduction<R, T, typename R::Result>> = is_precompiled<R, T>;

} // namespace truefold::detail
