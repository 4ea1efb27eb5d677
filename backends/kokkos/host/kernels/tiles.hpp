// Short rows and small middle axes. Transposed, a few (length, inner) slabs are one tile of
// adjacent columns, which the vector unit takes side by side.
#pragma once

#include <truefold/backends/kokkos/host/kernels/kernel.hpp>
#include <truefold/backends/kokkos/host/steps/column_reader.hpp>
#include <truefold/backends/kokkos/host/steps/copy.hpp>

namespace truefold::detail::kokkos {

class TilesKernel {
public:
  static constexpr const char* name = "tiles";

  static std::optional<Sweeps> plan(const HostJob& job, const Loops& loops) {
    const Shape& shape = job.shape;
    const KernelTraits& traits = loops.traits;
    const std::int64_t inner = shape.inner();
    const bool unbroken = shape.reduced.rank == 1 && shape.reduced.fastest().stride == inner &&
                          (inner == 1 || shape.kept.fastest().stride == 1);
    const std::int64_t row_bytes = shape.length() * traits.element_bytes;
    const bool is_direct =
        inner == 1 && (traits.state_bytes <= 8
                           ? shape.length() >= min_direct_length || row_bytes >= min_direct_bytes
                           : traits.state_bytes <= 16 && row_bytes > max_pair_bytes);
    if (loops.columns[0] == nullptr || !job.is_plain() || !suits_transposing(traits) ||
        job.states != nullptr || !unbroken || inner >= min_slots || shape.length() == 0 ||
        shape.length() > max_length || is_direct) {
      return {};
    }
    const std::int64_t slab_bytes = shape.length() * inner * traits.element_bytes;
    const std::int64_t unit = traits.element_bytes > 4 ? vector_slots / 2 : vector_slots;
    const std::int64_t least = divide_up(min_slots, inner * unit) * unit;
    const std::int64_t most = std::min(max_tile_bytes / slab_bytes, max_slots(traits) / inner);
    if (least > std::min(most, slabs_of(shape).extent)) {
      return {};
    }
    return Sweeps{std::clamp(usual_tile_bytes / slab_bytes, least, most) / unit * unit * inner,
                  slabs_of(shape).extent * inner};
  }

  TilesKernel(Worker& worker, const Sweeps& sweeps)
      : worker_(worker), columns_(worker, true), primary_(worker.readers[0]),
        inner_(static_cast<int>(worker.job.shape.inner())),
        pitch_(slabs_of(worker.job.shape).stride),
        tile_(worker.allocate(sweeps.outputs * worker.job.shape.length(), primary_.bytes).data),
        states_(worker.allocate_states(sweeps.outputs).data) {}

  void run(std::int64_t first, int count, std::int64_t /*begin*/, std::int64_t end) {
    const auto length = static_cast<int>(end);
    const int slabs = count / inner_;
    copy({primary_.at(primary_.kept(first)), 1, pitch_, tile_, slabs, 1, slabs, length * inner_},
         primary_.bytes);
    columns_.finish({0, count, 1, 0, length, tile_}, states_,
                    worker_.results_for(first, count, inner_));
    worker_.store_results(first, count, inner_);
  }

private:
  /// A larger tile than the usual one leaves the memory idle for too long while it is reduced.
  static constexpr int usual_tile_bytes = 2048;
  static constexpr int max_tile_bytes = 32768;
  /// From either size on, a row is read faster as it lies, if its state is a number.
  static constexpr std::int64_t min_direct_length = 48;
  static constexpr std::int64_t min_direct_bytes = 192;
  /// Beyond this size it is, if its state is a pair.
  static constexpr std::int64_t max_pair_bytes = 640;
  /// Beyond this length it is, whatever its state.
  static constexpr std::int64_t max_length = 128;

  /// The fastest axis along which whole slabs follow one another.
  static Dim slabs_of(const Shape& shape) {
    return shape.inner() == 1 ? shape.kept.fastest() : shape.kept.slower().fastest();
  }

  Worker& worker_;
  ColumnReader columns_;
  const Reader& primary_;
  int inner_;
  std::int64_t pitch_;
  void* tile_;
  void* states_;
};

} // namespace truefold::detail::kokkos
