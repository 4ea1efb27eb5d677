// A reduction as a device's kernels take it, and what a plan needs to know of one.
#pragma once

#include <truefold/detail/job/formula.hpp>
#include <truefold/detail/job/output.hpp>
#include <truefold/detail/reducer/reducer.hpp>

#include <span>

namespace truefold::detail {

template <class R, class T, class Out> struct Reduction {
  using State = typename R::State;
  /// Of the array that leads the walk, which in an expression need not be `input`.
  Shape shape;
  R reducer;
  Input<T> input;
  Output<Out> output;
  /// Unless it is null, this gets each output's state, and `output` gets nothing.
  State* states;
  /// `input`, and then the secondaries.
  std::array<RawInput, array_count_of<R>> arrays;
};

/// What a plan needs to know of a reduction besides its shape.
struct KernelTraits {
  int element_bytes;
  int state_bytes;
  /// The address of the first element.
  std::uintptr_t address;
  /// Of one element of each of the other arrays that are read.
  int secondary_bytes = 0;
  /// Whether the elements are in memory, and aligned so that wide loads can take several.
  bool packs = true;
  bool stored = true;
  bool ordered = false;
  int result_bytes = 0;
  bool lean = false;
  bool emits_states = false;
  bool has_counters = false;
  std::span<const RawInput> arrays = {};

  /// Whether there is more to read than one array in memory.
  constexpr bool is_expression() const { return secondary_bytes > 0 || !stored; }
};

/// Some kernels' inner reducers only accumulate.
template <class R> inline constexpr int result_bytes_of = 0;
template <class R>
  requires requires { typename R::Result; }
inline constexpr int result_bytes_of<R> = sizeof(typename R::Result);

template <class R>
concept HasCounters = requires { requires R::has_counters; };

template <class R, class T> constexpr KernelTraits kernel_traits() {
  // In host code, nvcc 12.0 drops all the designators that follow a gap between two.
  return {.element_bytes = sizeof(T),
          .state_bytes = sizeof(typename R::State),
          .address = 0,
          .secondary_bytes = secondary_bytes_of<R>,
          .packs = Stored<T> && fills_alignment<T> && sizeof(T) <= 16,
          .stored = Stored<T>,
          .ordered = Ordered<R>,
          .result_bytes = result_bytes_of<R>,
          .lean = Lean<R>,
          .emits_states = false,
          .has_counters = !Stored<T> || HasCounters<R>};
}

template <class R, class T, class Out>
KernelTraits kernel_traits_of(const Reduction<R, T, Out>& job) {
  KernelTraits traits = kernel_traits<R, T>();
  traits.emits_states = job.states != nullptr;
  traits.arrays = job.arrays;
  if constexpr (Stored<T>) {
    traits.address = reinterpret_cast<std::uintptr_t>(job.input.data);
  }
  return traits;
}

} // namespace truefold::detail
