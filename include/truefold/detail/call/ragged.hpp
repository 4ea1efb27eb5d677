// What reduce_segments and reduce_by_key share on their way to a backend.
#pragma once

#include <truefold/detail/call/allocate.hpp>
#include <truefold/detail/job/ragged.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/backends/kokkos/device/ragged/reduce.hpp>
#include <truefold/backends/kokkos/host/ragged.hpp>
#endif
#if TRUEFOLD_BACKEND_CUDA && defined(__CUDACC__)
#include <truefold/backends/cuda/exact/ragged.cuh>
#include <truefold/backends/cuda/ragged/key_runs.cuh>
#include <truefold/backends/cuda/ragged/segments.cuh>
#endif

namespace truefold::detail {

template <class Exec, class Source>
Operands<Source> checked_values(const char* call, const Exec& exec, const Source& values) {
  const Operands<Source> operands = checked_input(call, exec, values);
  check_vector(call, "values", operands[0]);
  return operands;
}

/// The offsets or the keys.
template <class Exec, class Array>
Argument checked_bounds(const char* call, const Exec& exec, const char* role, const Array& array) {
  const Argument bounds = checked_input(call, exec, array)[0];
  check_vector(call, role, bounds);
  return bounds;
}

template <std::size_t Count>
std::array<Argument, Count + 1> joined(const std::array<Argument, Count>& some,
                                       const Argument& last) {
  std::array<Argument, Count + 1> all{};
  std::copy(some.begin(), some.end(), all.begin());
  all.back() = last;
  return all;
}

/// A vector without its last element, and without its first.
template <class Exec, class T> auto neighbours_in(const Argument& vector) {
  const std::int64_t pairs = std::max<std::int64_t>(vector.layout.size() - 1, 0);
  const std::int64_t stride = vector.layout.strides[0];
  const auto* const first = static_cast<const T*>(vector.data);
  return std::pair(PlainArrayOn<Exec, const T>(first, pairs, stride),
                   PlainArrayOn<Exec, const T>(first + (pairs > 0 ? stride : 0), pairs, stride));
}

/// A checked call, whose output has `capacity` entries.
template <class Exec, class Source, class Bounds> struct RaggedCall {
  const Source& values;
  Operands<Source> operands;
  std::int64_t capacity;
  Bounds bounds;

  template <class Backend, class Op, class Out>
  void run(Backend&& backend, const Op& op, const Out& out) const {
    using In = InputsOf<Exec, Source>;
    [[maybe_unused]] const Binding<Exec, Source, Op, ElementOfOutput<Out>> checks{};
    const Traversal forwards(operands[0].layout, AxisSet::all(1), true);
    backend.run(Job<In, Op, ElementOfOutput<Out>, CutAt<Bounds>>{
        In::of(formula_of<side_of<Exec>, Source, 0>(values), operands, forwards),
        op,
        results_of(out, Traversal(row_major_layout(capacity), AxisSet{0})),
        {bounds, capacity}});
  }
};

} // namespace truefold::detail
