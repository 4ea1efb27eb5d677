// Redoes the outputs that an estimate has left in doubt, while their elements are in the cache.
#pragma once

#include <truefold/backends/kokkos/host/steps/row_reader.hpp>

#include <atomic>

namespace truefold::detail::kokkos {

class SecondPass {
public:
  /// Reviews the worker's results from now on, if its loops only estimate. It sets `has_failed` if
  /// the estimates do not hold on this thread, or if too many are in doubt.
  SecondPass(Worker& worker, std::atomic<bool>& has_failed);
  SecondPass(const SecondPass&) = delete;
  SecondPass& operator=(const SecondPass&) = delete;
  ~SecondPass() = default;

  void operator()(void* results, std::int64_t first, int count, int columns) const;

private:
  struct Exact {
    Worker worker;
    RowReader reader{worker};
    void* state = worker.allocate_states(1).data;

    Exact(const HostJob& job, const Loops& loops) : worker(job, loops) {}
  };

  template <class Number>
  void review(Number* results, std::int64_t first, int count, int columns) const;

  const Worker& worker_;
  std::atomic<bool>& has_failed_;
  mutable std::unique_ptr<Exact> exact_;
  /// The outputs that have been reviewed, less a few for each that has been redone.
  mutable std::int64_t credit_ = 0;
};

} // namespace truefold::detail::kokkos
