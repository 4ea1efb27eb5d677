// The View that a call allocates for its results.
#pragma once

#include <truefold/detail/spaces.hpp>

#include <utility>

namespace truefold::detail {

template <class T, int Rank> struct WithRank {
  using type = typename WithRank<T*, Rank - 1>::type;
};
template <class T> struct WithRank<T, 0> {
  using type = T;
};

/// If `first` is a View, the new one is in its memory space, and LayoutLeft if it is.
template <class Result, class Exec, class First, std::size_t... Axis>
auto new_view(const char* call, const Exec& exec, [[maybe_unused]] const First& first,
              [[maybe_unused]] const AxisValues& extents, std::index_sequence<Axis...> /*axes*/) {
  using Data = typename WithRank<Result, sizeof...(Axis)>::type;
  if constexpr (KokkosView<First>) {
    constexpr bool left = std::is_same_v<typename First::array_layout, Kokkos::LayoutLeft>;
    using View =
        Kokkos::View<Data, std::conditional_t<left, Kokkos::LayoutLeft, Kokkos::LayoutRight>,
                     typename First::device_type>;
    return View(uninitialized<View>(exec, std::string(call) + "(" + first.label() + ")"),
                static_cast<std::size_t>(extents[Axis])...);
  } else {
    using View = Kokkos::View<Data, Kokkos::LayoutRight, Exec>;
    return View(uninitialized<View>(exec, call), static_cast<std::size_t>(extents[Axis])...);
  }
}

} // namespace truefold::detail
