// The output of an allocating reduce_axis.
#pragma once

#include <truefold/axes.hpp>
#include <truefold/detail/dispatch.hpp>

#include <utility>

namespace truefold::detail {

template <class T, int Rank> struct WithRank {
  using type = typename WithRank<T*, Rank - 1>::type;
};
template <class T> struct WithRank<T, 0> {
  using type = T;
};

/// How many axes a View loses, which its type must tell.
template <class Axes> constexpr int axes_dropped() {
  if constexpr (std::is_same_v<Axes, KeptAxes>) {
    return 0;
  } else if constexpr (std::is_integral_v<Axes>) {
    return 1;
  } else if constexpr (std::is_array_v<Axes>) {
    return std::extent_v<Axes>;
  } else if constexpr (requires { std::tuple_size<Axes>::value; }) {
    return std::tuple_size_v<Axes>;
  } else {
    static_assert(never<Axes>, "truefold: the rank of a View cannot depend on a run-time list of "
                               "axes. Pass keepdims(axes), or an output");
    return 0;
  }
}

template <class View, std::size_t... Axis>
View make_view(const std::string& label, [[maybe_unused]] const AxisValues& extents,
               std::index_sequence<Axis...> /*axes*/) {
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
              static_cast<std::size_t>(extents[Axis])...);
}

/// In the input's memory space. A View is LayoutLeft if the input is, and otherwise LayoutRight.
template <class Result, class Axes, class Exec, class Array>
auto allocate_result(const char* call, const Exec& exec, const Array& input,
                     const AxisValues& extents) {
  if constexpr (KokkosView<Array>) {
    // Too many axes are a run-time error, which has been thrown by now.
    constexpr int rank = std::max(static_cast<int>(Array::rank) - axes_dropped<Axes>(), 0);
    constexpr bool left = std::is_same_v<typename Array::array_layout, Kokkos::LayoutLeft>;
    using View = Kokkos::View<typename WithRank<Result, rank>::type,
                              std::conditional_t<left, Kokkos::LayoutLeft, Kokkos::LayoutRight>,
                              typename Array::device_type>;
    return make_view<View>(std::string(call) + "(" + input.label() + ")", extents,
                           std::make_index_sequence<rank>{});
  } else {
    const std::size_t bytes = row_major_layout(extents).size() * sizeof(Result);
    return Owned<typename Traits<Array>::template Like<Result>>(
        std::static_pointer_cast<Result>(
            BackendFor<Exec, strategy::Automatic>::allocate(call, exec, bytes)),
        extents);
  }
}

template <class Axes> AxisValues axis_list(const Axes& axes) {
  if constexpr (std::is_same_v<Axes, KeptAxes>) {
    return axes.axes;
  } else {
    return axes;
  }
}

template <class Strategy, class Exec, class Array, class Axes, class Op>
auto reduce_to_new(const char* call, const Exec& exec, const Array& array, const Axes& axes,
                   const Op& op) {
  const Argument input = checked_input<Exec>(call, array);
  const AxisSet set = check_axes(call, input, axis_list(axes));
  check_may_block(call, exec);
  const AxisValues extents = result_extents(input.layout, set, std::is_same_v<Axes, KeptAxes>);
  auto out = allocate_result<ResultOf<Op, Array>, Axes>(call, exec, array, extents);
  reduce_into<ValueOf<Array>, Strategy>(call, exec, input, set, out, op);
  wait_for(call, exec);
  return out;
}

} // namespace truefold::detail
