// The output of a call that allocates its own.
#pragma once

#include <truefold/axes.hpp>
#include <truefold/detail/call/dispatch.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/detail/call/new_view.hpp>
#endif

#include <utility>

namespace truefold::detail {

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

template <class... Arrays>
inline constexpr int static_rank<std::tuple<const Arrays&...>> =
    std::min({static_rank<Arrays>...}) < 0 ? -1 : std::max({static_rank<Arrays>...});

/// A View in the input's memory space, if the input is made of Views, and otherwise a plain array.
template <class Result, class Axes, class Exec, class Source>
auto allocate_array(const char* call, const Exec& exec, const Source& source,
                    const AxisValues& extents) {
  using First = ArrayIn<0, Source>;
  if constexpr (static_rank<Leaves<Source>> < 0 ||
                (!AnyView<First> && std::is_same_v<Exec, CudaStream>)) {
    const std::size_t bytes = row_major_layout(extents).size() * sizeof(Result);
    return Owned<PlainArrayOn<Exec, Result>>(
        std::static_pointer_cast<Result>(BackendFor<Exec>::allocate(call, exec, bytes)), extents);
  } else {
    // Too many axes are a run-time error, which has been thrown by now.
    constexpr int rank = std::max(static_rank<Leaves<Source>> - axes_dropped<Axes>(), 0);
    return new_view<Result>(call, exec, array_in<0>(source), extents,
                            std::make_index_sequence<rank>{});
  }
}

/// One array, or a std::tuple of them for a fused operator.
template <class Result> struct NewOutput {
  template <class Axes, class... Arguments> static auto make(const Arguments&... arguments) {
    return allocate_array<Result, Axes>(arguments...);
  }
};
template <class Indices, class... Parts> struct NewOutput<Items<Indices, Parts...>> {
  template <class Axes, class... Arguments> static auto make(const Arguments&... arguments) {
    return std::make_tuple(NewOutput<Parts>::template make<Axes>(arguments...)...);
  }
};

template <class Axes> AxisValues axis_list(const Axes& axes) {
  if constexpr (std::is_same_v<Axes, KeptAxes>) {
    return axes.axes;
  } else {
    return axes;
  }
}

template <class Axes, class Op, class Exec, class Source>
auto new_output(const char* call, const Exec& exec, const Source& source, const Layout& input,
                AxisSet axes) {
  return NewOutput<ResultOf<Exec, Source, Op>>::template make<Axes>(
      call, exec, source, result_extents(input, axes, std::is_same_v<Axes, KeptAxes>));
}

template <class Strategy, class Exec, class Source, class Axes, class Op>
auto reduce_to_new(const char* call, const Exec& exec, const Source& source, const Axes& axes,
                   const Op& op) {
  const Operands<Source> operands = checked_input(call, exec, source);
  const AxisSet set = check_axes(call, operands[0], axis_list(axes));
  BackendFor<Exec>::check_may_block(call, exec);
  auto out = new_output<Axes, Op>(call, exec, source, operands[0].layout, set);
  reduce_into<Strategy, false>(call, exec, source, operands, set, out, op);
  BackendFor<Exec>::wait(call, exec);
  return out;
}

} // namespace truefold::detail
