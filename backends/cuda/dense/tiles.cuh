// The tiles kernel, whose rule and reads all GPUs share. Here its lanes combine by shuffles, and
// take rows of bytes in words.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>
#include <truefold/backends/gpu/kernels/tiles.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/load/shifted_bytes.cuh>
#include <truefold/backends/cuda/runtime/launch.cuh>
#endif

namespace truefold::detail::cuda {

struct TilesKernel : Tiles {
  static constexpr bool takes_one_output = false;

  static std::optional<Plan> plan(const Planning& p) {
    return has_better_rival(p) ? std::nullopt : Tiles::plan(p);
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);

private:
  static bool has_better_rival(const Planning& p) {
    const std::int64_t inner = p.shape.inner();
    // A tile gives each lane few elements, and those one at a time.
    if (inner > 1) {
      return p.has_large_state() && p.has_wide_columns() &&
             inner * p.traits.element_bytes >= sector_bytes;
    }
    // Such rows have no loose ends, or are so long that those cost little.
    const std::int64_t bytes = p.shape.length() * p.traits.element_bytes;
    const int alignment = p.has_large_state() ? sector_bytes : pack_bytes;
    const bool suits_wide_loads =
        bytes >= 7 * std::int64_t{line_bytes} ||
        (bytes > pack_bytes && bytes % alignment == 0 && p.traits.address % pack_bytes == 0);
    return (p.has_large_state() || p.traits.element_bytes < 4) &&
           (suits_wide_loads || p.is_short());
  }
};

#ifdef __CUDACC__

/// A lane's share of the first `length` bytes of a row, which are whole batches. `start` is the
/// row's place in shared memory.
template <class T, int Size, class R>
__device__ __forceinline__ void take_row_in_words(const R& reducer, typename R::State& state,
                                                  unsigned start, int length, int lane, int lanes,
                                                  std::int64_t output) {
  const unsigned* const words = shared_memory<unsigned>() + start / word_bytes;
#pragma unroll 1
  for (unsigned index = lane * Size; index < length; index += lanes * Size) {
    PackBatch<T, 1, Size> batch{{.first = index, .step = Size, .count = 1, .output = output}};
    batch.packs[0] = shift_out<T, Size>(start % word_bytes,
                                        [&](int i) { return words[index / word_bytes + i]; });
    reducer.accumulate(state, batch);
  }
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(tile_threads,
                                  bounded_blocks(tile_threads, tile_work<R, T>.min_blocks))
    tiles_kernel(const T* data, const __grid_constant__ Tiling tiling,
                 const __grid_constant__ R reducer, const __grid_constant__ Output<Out> results) {
  constexpr ThreadWork work = work_for<R, T>;
  constexpr int reads = tile_work<R, T>.reads;
  const int outputs = blockIdx.x + 1 < gridDim.x ? tiling.tile_outputs : tiling.last_tile_outputs;
  const std::int64_t start = std::int64_t{blockIdx.x} * tiling.tile_elements;
  copy_to_tile<tile_threads, work.pack_width, work.pack_loads>(
      shared_memory<T>(), threadIdx.y, data, tiling.elements, start, outputs * tiling.length);
  __syncthreads();
  const T* const tile = shared_memory<T>() + lead_of<work.pack_width>(data + start);

  const std::int64_t first_output = std::int64_t{blockIdx.x} * tiling.tile_outputs;
  const int lanes = 1 << tiling.lane_bits;
  const int lane = threadIdx.y & (lanes - 1);
  constexpr bool has_words = sizeof(T) == 1 && !HasFormula<R>;
  const int in_words = has_words && tiling.inner.size == 1 ? tiling.length & -reads : 0;
  // Every thread makes every round, because all of a warp must shuffle.
#pragma unroll 1
  for (int round = 0; round < outputs; round += tile_threads >> tiling.lane_bits) {
    const int output = round + (threadIdx.y >> tiling.lane_bits);
    auto state = reducer.identity();
    if (output < outputs) {
      if constexpr (has_words) {
        take_row_in_words<T, reads>(reducer, state,
                                    tile - shared_memory<T>() + output * tiling.length, in_words,
                                    lane, lanes, first_output + output);
      }
      tiling.take(reducer, state, tile, first_output, output, in_words + lane);
    }
    state = combine_in_warp(reducer, state, lanes);
    if (lane == 0 && output < outputs) {
      results.store(reducer, first_output + output, state);
    }
  }
}

template <class R, class T, class Out>
void TilesKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  launch(workspace, name, grid_of(plan), tiles_kernel<R, T, Out>, job.input.data,
         Tiling(plan, job.shape, sizeof(T)), job.reducer, job.output);
}

#endif

} // namespace truefold::detail::cuda
