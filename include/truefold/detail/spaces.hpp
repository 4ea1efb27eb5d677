// Where arrays live and where calls run. Views and plain arrays look alike from here on.
#pragma once

#include <truefold/array.hpp>
#include <truefold/config.hpp>
#include <truefold/detail/checks.hpp>
#include <truefold/detail/input.hpp>
#include <truefold/detail/kokkos_compat.hpp>
#include <truefold/detail/site.hpp>
#include <truefold/stream.hpp>

namespace truefold::detail {

/// Stands for a GPU's memory, or for the GPU, where Kokkos has no name for it.
struct NoKokkosDevice {};

template <class Exec>
concept HostExec = Kokkos::is_execution_space<Exec>::value &&
                   bool(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) &&
                   std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

template <class Exec>
concept Executor = Kokkos::is_execution_space<Exec>::value || std::is_same_v<Exec, CudaStream>;

template <class Exec> inline constexpr Site site_of = HostExec<Exec> ? Site::host : Site::device;

using KokkosDevice = std::conditional_t<HostExec<Kokkos::DefaultExecutionSpace>, NoKokkosDevice,
                                        Kokkos::DefaultExecutionSpace>;
using DefaultDevice = std::conditional_t<TRUEFOLD_BACKEND_CUDA != 0, CudaStream, KokkosDevice>;

template <class Exec, class Memory> constexpr bool kokkos_can_reach() {
  if constexpr (std::is_same_v<Exec, CudaStream>) {
    return kokkos_can_reach<KokkosDevice, Memory>();
  } else if constexpr (std::is_same_v<Exec, NoKokkosDevice>) {
    return false;
  } else {
    return Kokkos::SpaceAccessibility<Exec, Memory>::accessible;
  }
}

template <class View>
concept KokkosView = Kokkos::is_view<View>::value;

/// Its rank is a part of its type, as a View's is.
template <int Rank> struct CounterArray : ArrayBase<const Counter> {
  using ArrayBase::ArrayBase;
};

// An overload for each kind of array gives its traits. Classes derived from ours find them too.
template <class T> struct HostArrayTraits {
  using Value = T;
  using DefaultExec = Kokkos::DefaultHostExecutionSpace;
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
  static constexpr bool reachable_from = kokkos_can_reach<Exec, typename View::memory_space>();
};
struct CounterArrayTraits {
  using Value = Counter;
  using DefaultExec = Kokkos::DefaultExecutionSpace;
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
  static_assert(Executor<Exec>,
                "truefold: a DeviceArray needs BACKEND=CUDA, or a Kokkos with a device backend");
  return Exec();
}

template <AnyArray Array> Argument lower(const Array& array) {
  Argument argument{array.data(), Stored<ValueOf<Array>> ? int{sizeof(ValueOf<Array>)} : 0, {}};
  int rank = 0;
  if constexpr (KokkosView<Array>) {
    rank = static_cast<int>(Array::rank);
    argument.view = &array;
    argument.label_of = [](const void* view) { return static_cast<const Array*>(view)->label(); };
  } else {
    rank = array.rank();
  }
  if constexpr (!requires { requires KokkosView<Array> && Array::rank == 0; }) {
    for (int axis = 0; axis < rank; ++axis) {
      argument.layout.extents.push_back(static_cast<std::int64_t>(array.extent(axis)));
      argument.layout.strides.push_back(static_cast<std::int64_t>(array.stride(axis)));
    }
  }
  return argument;
}

} // namespace truefold::detail
