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
template <KokkosView View> ViewTraits<View> traits_of(const View&);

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

template <AnyArray Array> Layout layout_of([[maybe_unused]] const Array& array) {
  if constexpr (!KokkosView<Array>) {
    return own_layout(array);
  } else {
    Layout layout;
    if constexpr (Array::rank > 0) {
      for (int axis = 0; axis < static_cast<int>(Array::rank); ++axis) {
        layout.extents.push_back(static_cast<std::int64_t>(array.extent(axis)));
        layout.strides.push_back(static_cast<std::int64_t>(array.stride(axis)));
      }
    }
    return layout;
  }
}

template <AnyArray Array> Argument lower(const Array& array) {
  Argument argument{array.data(), Stored<ValueOf<Array>> ? int{sizeof(ValueOf<Array>)} : 0,
                    layout_of(array)};
  if constexpr (KokkosView<Array>) {
    argument.view = &array;
    argument.label_of = [](const void* view) { return static_cast<const Array*>(view)->label(); };
  }
  return argument;
}

} // namespace truefold::detail
