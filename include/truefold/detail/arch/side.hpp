// Calls to the user's code. Our functions are marked for both host and device, and nvcc refuses a
// host function in one of those even if it never runs on a GPU. So that check is turned off, but
// only in calls that run on the host: on a GPU, it is what catches a missing annotation.
#pragma once

#include <truefold/macros.hpp>

#include <cstdint>
#include <type_traits>

#ifdef __NVCC__
#define TRUEFOLD_DETAIL_HOST_ONLY _Pragma("nv_exec_check_disable")
#else
#define TRUEFOLD_DETAIL_HOST_ONLY
#endif

// Marks a function that makes or wraps a reducer, which a GPU does only in a Kokkos team. Without
// those, it is for the host alone: nvcc would refuse to copy an operator that holds a View.
#ifdef __NVCC__
#include <truefold/config.hpp>
#endif
#if defined(__NVCC__) && !TRUEFOLD_DETAIL_KOKKOS_ON_GPU && !TRUEFOLD_DETAIL_KOKKOS_NEEDS_NVCC
#define TRUEFOLD_DETAIL_BINDS inline
#else
#define TRUEFOLD_DETAIL_BINDS TRUEFOLD_FUNCTION
#endif

namespace truefold::detail {

enum class Side : std::uint8_t { host, device };

/// Has those members of a function object or an operator that the wrapped one has.
template <class Code> struct OnHost {
  Code code;

  TRUEFOLD_DETAIL_HOST_ONLY
  template <class... Args> TRUEFOLD_FUNCTION auto operator()(const Args&... args) const {
    return code(args...);
  }
  TRUEFOLD_DETAIL_HOST_ONLY
  TRUEFOLD_FUNCTION auto identity() const { return code.identity(); }
  TRUEFOLD_DETAIL_HOST_ONLY
  template <class State, class... Args>
  TRUEFOLD_FUNCTION void accumulate(State& state, const Args&... args) const {
    code.accumulate(state, args...);
  }
  TRUEFOLD_DETAIL_HOST_ONLY
  template <class State> TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return code.combine(a, b);
  }
  TRUEFOLD_DETAIL_HOST_ONLY
  template <class State> TRUEFOLD_FUNCTION auto finalize(const State& state) const {
    return code.finalize(state);
  }
};

template <Side Where, class Code>
using Sited = std::conditional_t<Where == Side::host, OnHost<Code>, Code>;

} // namespace truefold::detail
