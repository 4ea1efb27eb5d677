// The Kokkos backend on a CPU. call/backends.hpp says what a backend has.
#pragma once

#include <truefold/backends/kokkos/host/loops/estimate.hpp>
#include <truefold/backends/kokkos/host/loops/evaluate.hpp>
#include <truefold/backends/kokkos/host/loops/loops_of.hpp>
#include <truefold/backends/kokkos/host/steps/worker.hpp>
#include <truefold/backends/kokkos/host/threads/threads.hpp>
#include <truefold/detail/job/labels.hpp>
#include <truefold/detail/job/precompiled.hpp>
#include <truefold/detail/job/profiling.hpp>

namespace truefold::detail::kokkos {

/// When an Optimistic reducer's result cannot be trusted.
enum class Fails : std::uint8_t { never, on_overflow, on_underflow_too };

/// Returns whether the results stand.
bool run(const HostThreads& threads, const HostJob& job, const Loops& loops,
         Fails fails = Fails::never);

/// Estimates the results where that is faster, and takes the `exact` loops for the rest.
void run_exactly(const HostThreads& threads, const HostJob& job, const Loops& exact,
                 const Estimable& task);

template <LoopSet Set, class R, class F, class... Ts>
void reduce(const HostThreads& threads, const HostJob& job,
            const HostReducer<R, F, Ts...>& reducer) {
  if constexpr (is_plain<F> ? HasOptimisticForm<R> : HasOptimisticTwin<R>) {
    const HostReducer<OptimisticForm<R>, F, Ts...> optimist{Optimistic<R>::from(reducer.core),
                                                            reducer.formula};
    // Whoever asks for the states expects those of R.
    constexpr bool has_other_states =
        !std::is_same_v<typename OptimisticForm<R>::State, typename R::State>;
    if ((has_other_states && job.states != nullptr) ||
        !run(threads, job, loops_of<Set>(optimist),
             Optimistic<R>::fails_on_underflow ? Fails::on_underflow_too : Fails::on_overflow)) {
      run(threads, job, loops_of<LoopSet::strided>(reducer));
    }
  } else if constexpr (requires { estimable(reducer.core, F::masks); }) {
    run_exactly(threads, job, loops_of<Set>(reducer), estimable(reducer.core, F::masks));
  } else {
    run(threads, job, loops_of<Set>(reducer));
  }
}

#define TRUEFOLD_DETAIL_HOST_INSTANCE(Op, T)                                                       \
  template void reduce<LoopSet::all>(const HostThreads&, const HostJob&,                           \
                                     const HostReducer<PlainReducer<Op, T>, Operand<0>, T>&);
#define TRUEFOLD_DETAIL_EXTERN_HOST(Op, T) extern TRUEFOLD_DETAIL_HOST_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_HOST)

template <class Result, class Out>
void scatter(const void* typed, std::int64_t first, int count, int columns, void* values) {
  const Results<Out>& results = *static_cast<const Results<Out>*>(typed);
  const auto* __restrict own = static_cast<const Result*>(values);
  for (int column = 0, each = count / columns; column < columns; ++column, own += each) {
    if constexpr (std::is_pointer_v<Target<Out>>) {
      if (results.kept.is_linear()) {
        Out* const target = results.data + (first + column) * results.kept.stride();
        const std::int64_t stride = columns * results.kept.stride();
        for (int i = 0; i < each; ++i) {
          put(target + i * stride, own[i]);
        }
        continue;
      }
    }
    for (int i = 0; i < each; ++i) {
      put(results.target(first + column + std::int64_t{i} * columns), own[i]);
    }
  }
  std::destroy_n(static_cast<Result*>(values), count);
}

template <class Result, class Out> RawResults raw_results(const Results<Out>& results) {
  void* adjacent = nullptr;
  if constexpr (std::is_same_v<Out, Result> && std::is_trivially_copyable_v<Result>) {
    adjacent = results.kept.is_linear() && results.kept.stride() == 1 ? results.data : nullptr;
  }
  return {&results, scatter<Result, Out>, adjacent};
}

/// A formula that gives the same elements, but for which a reducer has no SimdStates.
template <class F> struct NotPlain : F {};

/// `CallsUser` says that the user's function supplies the operands.
template <bool Whole, bool CallsUser, class R, class F, class... Ts>
void reduce_supplied(const HostThreads& threads, const HostJob& job,
                     const HostReducer<R, F, Ts...>& reducer) {
  constexpr LoopSet set = Lean<R> ? LoopSet::strided : (Whole ? LoopSet::rows : LoopSet::all);
  if constexpr (CallsUser && HasOptimisticForm<R>) {
    // That may overflow for reasons of its own, and must not be called twice.
    run(threads, job,
        loops_of<set>(HostReducer<R, NotPlain<F>, Ts...>{reducer.core, {reducer.formula}}));
  } else {
    reduce<is_plain<F> && (is_precompiled<R, Ts> && ...) ? LoopSet::all : set>(threads, job,
                                                                               reducer);
  }
}

class HostBackend {
public:
  HostBackend(const HostThreads& threads, const Argument& input)
      : threads_(threads), region_(threads.call, input, threads.tells_tools) {}

  const HostThreads& threads() const { return threads_; }

  template <class AnyJob> void run(const AnyJob& job) { run_on(threads_, job); }

  template <class DenseJob> void run_to_states(const DenseJob& job, StateOf<DenseJob>* states) {
    run_on(threads_, job, states);
  }

  template <class DenseJob>
  static std::string plan(const HostThreads& threads, const DenseJob& job) {
    std::string text;
    run_on(threads, job, nullptr, &text);
    return text;
  }

  template <class Work> void each(std::int64_t count, const Work& work) const {
    constexpr std::int64_t task = 4096;
    threads_.run(divide_up(count, task), [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t i = first * task, end = std::min(last * task, count); i < end; ++i) {
        work(i);
      }
    });
  }

  template <class T> T* slot_for(T* value) { return value; }
  template <class T> void finish(T* /*value*/) {}

  static int output_tile_length(const Traversal& /*traversal*/) { return 1; }
  static void wait(const char* /*call*/, const auto& /*exec*/) {}
  static void check_may_block(const char* /*call*/, const auto& /*exec*/) {}

  static std::shared_ptr<void> allocate(const char* call, const auto& /*exec*/, std::size_t bytes) {
    return allocate_on_host(call, bytes);
  }

  static void download(const char* /*call*/, const auto& /*exec*/, void* to, const void* from,
                       std::size_t bytes) {
    std::memcpy(to, from, bytes);
  }
  static void upload(const char* call, const auto& exec, void* to, const void* from,
                     std::size_t bytes) {
    download(call, exec, to, from, bytes);
  }

  template <class Out, class Result>
  static void store(const char* /*call*/, const auto& /*exec*/,
                    const PutEach<Out, Result>& put_each, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      put_each(i);
    }
  }

private:
  template <Side Where, class Value, class F, class... Ts, class Op, class Out, bool Whole>
  static void run_on(const HostThreads& threads,
                     const Job<Inputs<Where, Value, F, Ts...>, Op, Out, Dense<Whole>>& job,
                     void* states = nullptr, std::string* plan = nullptr) {
    const auto results = raw_results<typename decltype(reducer_of(job))::Result>(job.results);
    if constexpr (is_by_label<F>) {
      reduce_by_label(threads, job.inputs, reducer_of(job), results, states,
                      std::make_index_sequence<sizeof...(Ts) - 1>{});
    } else {
      with_supplies(reducer_of(job), job.inputs,
                    [&](std::span<const Supply> supplies, const auto& reducer) {
                      reduce_supplied<Whole, F::calls_user>(
                          threads, {job.inputs.shape(), supplies, results, states, plan}, reducer);
                    });
    }
  }

  template <class RaggedJob> static void run_on(const HostThreads& threads, const RaggedJob& job) {
    reduce_ragged(threads, job);
  }

  HostThreads threads_;
  Region region_;
};

} // namespace truefold::detail::kokkos
