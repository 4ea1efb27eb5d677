// Rows of two to four elements without gaps, which one loop takes from the input to their results.
#pragma once

#include <truefold/backends/kokkos/host/kernels/kernel.hpp>

namespace truefold::detail::kokkos {

class TinyKernel {
public:
  static constexpr const char* name = "tiny";

  static std::optional<Sweeps> plan(const HostJob& job, const Loops& loops) {
    const Shape& shape = job.shape;
    const Dim rows = shape.kept.fastest();
    if (loops.tiny_rows == nullptr || !job.is_plain() || job.states != nullptr ||
        !shape.contiguous_rows() || shape.length() < 2 || shape.length() > max_tiny_length ||
        rows.stride != shape.length() || rows.extent < min_slots) {
      return {};
    }
    // The results of so few arrive in the cache while the rows are read.
    constexpr int sweep_bytes = 2048;
    const std::int64_t outputs = std::min<std::int64_t>(
        sweep_bytes / (shape.length() * loops.traits.element_bytes), max_slots(loops.traits));
    return Sweeps{outputs / vector_slots * vector_slots, rows.extent};
  }

  TinyKernel(Worker& worker, const Sweeps& /*sweeps*/) : worker_(worker) {}

  void run(std::int64_t first, int count, std::int64_t /*begin*/, std::int64_t end) {
    const Reader& primary = worker_.readers[0];
    worker_.loops.tiny_rows(worker_.loops.reducer, primary.at(primary.kept(first)),
                            static_cast<int>(end), count, worker_.results_for(first, count));
    worker_.store_results(first, count);
  }

private:
  Worker& worker_;
};

} // namespace truefold::detail::kokkos
