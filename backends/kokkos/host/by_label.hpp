// Reductions by label on a CPU. Each thread keeps a state for every group, or for its share of
// them.
#pragma once

#include <truefold/backends/kokkos/host/backend.hpp>
#include <truefold/backends/kokkos/host/loops/labels.hpp>
#include <truefold/detail/numeric/bins.hpp>

namespace truefold::detail::kokkos {

struct LabelJob : HostJob {
  /// Of a std::int32_t.
  const Supply& labels;
  Groups groups;
};

/// It estimates the results first, if there is a `task`.
void run_by_label(const HostThreads& threads, const LabelJob& job, const LabelLoops& loops,
                  const std::optional<Estimable>& task);

template <class R, class F, class... Ts>
void reduce_labelled(const HostThreads& threads, const LabelJob& job,
                     const HostReducer<R, F, Ts...>& reducer) {
  std::optional<Estimable> task;
  if constexpr (requires { estimable(reducer.core, F::masks); }) {
    task = estimable(reducer.core, F::masks);
  }
  run_by_label(threads, job, label_loops_of<Lean<R> ? LoopSet::strided : LoopSet::rows>(reducer),
               task);
}

/// A label that is masked out becomes -1.
template <class F> struct NarrowLabels {
  static constexpr std::uint64_t slots = F::slots;
  static constexpr bool calls_user = F::calls_user;
  F labels;

  template <class Operands> bool present(const Operands& /*operands*/, int /*i*/) const {
    return true;
  }
  template <class Operands>
  __attribute__((always_inline)) std::int32_t value(const Operands& operands, int i) const {
    return labels.present(operands, i) ? narrow_label(plain(labels.value(operands, i))) : -1;
  }
};

template <class... Ts, class F>
Supply labels_from(const NarrowLabels<F>& formula, std::span<const RawInput> arrays) {
  if constexpr (is_operand<F>) {
    constexpr std::size_t slot = std::countr_zero(F::slots);
    if constexpr (slot < 63 &&
                  sizeof(std::tuple_element_t<slot, std::tuple<Ts...>>) == sizeof(std::int32_t)) {
      return Supply::of(arrays[slot]);
    }
  }
  return evaluated<std::int32_t, void, Ts...>(formula, arrays, F::slots);
}

template <Side Where, class Value, class F, class... Ts, class R, std::size_t... I>
void reduce_by_label(const HostThreads& threads, const Inputs<Where, Value, F, Ts...>& inputs,
                     const R& reducer, const RawResults& results, void* states,
                     std::index_sequence<I...> /*all but the groups*/) {
  using Types = std::tuple<Ts...>;
  const Inputs<Where, Value, std::decay_t<decltype(values_of(inputs.formula))>,
               std::tuple_element_t<I, Types>...>
      values{values_of(inputs.formula), {inputs.arrays[I]...}};
  const NarrowLabels<std::decay_t<decltype(labels_of(inputs.formula))>> narrow{
      labels_of(inputs.formula)};
  const Supply labels = labels_from<std::tuple_element_t<I, Types>...>(narrow, values.arrays);
  with_supplies(reducer, values, [&](std::span<const Supply> supplies, const auto& own) {
    reduce_labelled(
        threads,
        {{inputs.shape(), supplies, results, states}, labels, Groups(inputs.arrays.back())}, own);
  });
}

} // namespace truefold::detail::kokkos
