// What any of the built-in operators does to a state, in functions that are compiled once for each
// element type, and called from every kernel.
#pragma once

#include "raw_number.hpp"

#include <truefold/backends/kokkos/run_batch.hpp>
#include <truefold/truefold.h>

#ifdef __CUDACC__
#define TRUEFOLD_OUT_OF_LINE __host__ __device__ __attribute__((noinline))
#else
#define TRUEFOLD_OUT_OF_LINE __attribute__((noinline))
#endif

namespace truefold::detail::c {

/// Any operator but an exact one.
struct Chosen {
  truefold_operator op;
  int ddof;
};

/// Room for the state of any of them.
struct AnyState {
  std::uint64_t words[4];
};

template <class State> TRUEFOLD_FUNCTION AnyState packed(const State& state) {
  static_assert(sizeof(State) <= sizeof(AnyState));
  AnyState any{};
  std::memcpy(any.words, &state, sizeof(State));
  return any;
}
template <class R> TRUEFOLD_FUNCTION typename R::State unpacked(const AnyState& any) {
  typename R::State state;
  std::memcpy(static_cast<void*>(&state), any.words, sizeof(state));
  return state;
}

/// A batch that is passed by value. Its indices count from 0.
template <class T> struct Group {
  static constexpr int size = 8;
  T values[size];
  unsigned presence;

  TRUEFOLD_FUNCTION T operator[](int i) const { return values[i]; }
  TRUEFOLD_FUNCTION bool present(int i) const { return (presence >> i & 1U) != 0; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return i; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

/// Calls `use(reducer)`. The operator must take T, which is one byte for bool.
TRUEFOLD_DETAIL_HOST_ONLY
template <class T, class Use>
TRUEFOLD_FUNCTION auto with_reducer_of(Chosen chosen, const Use& use) {
  if constexpr (Integer<T> && sizeof(T) > 1) {
    switch (chosen.op) {
    case TRUEFOLD_BIT_AND:
      return use(ReducerFor<BitAnd, T>{});
    case TRUEFOLD_BIT_OR:
      return use(ReducerFor<BitOr, T>{});
    case TRUEFOLD_BIT_XOR:
      return use(ReducerFor<BitXor, T>{});
    default:
      break;
    }
  }
  if constexpr (sizeof(T) > 1) {
    switch (chosen.op) {
    case TRUEFOLD_SUM:
      return use(ReducerFor<Sum, T>{});
    case TRUEFOLD_PROD:
      return use(ReducerFor<Prod, T>{});
    case TRUEFOLD_MEAN:
      return use(ReducerFor<Mean, T>{});
    case TRUEFOLD_VARIANCE:
    case TRUEFOLD_STDDEV:
      return use(ReducerFor<Variance, T>{chosen.ddof, chosen.op == TRUEFOLD_STDDEV});
    case TRUEFOLD_MIN:
      return use(ReducerFor<Min, T>{});
    case TRUEFOLD_MAX:
      return use(ReducerFor<Max, T>{});
    case TRUEFOLD_ARGMIN:
      return use(ReducerFor<ArgMin, T>{});
    case TRUEFOLD_ARGMAX:
      return use(ReducerFor<ArgMax, T>{});
    case TRUEFOLD_NORM1:
      return use(ReducerFor<Norm1, T>{});
    case TRUEFOLD_NORM2:
      return use(ReducerFor<Norm2, T>{});
    case TRUEFOLD_NORMINF:
      return use(ReducerFor<NormInf, T>{});
    case TRUEFOLD_LOGSUMEXP:
      return use(ReducerFor<LogSumExp, T>{});
    default:
      break;
    }
  }
  switch (chosen.op) {
  case TRUEFOLD_COUNT_NONZERO:
    return use(ReducerFor<CountNonzero, T>{});
  case TRUEFOLD_ANY:
    return use(ReducerFor<Any, T>{});
  case TRUEFOLD_ALL:
    return use(ReducerFor<All, T>{});
  default:
    return use(ReducerFor<Count, T>{});
  }
}

// With relocatable device code, ptxas refuses a call from a kernel whose registers are capped to a
// function that other files could call too.
namespace {

template <class T> struct Steps {
  static AnyState identity(Chosen chosen) {
    return with_reducer_of<T>(chosen, [](auto reducer) { return packed(reducer.identity()); });
  }

  TRUEFOLD_OUT_OF_LINE static AnyState add(Chosen chosen, AnyState any, Group<T> group) {
    return with_reducer_of<T>(chosen, [&](auto reducer) {
      auto state = unpacked<decltype(reducer)>(any);
      reducer.accumulate(state, group);
      return packed(state);
    });
  }

  TRUEFOLD_OUT_OF_LINE static AnyState combine(Chosen chosen, AnyState a, AnyState b) {
    return with_reducer_of<T>(chosen, [&](auto reducer) {
      using R = decltype(reducer);
      return packed(reducer.combine(unpacked<R>(a), unpacked<R>(b)));
    });
  }

  TRUEFOLD_OUT_OF_LINE static RawNumber finalize(Chosen chosen, AnyState any, std::int64_t count) {
    return with_reducer_of<T>(chosen, [&](auto reducer) {
      return raw_number(reducer.finalize(unpacked<decltype(reducer)>(any), count));
    });
  }

  /// The state of adjacent elements, on a CPU that has its vector unit. Their number is a multiple
  /// of min_dealt_size.
  __attribute__((noinline)) static AnyState fold(Chosen chosen, const T* values, int count) {
    return with_reducer_of<T>(chosen,
                              [&](auto reducer) { return fold_dealt(reducer, values, count); });
  }

private:
  template <class R>
  TRUEFOLD_DETAIL_VECTORISED static AnyState fold_dealt(R reducer, const T* values, int count) {
    typename R::State state = reducer.identity();
    portable::Run<T> run{values, 1, 0, 0, count};
    run.take_dealt(reducer, state);
    return packed(state);
  }
};

} // namespace
} // namespace truefold::detail::c
