// Chooses the backend for an execution space and a strategy. A backend lives for one call, and has:
//
//   run(op, results, make_job)   queues a reduction, whose job is `make_job(op, results)`
//   strip_length(traversal)      how many neighbours in the output to take together: see strips.hpp
//   result_slot(&value)          where a reduction must write, for its result to reach `value`
//   finish(&value)               waits, and brings that result there
//   wait(exec)                   waits for all that is queued
//   check_may_block(exec)        throws where nothing may wait
//   plan(op, results, make_job)  says what `run` would do
//   allocate(bytes)              memory for a plain array
//   store(put_each, count)       writes results that are on the host, and waits
//
// A device's backend also has:
//
//   clear(memory, bytes)         queues zeros for memory that it has allocated
//   fetch(to, from, bytes)       copies from such memory to the host, and waits
#pragma once

#include <truefold/detail/spaces.hpp>
#include <truefold/strategies.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/backends/kokkos/backend.hpp>
#endif
#if TRUEFOLD_BACKEND_CUDA
#include <truefold/backends/cuda/backend.hpp>
#endif

namespace truefold::detail {

template <class Exec> class HostBackend;
template <class Exec> class DeviceBackend;
template <class Exec, class Strategy> class CudaBackend;

#if !TRUEFOLD_BACKEND_CUDA
template <class Exec>
concept CudaExec = false;
#endif

/// A DeviceArray's pointer is the caller's word alone, and a View's type does not tell its card. A
/// pointer that the kernel cannot reach would end the CUDA context.
template <class Exec, class Array>
void check_location([[maybe_unused]] const char* call, [[maybe_unused]] const Exec& exec,
                    [[maybe_unused]] const char* role, [[maybe_unused]] const Array& array) {
#if TRUEFOLD_BACKEND_CUDA
  if constexpr (CudaExec<Exec>) {
    if (array.size() > 0 && array.data() != nullptr &&
        (PlainDeviceArray<Array> || cuda::has_several_cards())) {
      cuda::check_device_pointer(call, queue_of(exec), role, array.data());
    }
  }
#endif
}

template <class Strategy>
concept WholeArrayStrategy =
    std::is_same_v<Strategy, strategy::AtomicAdd> ||
    std::is_same_v<Strategy, strategy::BlockTrees> ||
    std::is_same_v<Strategy, strategy::OneBlock> || std::is_same_v<Strategy, strategy::OneWarp> ||
    std::is_same_v<Strategy, strategy::OneBlockShuffle>;
template <class Strategy>
concept ClassicStrategy =
    WholeArrayStrategy<Strategy> || std::is_same_v<Strategy, strategy::TransposedColumns> ||
    std::is_same_v<Strategy, strategy::UncoalescedColumns> ||
    std::is_same_v<Strategy, strategy::PlainDivision>;
template <class Strategy>
concept AnyStrategy = ClassicStrategy<Strategy> || std::is_same_v<Strategy, strategy::Automatic> ||
                      std::is_same_v<Strategy, strategy::Fallback>;

template <class Exec, class Strategy> auto choose_backend() {
  if constexpr (CudaExec<Exec> && !std::is_same_v<Strategy, strategy::Fallback>) {
    return std::type_identity<CudaBackend<Exec, Strategy>>{};
  } else {
    static_assert(!ClassicStrategy<Strategy>, "truefold: the classic strategies are CUDA kernels: "
                                              "they need BACKEND=CUDA and device memory");
    static_assert(!std::is_same_v<Exec, CudaStream>,
                  "truefold: a CudaStream runs only the CUDA kernels: it needs BACKEND=CUDA, and "
                  "not strategy::Fallback");
    return std::type_identity<
        std::conditional_t<HostExec<Exec>, HostBackend<Exec>, DeviceBackend<Exec>>>{};
  }
}

template <class Exec, class Strategy = strategy::Automatic>
using BackendFor = typename decltype(choose_backend<Exec, Strategy>())::type;

} // namespace truefold::detail
