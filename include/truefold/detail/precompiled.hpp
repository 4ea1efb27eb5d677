// The common operators and types are compiled once, into the library, with its own flags.
#pragma once

#include <truefold/detail/reduction.hpp>
#include <truefold/operators.hpp>

namespace truefold::detail {

template <class Op, class T>
using PlainReduction =
    Reduction<PositionedIfNeeded<ReducerFor<Op, T>>, T, typename ReducerFor<Op, T>::Result>;

} // namespace truefold::detail

#define TRUEFOLD_DETAIL_FOR_OPERATORS(DO, T)                                                       \
  DO(Sum, T) DO(Mean, T) DO(Variance, T) DO(Min, T) DO(Max, T) DO(ArgMin, T) DO(ArgMax, T)

#define TRUEFOLD_DETAIL_FOR_PRECOMPILED(DO)                                                        \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, float)                                                         \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, double)                                                        \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, std::int32_t)                                                  \
  TRUEFOLD_DETAIL_FOR_OPERATORS(DO, std::int64_t)

#define TRUEFOLD_DETAIL_HOST_INSTANCE(Op, T)                                                       \
  template void portable::reduce_on_host(const portable::HostThreads&,                             \
                                         const PlainReduction<Op, T>&);

#define TRUEFOLD_DETAIL_CUDA_INSTANCE(Op, T)                                                       \
  template void cuda::reduce(cuda::Workspace&, const PlainReduction<Op, T>&, strategy::Automatic);
