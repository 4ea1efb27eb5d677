// Where arrays live and where calls run. Views and plain arrays look alike from here on.
#pragma once

#include <truefold/array.hpp>
#include <truefold/detail/arch/side.hpp>
#include <truefold/detail/call/checks.hpp>
#include <truefold/detail/job/input.hpp>
#include <truefold/detail/kokkos/spaces.hpp>
#include <truefold/stream.hpp>

namespace truefold::detail {

template <class Exec>
concept Executor = KokkosExec<Exec> || std::is_same_v<Exec, CudaStream>;

template <class Exec> inline constexpr Side side_of = HostExec<Exec> ? Side::host : Side::device;

using DefaultDevice = std::conditional_t<TRUEFOLD_BACKEND_CUDA != 0, CudaStream, KokkosDevice>;

/// Its rank is a part of its type, as a View's is.
template <int Rank> struct CounterArray : ArrayBase<const Counter> {
  using ArrayBase::ArrayBase;
};

// An overload for each kind of array gives its traits. Classes derived from ours find them too.
template <class T> struct HostArrayTraits {
  using Value = T;
  using DefaultExec = KokkosHost;
  template <class Exec> static constexpr bool reachable_from = HostExec<Exec>;
};
template <class T> struct DeviceArrayTraits {
  using Value = T;
  using DefaultExec = DefaultDevice;
  template <class Exec> static constexpr bool reachable_from = !HostExec<Exec>;
};
template <class View> struct ViewTraits {
  using Value = typename View::value_type;
  using DefaultExec = typename View::execution_space;
  template <class Exec>
  static constexpr bool reachable_from =
      kokkos_can_reach<std::conditional_t<KokkosExec<Exec>, Exec, KokkosDevice>,
                       typename View::memory_space>;
};
struct CounterArrayTraits {
  using Value = Counter;
  using DefaultExec = KokkosDefault;
  template <class Exec> static constexpr bool reachable_from = true;
};
template <int Rank> CounterArrayTraits traits_of(const CounterArray<Rank>&);
template <class T> HostArrayTraits<T> traits_of(const HostArray<T>&);
template <class T> DeviceArrayTraits<T> traits_of(const DeviceArray<T>&);
template <AnyView View> ViewTraits<View> traits_of(const View&);

template <class Array>
concept AnyArray = requires(const Array& array) { detail::traits_of(array); };
template <AnyArray Array> using Traits = decltype(detail::traits_of(std::declval<const Array&>()));
template <AnyArray Array> using ValueOf = std::remove_cv_t<typename Traits<Array>::Value>;
template <class Array>
concept PlainDeviceArray =
    std::is_same_v<Traits<Array>, DeviceArrayTraits<typename Traits<Array>::Value>>;

/// The kind of plain array that lies in an execution space's memory.
template <class Exec, class T>
using PlainArrayOn = std::conditional_t<HostExec<Exec>, HostArray<T>, DeviceArray<T>>;

template <AnyArray Array> auto default_exec_of() {
  using Exec = typename Traits<Array>::DefaultExec;
  static_assert(Executor<Exec> || PlainDeviceArray<Array>,
                "truefold: this Kokkos needs its own compiler for a call on host memory");
  static_assert(Executor<Exec> || !PlainDeviceArray<Array>,
                "truefold: a DeviceArray needs BACKEND=CUDA, or a Kokkos with a device backend");
  return Exec();
}

/// Negative for an array whose type does not tell.
template <class Array> inline constexpr int static_rank = -1;
template <KokkosView View> inline constexpr int static_rank<View> = static_cast<int>(View::rank);
template <OffsetView View>
inline constexpr int static_rank<View> = static_rank<decltype(std::declval<const View&>().view())>;
template <int Rank> inline constexpr int static_rank<CounterArray<Rank>> = Rank;

template <class View> Layout first_axes([[maybe_unused]] const View& view, int rank) {
  Layout layout;
  if constexpr (static_rank<View> > 0) {
    for (int axis = 0; axis < rank; ++axis) {
      layout.extents.push_back(static_cast<std::int64_t>(view.extent(axis)));
      layout.strides.push_back(static_cast<std::int64_t>(view.stride(axis)));
    }
  }
  return layout;
}

template <AnyArray Array> Layout layout_of(const Array& array) {
  if constexpr (DynRankView<Array>) {
    return first_axes(array.ConstDownCast(), static_cast<int>(array.rank()));
  } else if constexpr (AnyView<Array>) {
    return first_axes(array, static_rank<Array>);
  } else {
    return own_layout(array);
  }
}

template <AnyArray Array> Argument lower(const Array& array) {
  Argument argument{array.data(), Stored<ValueOf<Array>> ? int{sizeof(ValueOf<Array>)} : 0,
                    layout_of(array)};
  if constexpr (AnyView<Array>) {
    argument.view = &array;
    argument.label_of = [](const void* view) -> std::string {
      return static_cast<const Array*>(view)->label();
    };
  }
  return argument;
}

} // namespace truefold::detail
