// Shows calls and CUDA kernels to Kokkos Tools, and calls to Nsight. With no tool attached, neither
// class allocates.
#pragma once

#include <truefold/detail/shape/argument.hpp>

namespace truefold::detail {

/// A call, labelled `truefold::reduce_axis(wind)` for a View called "wind".
class Region {
public:
  /// Kokkos fences when it tells a tool, which would break the capture of a graph.
  Region(const char* call, const Argument& input, bool may_fence = true);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

private:
  bool tells_kokkos_;
};

/// A CUDA kernel, labelled `truefold::reduce_axis::rows`.
class KernelEvent {
public:
  KernelEvent(const char* call, const char* kernel, bool may_fence);
  KernelEvent(const KernelEvent&) = delete;
  KernelEvent& operator=(const KernelEvent&) = delete;
  ~KernelEvent();

  bool is_watched() const { return tells_kokkos_; }

private:
  bool tells_kokkos_;
  std::uint64_t id_ = 0;
};

} // namespace truefold::detail
