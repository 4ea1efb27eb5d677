// Gives a running reduction the backend of an execution space, for C++ and for C.
#pragma once

#include <truefold/detail/call/backends.hpp>
#include <truefold/detail/store/running_states.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/backends/kokkos/host/running.hpp>
#endif
#include <truefold/backends/gpu/kernels/running.hpp>

namespace truefold::detail {

#if TRUEFOLD_DETAIL_SEES_KOKKOS
template <class Backend>
struct ErasedBackend : std::conditional<std::is_base_of_v<kokkos::HostBackend, Backend>,
                                        kokkos::HostBackend, Backend> {};
#else
template <class Backend> struct ErasedBackend : std::type_identity<Backend> {};
#endif

template <class Exec, class Strategy = strategy::Automatic>
class PlaceOn final : public RunningPlace {
  using Own = BackendFor<Exec, Strategy>;

public:
  /// What a RunningKind gets.
  using Backend = typename ErasedBackend<Own>::type;

  PlaceOn(const char* own_call, const Exec& exec) : RunningPlace(own_call), exec_(exec) {}

  void with_backend(const Argument& field, FunctionRef<void*> use) const override {
    Own backend(call, exec_, field);
    use(static_cast<Backend*>(&backend));
  }
  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    Own::check_may_block(call, exec_);
    if constexpr (HostExec<Exec>) {
      return Own::allocate(call, exec_, bytes);
    } else {
      return Own::allocate_zeros(call, exec_, bytes);
    }
  }
  void download(void* to, const void* from, std::size_t bytes) const override {
    Own::download(call, exec_, to, from, bytes);
  }
  void upload(void* to, const void* from, std::size_t bytes) const override {
    Own::upload(call, exec_, to, from, bytes);
  }
  bool is_captured() const override {
    if constexpr (requires { Own::is_captured(call, exec_); }) {
      return Own::is_captured(call, exec_);
    } else {
      return false;
    }
  }

private:
  const Exec& exec_;
};

} // namespace truefold::detail
