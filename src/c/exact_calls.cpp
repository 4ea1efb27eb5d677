// Compiled once for each TRUEFOLD_ELEMENT, and for the host and the device.
#include "typed_calls.hpp"

namespace truefold::detail::c {

template <class T, bool OnDevice> void reduce_exactly(const Request& request) {
  const TypedCall<T, OnDevice> call(request);
  if (request.op == TRUEFOLD_EXACT_SUM) {
    call.run(ExactSum{});
  } else {
    call.run(ExactMean{});
  }
}

template void reduce_exactly<TRUEFOLD_ELEMENT, TRUEFOLD_ON_DEVICE>(const Request&);

} // namespace truefold::detail::c
