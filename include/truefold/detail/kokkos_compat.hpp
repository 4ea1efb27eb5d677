// Everything that differs between Kokkos 3.4 and 5.2.
#pragma once

#include <truefold/detail/element.hpp>

#include <Kokkos_Core.hpp>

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
  static_assert(KOKKOS_VERSION >= 30700 || !Kokkos::is_execution_space<Exec>::value,
                "truefold: the fallback on a device needs Kokkos 3.7, to tell its instances apart");
  return exec.impl_instance_id();
}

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

#ifdef KOKKOS_ENABLE_CUDA
inline int device_of(const Kokkos::Cuda& exec) { return exec.cuda_device(); }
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

/// One of our reducers, in the form that Kokkos::parallel_reduce takes.
template <class R> class KokkosReducer {
public:
  using reducer = KokkosReducer;
  using value_type = typename R::State;
  using result_view_type = Kokkos::View<value_type, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  TRUEFOLD_FUNCTION KokkosReducer(const R& ours, value_type& result)
      : ours_(&ours), result_(&result) {}

  TRUEFOLD_FUNCTION void init(value_type& state) const { state = ours_->identity(); }
  TRUEFOLD_FUNCTION void join(value_type& into, const value_type& other) const {
    into = ours_->combine(into, other);
  }
#if KOKKOS_VERSION < 30700
  TRUEFOLD_FUNCTION void join(volatile value_type& into, const volatile value_type& other) const {
    join(const_cast<value_type&>(into), const_cast<const value_type&>(other));
  }
#endif
  TRUEFOLD_FUNCTION value_type& reference() const { return *result_; }
  TRUEFOLD_FUNCTION bool references_scalar() const { return true; }
  result_view_type view() const { return result_view_type(result_); }

private:
  const R* ours_;
  value_type* result_;
};

} // namespace truefold::detail
