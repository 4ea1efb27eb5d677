// Adds each element of a field to a state of its own, on a CPU.
#pragma once

#include <truefold/backends/kokkos/host/backend.hpp>
#include <truefold/detail/job/running.hpp>

namespace truefold::detail {
namespace kokkos {

/// Calls `add(operands, first, count)` for stretches of the job's outputs, each of which has one
/// element. A stretch starts at a block of states, and its operands are adjacent.
void for_each_stretch(const HostThreads& threads, const HostJob& job, const KernelTraits& traits,
                      FunctionRef<const Strided*, std::int64_t, int> add);

template <class T> struct StepBatch : SlotBatch<T, 1> {
  static constexpr bool in_long_chain = true;
};

template <bool Masks, class R, class F, class T, class... Others, class Arrays, std::size_t... I>
__attribute__((always_inline)) inline void
add_stretch(const HostReducer<R, F, T, Others...> reducer, const Arrays states,
            const Strided* operands, std::int64_t first, int count,
            std::index_sequence<I...> /*others*/) {
  const std::int64_t step = states.steps->all;
  const T* const primary = static_cast<const T*>(operands[0].data);
  for (int done = 0; done < count; done += running_slots) {
    const auto block = states.template adding<Masks>((first + done) / running_slots);
    const auto add = [&](int slots, const auto&... bands) __attribute__((always_inline)) {
      TRUEFOLD_DETAIL_INDEPENDENT
      TRUEFOLD_DETAIL_LANES
      for (int slot = 0; slot < slots; ++slot) {
        auto&& state = block.get(slot);
        reducer.accumulate(state,
                           StepBatch<T>{{batch_of_one(element_at(primary, done + slot), 0, step)}},
                           bands.column(slot)...);
        block.set(slot, state);
      }
    };
    const int slots = std::min(running_slots, count - done);
    add(slots, Cursor<Others>(operands[I + 1]).template band<1>(operands[I + 1], done, slots)...);
  }
}

template <bool Masks, class... Arguments>
TRUEFOLD_DETAIL_VECTORISED void add_in_vectors(const Arguments&... arguments) {
  add_stretch<Masks>(arguments...);
}

template <bool Masks, class R, class F, class T, class... Others, class Arrays>
void add_supplied(const HostThreads& threads, const HostJob& job,
                  const HostReducer<R, F, T, Others...>& reducer, const Arrays& states) {
  static_assert(running_slots <= band_slots);
  for_each_stretch(
      threads, job, reducer.traits, [&](const Strided* operands, std::int64_t first, int count) {
        constexpr std::index_sequence_for<Others...> others;
        has_vector_unit() ? add_in_vectors<Masks>(reducer, states, operands, first, count, others)
                          : add_stretch<Masks>(reducer, states, operands, first, count, others);
      });
  CountStep{states.steps, !Masks}(0);
}

} // namespace kokkos

template <Side Where, class Value, class F, class... Ts, class Own, class R>
void add_to_states(kokkos::HostBackend& backend,
                   const RunningJob<Inputs<Where, Value, F, Ts...>, Own, R>& job) {
  kokkos::with_supplies(
      job.reducer, job.inputs, [&](std::span<const kokkos::Supply> supplies, const auto& reducer) {
        kokkos::add_supplied<F::masks>(backend.threads(), {job.inputs.shape(), supplies, {}},
                                       reducer, job.arrays);
      });
}

} // namespace truefold::detail
