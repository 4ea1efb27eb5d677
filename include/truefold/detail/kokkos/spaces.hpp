// What Kokkos calls its spaces and Views. A Kokkos with CUDA refuses any compiler but nvcc. For
// another, stand-ins leave the calls on device pointers.
#pragma once

#include <truefold/config.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/detail/kokkos/compat.hpp>
#endif

#include <optional>
#include <type_traits>

namespace truefold::detail {

/// Stands for an execution space that Kokkos has no name for.
struct NoKokkosSpace {};

template <class Exec, class Memory> inline constexpr bool kokkos_can_reach = false;

/// The base of an execution space whose calls need no running Kokkos. C and Fortran use those,
/// since Kokkos cannot start where their first call may be made: inside a parallel region.
struct NeedsNoKokkos {};

#if TRUEFOLD_DETAIL_SEES_KOKKOS

template <class View>
concept KokkosView = Kokkos::is_view<View>::value;
// These are known by their members, which spares a file the headers of Kokkos's containers.
template <class View>
concept OffsetView = requires(const View& view) {
  view.begin(0);
  { view.view() } -> KokkosView;
};
template <class View>
concept DynRankView = requires(const View& view) {
  view.rank();
  requires KokkosView<std::decay_t<decltype(view.ConstDownCast())>>;
};
template <class Exec>
concept KokkosExec = Kokkos::is_execution_space<Exec>::value;

template <KokkosExec Exec, class Memory>
inline constexpr bool kokkos_can_reach<Exec, Memory> =
    Kokkos::SpaceAccessibility<Exec, Memory>::accessible;

using KokkosHost = Kokkos::DefaultHostExecutionSpace;
using KokkosDefault = Kokkos::DefaultExecutionSpace;

struct DefaultHost : NeedsNoKokkos {
  /// Empty unless Kokkos runs.
  std::optional<KokkosHost> space;
  /// Without Kokkos: whether the caller's thread does the work of OpenMP's whole team.
  bool is_alone = false;
};

template <class Exec>
concept HostExec = std::is_same_v<Exec, DefaultHost> ||
                   (kokkos_can_reach<Exec, Kokkos::HostSpace> &&
                    std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>);

#else

template <class View>
concept KokkosView = false;
template <class View>
concept OffsetView = false;
template <class View>
concept DynRankView = false;
template <class Exec>
concept KokkosExec = false;
template <class Exec>
concept HostExec = false;

using KokkosHost = NoKokkosSpace;
using KokkosDefault = NoKokkosSpace;

#endif

template <class View>
concept AnyView = KokkosView<View> || OffsetView<View> || DynRankView<View>;

using KokkosDevice = std::conditional_t<HostExec<KokkosDefault>, NoKokkosSpace, KokkosDefault>;

} // namespace truefold::detail
