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

/// If `first` is a View, the new one has its memory space and its layout. A strided one is most
/// likely a part of a View in that space's default layout.
template <class Result, class Exec, class First, std::size_t... Axis>
auto new_view(const char* call, const Exec& exec, [[maybe_unused]] const First& first,
              [[maybe_unused]] const AxisValues& extents, std::index_sequence<Axis...> /*axes*/) {
  using Data = typename WithRank<Result, sizeof...(Axis)>::type;
  if constexpr (KokkosView<First>) {
    using Own = typename First::array_layout;
    using Chosen = std::conditional_t<std::is_same_v<Own, Kokkos::LayoutStride>,
                                      typename First::execution_space::array_layout, Own>;
    using View = Kokkos::View<Data, Chosen, typename First::device_type>;
    return View(uninitialized<View>(exec, std::string(call) + "(" + first.label() + ")"),
                static_cast<std::size_t>(extents[Axis])...);
  } else {
    using View = Kokkos::View<Data, Kokkos::LayoutRight, Exec>;
    return View(uninitialized<View>(exec, call), static_cast<std::size_t>(extents[Axis])...);
  }
}

} // namespace truefold::detail
