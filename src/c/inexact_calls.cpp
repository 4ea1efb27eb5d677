// Compiled once for each TRUEFOLD_ELEMENT, and for the host and the device.
#include "chosen.hpp"
#include "typed_calls.hpp"

namespace truefold::detail::c {

template <class T, bool OnDevice> void reduce_inexactly(const Request& request) {
  const TypedCall<T, OnDevice> call(request);
  // The precompiled kernels are faster, and cost nothing to build.
  if constexpr (sizeof(T) > 1) {
    if (!request.mask && request.comm == nullptr) {
      switch (request.op) {
      case TRUEFOLD_SUM:
        return call.run_plainly(Sum{});
      case TRUEFOLD_MEAN:
        return call.run_plainly(Mean{});
      case TRUEFOLD_VARIANCE:
        return call.run_plainly(Variance{request.ddof});
      case TRUEFOLD_STDDEV:
        return call.run_plainly(StdDev{request.ddof});
      case TRUEFOLD_MIN:
        return call.run_plainly(Min{});
      case TRUEFOLD_MAX:
        return call.run_plainly(Max{});
      case TRUEFOLD_ARGMIN:
        return call.run_plainly(ArgMin{});
      case TRUEFOLD_ARGMAX:
        return call.run_plainly(ArgMax{});
      default:
        break;
      }
    }
  }
  call.run(Chosen{request.op, request.ddof});
}

template void reduce_inexactly<TRUEFOLD_ELEMENT, TRUEFOLD_ON_DEVICE>(const Request&);

} // namespace truefold::detail::c
