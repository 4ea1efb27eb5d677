#pragma once

#include <truefold/concepts.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS

#include <truefold/backends/kokkos/team/in_team.hpp>

namespace truefold {

/// Reduces `function(i)` for each i below `count`, inside a kernel. All the threads of the Kokkos
/// team make this call together, and all get the result. docs/teams.md describes it.
template <class Member, std::integral Index, class Function, class Op = Sum>
KOKKOS_INLINE_FUNCTION auto reduce_in_team(const Member& team, Index count,
                                           const Function& function, const Op& op = {}) {
  using namespace detail;
  using Own = std::common_type_t<Index, int>;
  static_assert(
      std::is_invocable_v<const Function&, Own>,
      "truefold: the function of reduce_in_team takes one index, and returns the element");
  using Elements = kokkos::TeamElements<Function, Own>;
  const Elements elements{function, count > 0 ? static_cast<Own>(count) : 0};
#ifndef TRUEFOLD_DETAIL_ON_DEVICE
  if constexpr (HostExec<typename Member::execution_space>) {
    const auto reducer = reducer_for<typename Elements::Value, Side::host>(op);
    typename decltype(reducer)::Result result;
    without_traps([&] { result = kokkos::reduce_in_host_team(team, elements, reducer); });
    return kokkos::ForKernel{}(result);
  } else
#endif
  {
    return kokkos::ForKernel{}(kokkos::reduce_in_device_team(team, elements, op));
  }
}

} // namespace truefold

#endif
