// Reads Fortran's array descriptors. An array's axes are Fortran's dimensions in reverse, so that
// row-major order is Fortran's array element order.
#pragma once

#include "../c/run.hpp"

#if TRUEFOLD_C_HAS_MPI
#include <truefold/detail/mpi/communicator.hpp>
#endif

#include <ISO_Fortran_binding.h>

namespace truefold::detail::c {

/// A call's array and what goes with it. All but the first may be null.
struct Descriptors {
  const CFI_cdesc_t* array;
  const CFI_cdesc_t* mask;
  const CFI_cdesc_t* weights;
  const CFI_cdesc_t* factors;
  const CFI_cdesc_t* fill_value;
  bool skips_nan;
  bool on_device;
};

/// A function's mask does not stretch, as an intrinsic's does not.
void read_input(Invocation& invocation, const Descriptors& given, bool is_function);
/// In Fortran's order.
AxisValues shape_of(const char* call, const char* role, const CFI_cdesc_t& array);
Array array_of(const char* call, const char* role, const CFI_cdesc_t& array, bool is_read,
               bool on_device);
/// `other` may lack the array's last dimensions, and have extents of 1 if it `stretches`.
void check_fits(const Invocation& invocation, const char* subject,
                const std::optional<Array>& other, bool stretches);
/// Of a number or a list, in Fortran's order.
AxisValues integers_in(const char* call, const char* role, const CFI_cdesc_t& list);
AxisValues reversed(const AxisValues& values);
/// A number outside the enumeration's range becomes one inside it that is no operator.
inline truefold_operator operator_of(int number) {
  return static_cast<truefold_operator>(number >= 0 && number < 32 ? number : 0);
}

/// The MPI_Comm of a Fortran handle, if there is one.
class Handle {
public:
  Handle([[maybe_unused]] const char* call, const int* handle) {
    if (handle == nullptr) {
      return;
    }
#if TRUEFOLD_C_HAS_MPI
    ranks::check_mpi_is_running(call);
    comm_ = MPI_Comm_f2c(*handle);
    address_ = static_cast<const void*>(&comm_);
#else
    reject(call, "there is a comm, but truefold was built without MPI");
#endif
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() = default;

  const void* address() const { return address_; }

private:
#if TRUEFOLD_C_HAS_MPI
  MPI_Comm comm_ = MPI_COMM_NULL;
#endif
  const void* address_ = nullptr;
};

} // namespace truefold::detail::c
