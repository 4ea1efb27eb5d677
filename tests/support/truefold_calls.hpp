#pragma once

#include "typed.hpp"

#include <truefold/truefold.hpp>

namespace support {

struct OnHost {
  template <class T> using Array = truefold::HostArray<T>;
  static auto exec() { return Kokkos::DefaultHostExecutionSpace(); }
};

/// Only with a Kokkos for a GPU.
struct OnKokkosGpu {
  template <class T> using Array = truefold::DeviceArray<T>;
  /// One instance on gpu_queue(), which lives as long as Kokkos.
  static const Kokkos::DefaultExecutionSpace& exec();
};

#if TRUEFOLD_BACKEND_CUDA
struct OnGpu {
  template <class T> using Array = truefold::DeviceArray<T>;
  static auto exec() { return truefold::CudaStream(gpu_stream()); }
};
#else
using OnGpu = OnKokkosGpu;
#endif

#if TRUEFOLD_DETAIL_KOKKOS_ON_GPU || (TRUEFOLD_BACKEND_CUDA && defined(KOKKOS_ENABLE_CUDA))
#define SUPPORT_HAS_KOKKOS_GPU
#endif

inline std::string unless_whole(const Problem& problem) {
  return problem.output.extents.empty() ? "" : "reduces only whole arrays";
}

template <class Where, class Strategy = truefold::strategy::Automatic> struct TruefoldCalls {
  static constexpr bool has(Op /*op*/) { return true; }

  template <Type type, Op op> static Call make(const Problem& problem) {
    using Out = Result<type, op>;
    return [problem, exec = Where::exec()](const void* input, void* output) {
      const typename Where::template Array<const Element<type>> array(
          static_cast<const Element<type>*>(input), problem.input.extents, problem.input.strides);
      const typename Where::template Array<Out> out(static_cast<Out*>(output),
                                                    problem.output.extents, problem.output.strides);
      if (problem.to_host) {
        *out.data() = truefold::reduce_1d(exec, array, Operator<op>{}, Strategy{});
      } else if (out.rank() == 0) {
        truefold::reduce_1d(exec, array, out, Operator<op>{}, Strategy{});
      } else if constexpr (!truefold::detail::WholeArrayStrategy<Strategy>) {
        truefold::reduce_axis(exec, array, out, problem.axes, Operator<op>{}, Strategy{});
      }
    };
  }
};

} // namespace support
