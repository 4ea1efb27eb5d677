// Adds each element of a field to a state of its own, on any GPU.
#pragma once

#include <truefold/backends/gpu/load/instructions.hpp>
#include <truefold/backends/gpu/plan/limits.hpp>
#include <truefold/detail/job/running.hpp>

namespace truefold::detail {
namespace gpu {

template <class Job, class Indices, class... Ts> struct AddToStates;

/// A warp takes a few blocks of states. It loads all before it stores any.
template <class In, class Own, class R, std::size_t... I, class... Ts>
struct AddToStates<RunningJob<In, Own, R>, std::index_sequence<I...>, Ts...> {
  using Job = RunningJob<In, Own, R>;
  using Reducer = typename Job::Reducer;
  static constexpr int count =
      fitting(64, int{(sizeof(typename Reducer::State) + ... + sizeof(Ts))}, 2);

  Reducer reducer;
  decltype(In::formula) formula;
  Tuple<Input<Ts>...> inputs;
  RunningArrays<R> arrays;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t block = thread / running_slots * count;
    const auto slot = static_cast<int>(thread % running_slots);
    const std::int64_t step = UsesPositions<Reducer> ? arrays.steps->all : 0;
    if (!UsesPositions<Reducer> && thread == 0) {
      CountStep{arrays.steps, !Job::masks}(0);
    }
    if ((block + count - 1) * running_slots + slot < arrays.size) {
      return add(block, slot, step, std::make_index_sequence<count>{});
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (std::int64_t own = block; count > 1 && own * running_slots + slot < arrays.size; ++own) {
      add(own, slot, step, std::index_sequence<0>{});
    }
  }

private:
  using Loaded = Tuple<Gathered<Ts, 1>...>;

  TRUEFOLD_FUNCTION Loaded load(std::int64_t number) const {
    return {{{{at<I>(inputs).data[at<I>(inputs).kept(number)]}}}...};
  }

  template <std::size_t... K>
  TRUEFOLD_FUNCTION void add(std::int64_t block, int slot, std::int64_t step,
                             std::index_sequence<K...> /*blocks*/) const {
    const auto place = [&](std::int64_t k) {
      return arrays.template adding<Job::masks>(block + k);
    };
    const Loaded loaded[] = {load((block + std::int64_t{K}) * running_slots + slot)...};
    [&](auto&&... states) {
      (accumulate(states, loaded[K], step), ...);
      (place(K).set(slot, states), ...);
    }(place(K).get(slot)...);
  }

  TRUEFOLD_FUNCTION void accumulate(typename Reducer::State& state, const Loaded& loaded,
                                    std::int64_t step) const {
    apply_at(formula, OneOfMany<char>{batch_of_one(char{}, 0, step)}, tuple_of(&at<I>(loaded)...),
             [&](const auto& batch) { reducer.accumulate(state, batch); });
  }
};

} // namespace gpu

/// A backend with `threads` has loops of its own.
template <class Backend, Side Where, class Value, class F, class... Ts, class Own, class R>
  requires(!requires(Backend own) { own.threads(); })
void add_to_states(Backend& backend,
                   const RunningJob<Inputs<Where, Value, F, Ts...>, Own, R>& job) {
  [&]<std::size_t... I>(std::index_sequence<I...> /*slots*/) {
    using Kernel = gpu::AddToStates<std::decay_t<decltype(job)>, std::index_sequence<I...>, Ts...>;
    const std::int64_t warps = divide_up(job.arrays.size, Kernel::count * running_slots);
    backend.each(std::max<std::int64_t>(warps * running_slots, 1),
                 Kernel{job.reducer, job.inputs.formula,
                        tuple_of(job.inputs.arrays[I].template typed<Ts>()...), job.arrays});
  }(std::index_sequence_for<Ts...>{});
  // All threads have read the step by then.
  if (UsesPositions<Own>) {
    backend.each(1, CountStep{job.arrays.steps, !F::masks});
  }
}

} // namespace truefold::detail
