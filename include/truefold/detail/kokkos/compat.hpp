// Everything that differs between Kokkos 3.4 and 5.2.
#pragma once

#include <truefold/detail/numeric/element.hpp>

#include <Kokkos_Core.hpp>

#include <mutex>
#include <stdexcept>

namespace truefold::detail {

// Without hardware support, or before 3.6, Kokkos's 16-bit types are only names for float.
#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
template <> struct FloatFormat<Kokkos::Experimental::half_t> : Binary16 {};
#endif
#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
template <> struct FloatFormat<Kokkos::Experimental::bhalf_t> : BrainFloat16 {};
#endif

/// The same for all copies of an execution-space instance, and different for every other one.
template <class Exec> std::uint32_t instance_id(const Exec& exec) {
  static_assert(
      KOKKOS_VERSION >= 30700 || std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>,
      "truefold: the Kokkos backend on a device needs Kokkos 3.7, to tell its instances apart");
  return exec.impl_instance_id();
}

/// Whether a kernel of some thread, this one included, holds a host instance's lock. Before version
/// 4.4 there is no such lock.
template <class Exec> bool is_locked([[maybe_unused]] const Exec& exec) {
  if constexpr (requires { exec.impl_internal_space_instance()->m_instance_mutex; }) {
    return !std::unique_lock(exec.impl_internal_space_instance()->m_instance_mutex,
                             std::try_to_lock);
  } else {
    return false;
  }
}

#ifdef KOKKOS_ENABLE_OPENMP
#if KOKKOS_VERSION >= 40000
inline bool serves_this_thread(const Kokkos::OpenMP& /*exec*/) { return true; }
/// Inside a region, `concurrency()` gives that region's threads.
inline int pool_size(const Kokkos::OpenMP& exec) {
  return exec.impl_internal_space_instance()->thread_pool_size();
}
#else
inline bool serves_this_thread(const Kokkos::OpenMP& exec) {
  return !Kokkos::OpenMP::in_parallel(exec);
}
inline int pool_size(const Kokkos::OpenMP& /*exec*/) { return Kokkos::OpenMP::concurrency(); }
#endif
#endif

/// How to allocate a View for `exec`. Unless Kokkos is told the instance, it fences its default
/// one.
template <class View, class Exec>
auto uninitialized([[maybe_unused]] const Exec& exec, const std::string& label) {
  if constexpr (std::is_same_v<Exec, typename View::execution_space>) {
    return Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label);
  } else {
    return Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
  }
}

/// Kokkos reports a lack of memory in its own words, and by a type that depends on its version.
template <class View, class... Arguments>
View allocate_view(const char* call, const Arguments&... arguments) {
  try {
    return View(arguments...);
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string(call) + ": cannot allocate a View: " + error.what());
  }
}

#ifdef KOKKOS_ENABLE_CUDA

/// The memory space of a card. Before version 4.3, Kokkos knows only the one that it started on.
template <class Memory>
Memory memory_on([[maybe_unused]] int device, [[maybe_unused]] cudaStream_t stream) {
  if constexpr (requires { Memory::impl_create(device, stream); }) {
    return Memory::impl_create(device, stream);
  } else {
    return {};
  }
}
#endif

/// A negative `device` leaves the choice to Kokkos.
inline void initialize_quietly(int device) {
#if KOKKOS_VERSION >= 30700
  auto settings = Kokkos::InitializationSettings().set_disable_warnings(true);
  Kokkos::initialize(device < 0 ? settings : settings.set_device_id(device));
#else
  Kokkos::initialize(Kokkos::InitArguments(-1, -1, device, true));
#endif
}

inline bool is_known_to_have_ended() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

} // namespace truefold::detail
