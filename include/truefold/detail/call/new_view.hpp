// The View that a call allocates for its results.
#pragma once

#include <truefold/detail/call/backends.hpp>
#include <truefold/detail/call/kept_views.hpp>

#include <utility>

namespace truefold::detail {

template <class T, int Rank> struct WithRank {
  using type = typename WithRank<T*, Rank - 1>::type;
};
template <class T> struct WithRank<T, 0> {
  using type = T;
};

template <class View, class Exec, class... Extents>
View view_for(const char* call, const Exec& exec, const std::string& label, Extents... extents) {
  View view = allocate_view<View>(call, uninitialized<View>(exec, label), extents...);
  if constexpr (HostExec<Exec>) {
    keep_past_kernel(std::make_shared<View>(view));
  }
  return view;
}

#if TRUEFOLD_BACKEND_CUDA && defined(KOKKOS_ENABLE_CUDA)
/// Left to itself, Kokkos would allocate on the card that it started on, and make that current.
template <class View, class... Extents>
View view_for(const char* call, const CudaStream& exec, const std::string& label,
              Extents... extents) {
  const cuda::DeviceScope scope(call, exec);
  const auto memory = memory_on<typename View::memory_space>(scope.device(), exec.get());
  return allocate_view<View>(call, Kokkos::view_alloc(memory, Kokkos::WithoutInitializing, label),
                             extents...);
}
#endif

/// If `first` is a View, the new one has its memory space and its layout. A strided one is most
/// likely a part of a View in that space's default layout.
template <class Result, class Exec, class First, std::size_t... Axis>
auto new_view(const char* call, const Exec& exec, [[maybe_unused]] const First& first,
              [[maybe_unused]] const AxisValues& extents, std::index_sequence<Axis...> /*axes*/) {
  using Data = typename WithRank<Result, sizeof...(Axis)>::type;
  if constexpr (AnyView<First>) {
    using Own = typename First::array_layout;
    using Chosen = std::conditional_t<std::is_same_v<Own, Kokkos::LayoutStride>,
                                      typename First::execution_space::array_layout, Own>;
    using View = Kokkos::View<Data, Chosen, typename First::device_type>;
    return view_for<View>(call, exec, std::string(call) + "(" + first.label() + ")",
                          static_cast<std::size_t>(extents[Axis])...);
  } else {
    using View = Kokkos::View<Data, Kokkos::LayoutRight, Exec>;
    return view_for<View>(call, exec, call, static_cast<std::size_t>(extents[Axis])...);
  }
}

} // namespace truefold::detail
