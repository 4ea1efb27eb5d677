// The second pass of an exact operator on a Kokkos device. Each thread keeps all the digits of its
// share of an output. Integers add up in any order, so the shares meet in atomic additions.
#pragma once

#include <truefold/backends/kokkos/device/runtime/launch.hpp>
#include <truefold/backends/kokkos/device/runtime/scratch.hpp>
#include <truefold/detail/exact/methods.hpp>
#include <truefold/detail/job/reduction.hpp>
#include <truefold/detail/job/strided_walk.hpp>

namespace truefold::detail::kokkos {

template <class R, class T, class Out> struct DigitsKernel {
  using State = typename R::State;
  static constexpr int cells = sizeof(State) / sizeof(std::int64_t);

  /// Where an output's shares meet. The last to arrive leaves it as zeros.
  struct Record {
    std::int64_t sum[cells];
    std::int64_t arrivals;
  };

  R reducer;
  Input<T> input;
  Destination<State, Out> destination;
  Signal doubts;
  Record* records;
  std::int64_t outputs;
  std::int64_t shares;
  std::int64_t threads;
  /// Whether neighbouring threads take neighbouring outputs.
  bool goes_across;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    if (!doubts.is_raised()) {
      return;
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (std::int64_t item = thread; item < outputs * shares; item += threads) {
      const std::int64_t output = goes_across ? item % outputs : item / shares;
      if (is_wanted(output)) {
        take(output, goes_across ? item / outputs : item % shares);
      }
    }
  }

private:
  TRUEFOLD_FUNCTION bool is_wanted(std::int64_t output) const {
    if (destination.partials != nullptr) {
      return true;
    }
    const auto result =
        from_bits<Pack<typename R::Format::Number, R::parts>>(*destination.results.target(output));
    return is_doubtful(result.values[0]) || is_doubtful(result.values[R::parts - 1]);
  }

  TRUEFOLD_FUNCTION void take(std::int64_t output, std::int64_t share) const {
    State state[] = {
        fold_strided<4>(reducer, input, output, share, shares, destination.results.length)};
    if (shares == 1 || meet(records[output], state[0])) {
      destination.store(reducer, output, 1, 1, 0, state);
    }
  }

  /// Returns whether this share is the last. Then `state` is that of them all.
  TRUEFOLD_FUNCTION bool meet(Record& record, State& state) const {
    std::int64_t* shared = record.sum;
    for (auto& part : state.parts) {
      part.carry();
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (int i = 0; i < part.load; ++i, ++shared) {
        if (part.cells[i] != 0) {
          Kokkos::atomic_add(shared, part.cells[i]);
        }
      }
    }
    Kokkos::memory_fence();
    if (Kokkos::atomic_fetch_add(&record.arrivals, std::int64_t{1}) + 1 < shares) {
      return false;
    }
    Kokkos::memory_fence();
    Kokkos::atomic_exchange(&record.arrivals, std::int64_t{0});
    shared = record.sum;
    for (auto& part : state.parts) {
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (int i = 0; i < part.load; ++i, ++shared) {
        part.cells[i] = Kokkos::atomic_exchange(shared, std::int64_t{0});
      }
      part.carry();
    }
    return true;
  }
};

/// Redoes the outputs that are in doubt, or works out all the job's `states`.
template <class Exec, class R, class T, class Out>
void sum_exactly(const Device<Exec>& device, const Reduction<R, T, Out>& job, Signal doubts) {
  using Pass = DigitsKernel<R, T, Out>;
  // With fewer elements, a share's meeting costs more than they do.
  constexpr std::int64_t min_share = 128;
  constexpr std::int64_t room = DeviceScratch<Exec>::zeros_bytes / sizeof(typename Pass::Record);
  const std::int64_t outputs = job.shape.outputs();
  const std::int64_t most_threads = std::max(device.exec.concurrency(), gpu::block_threads);
  // Few outputs are in doubt, so each gets more shares than its part of the device.
  const std::int64_t wanted = std::min({job.shape.length() / min_share, most_threads / 4,
                                        16 * most_threads / std::max<std::int64_t>(outputs, 1)});
  const std::int64_t shares = outputs <= room ? std::max<std::int64_t>(wanted, 1) : 1;
  const std::int64_t threads = std::min(outputs * shares, most_threads);
  launch_threads(device.call, device.exec, threads,
                 Pass{job.reducer,
                      job.input,
                      {job.states, 1, job.output},
                      doubts,
                      static_cast<typename Pass::Record*>(device.scratch.zeros()),
                      outputs,
                      shares,
                      threads,
                      job.shape.across_outputs()});
}

} // namespace truefold::detail::kokkos
