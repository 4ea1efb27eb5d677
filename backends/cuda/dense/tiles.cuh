// Short rows and small middle axes of a dense array. A block copies a tile of whole
// (length, inner) slabs to shared memory with wide loads, whatever their size and alignment. Then
// groups of lanes reduce them from there.
#pragma once

#include <truefold/backends/cuda/dense/columns.cuh>

#ifdef __CUDACC__
#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/load/shifted_bytes.cuh>
#endif

namespace truefold::detail::cuda {

inline constexpr int tile_threads = 256;

struct TilesKernel {
  static constexpr const char* name = "tiles";
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& traits) {
    return !traits.ordered && traits.packs;
  }

  struct Work {
    /// The elements that a thread takes from shared memory at a time.
    int reads;
    int min_blocks;
  };
  static constexpr Work work(const KernelTraits& traits) {
    const int state_bytes = traits.state_bytes;
    return {fitting(64, traits.element_bytes, 8), state_bytes > 64   ? 1
                                                  : state_bytes > 32 ? 4
                                                  : state_bytes > 8  ? 6
                                                                     : 8};
  }

  static std::optional<Plan> plan(const Planning& p) {
    const Shape& shape = p.shape;
    const int capacity = tile_threads * p.work.pack_loads * p.work.pack_width;
    const int bytes = capacity * p.traits.element_bytes;
    if (shape.length() < 2 || !shape.dense() || p.traits.emits_states ||
        bytes > p.device.block_shared_bytes() || has_better_rival(p)) {
      return {};
    }
    // A tile that may start off a pack's boundary must leave room for the elements in front of it.
    const std::int64_t slab = shape.length() * shape.inner();
    const bool aligned =
        p.traits.address % pack_bytes == 0 && capacity / slab * slab % p.work.pack_width == 0;
    const std::int64_t slabs = (capacity - (aligned ? 0 : p.work.pack_width - 1)) / slab;
    // A tile is a block's only loads, so it must be well filled, unless it holds the whole array.
    const std::int64_t outputs = std::min(shape.outputs(), slabs * shape.inner());
    if (outputs < shape.outputs() && 4 * slabs * slab < 3 * std::int64_t{capacity}) {
      return {};
    }
    // With this many batches, a lane's share in the combining costs little.
    const int least_batches = p.has_large_state() ? 5 : 2;
    const int reads = work(p.traits).reads;
    const int lanes =
        power_of_two_down(std::min({tile_threads / outputs, shape.length() / reads / least_batches,
                                    warp_size / shape.inner()}),
                          warp_size);
    return Plan{.lanes = lanes,
                .groups = tile_threads / lanes,
                .splits = 1,
                .blocks = divide_up(shape.outputs() / shape.inner(), slabs),
                .shared_bytes = bytes,
                .block_partials_bytes = 0,
                .partials_bytes = 0,
                .chain = divide_up(shape.length(), std::int64_t{reads} * lanes),
                .slabs_per_block = static_cast<int>(slabs)};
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

template <class R, class T>
inline constexpr TilesKernel::Work tile_work = TilesKernel::work(kernel_traits<R, T>());

struct Tiling {
  std::int64_t elements;
  int tile_elements;
  int tile_outputs;
  int last_tile_outputs;
  int length;
  int inner;
  int lane_bits;
  /// Slabs that are 2^bank_period_bits apart begin in the same bank of shared memory.
  int bank_period_bits;
  /// Unused when `inner` is 1.
  Divisor by_inner;
};

/// Copies `count` elements from `first` on, and returns the copy. The packs at its two ends are
/// copied whole, neighbours' elements and all, unless that would leave the array.
template <int Width, int Loads, class T>
__device__ __forceinline__ const T* copy_to_shared(const T* data, std::int64_t elements,
                                                   std::int64_t first, int count) {
  using Stored = Word<T, Width>;
  const T* const source = data + first;
  const auto lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(source) / sizeof(T) % Width);
  const auto packs = static_cast<unsigned>(lead + count + Width - 1) / Width;
  T* const tile = shared_memory<T>() + lead;
  if (first >= lead && first - lead + packs * Width <= elements) {
    const T* const own = source - lead + threadIdx.y * Width;
    Pack<T, Width> loaded[Loads] = {};
#pragma unroll
    for (int load = 0; load < Loads; ++load) {
      if (threadIdx.y + load * tile_threads < packs) {
        loaded[load] = load_pack<Width>(own + load * tile_threads * Width);
      }
    }
#pragma unroll
    for (int load = 0; load < Loads; ++load) {
      shared_memory<Stored>()[threadIdx.y + load * tile_threads] = from_bits<Stored>(loaded[load]);
    }
  } else {
#pragma unroll 4
    for (int i = threadIdx.y; i < count; i += tile_threads) {
      tile[i] = source[i];
    }
  }
  __syncthreads();
  return tile;
}

/// A lane's walk down one column of a tile. Lanes whose slabs begin in the same bank get different
/// `swizzle`s, and so read a batch in different orders. An exclusive or maps a batch's tree of
/// additions onto itself, so the order does not show in the result.
template <class T> struct TileWalk {
  const T* next;
  int stride;
  int index;
  int step;
  int swizzle;
  std::int64_t output;

  template <int Size> struct Batch : LoadedBatch<T, Size> {
    int swizzle;
    TRUEFOLD_FUNCTION std::int64_t index(int i) const {
      return this->first + (i ^ swizzle) * this->step;
    }
    TRUEFOLD_FUNCTION bool rising() const { return swizzle == 0; }
  };

  template <int Size, class R>
  __device__ __forceinline__ void take(const R& reducer, typename R::State& state) {
    Batch<Size> batch{{.first = index, .step = step, .count = Size, .output = output},
                      swizzle & (Size - 1)};
#pragma unroll
    for (int i = 0; i < Size; ++i) {
      batch.packs[i].values[0] = next[(i ^ batch.swizzle) * stride];
    }
    reducer.accumulate(state, batch);
    next += Size * stride;
    index += Size * step;
  }

  /// Takes `count` elements, fewer than 2 * Size, in one batch for each of its bits.
  template <int Size, class R>
  __device__ __forceinline__ void take_rest(const R& reducer, typename R::State& state, int count) {
    if constexpr (Size > 0) {
      if ((count & Size) != 0) {
        take<Size>(reducer, state);
      }
      take_rest<Size / 2>(reducer, state, count);
    }
  }
};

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
  const T* const tile = copy_to_shared<work.pack_width, work.pack_loads>(
      data, tiling.elements, std::int64_t{blockIdx.x} * tiling.tile_elements,
      outputs * tiling.length);

  const int inner = tiling.inner;
  const std::int64_t first_output = std::int64_t{blockIdx.x} * tiling.tile_outputs;
  const int lanes = 1 << tiling.lane_bits;
  const int lane = threadIdx.y & (lanes - 1);
  constexpr bool has_words = sizeof(T) == 1 && !HasFormula<R>;
  const int in_words = has_words && inner == 1 ? tiling.length & -reads : 0;
  const int first = in_words + lane;
  const int steps = (tiling.length - first + lanes - 1) >> tiling.lane_bits;
  // Every thread makes every round, because all of a warp must shuffle.
#pragma unroll 1
  for (int round = 0; round < outputs; round += tile_threads >> tiling.lane_bits) {
    const int output = round + (threadIdx.y >> tiling.lane_bits);
    auto state = reducer.identity();
    if (output < outputs) {
      const int slab = inner == 1 ? output : tiling.by_inner.divide(static_cast<unsigned>(output));
      if constexpr (has_words) {
        take_row_in_words<T, reads>(reducer, state,
                                    tile - shared_memory<T>() + output * tiling.length, in_words,
                                    lane, lanes, first_output + output);
      }
      TileWalk<T> walk{tile + (slab * (tiling.length - 1) + first) * inner + output,
                       lanes * inner,
                       first,
                       lanes,
                       slab >> tiling.bank_period_bits,
                       first_output + output};
#pragma unroll 1
      for (int left = steps; left >= reads; left -= reads) {
        walk.template take<reads>(reducer, state);
      }
      walk.template take_rest<reads / 2>(reducer, state, steps);
    }
    state = combine_in_warp(reducer, state, lanes);
    if (lane == 0 && output < outputs) {
      results.store(reducer, first_output + output, state);
    }
  }
}

template <class R, class T, class Out>
void TilesKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  constexpr int bank_row_bits = 7;
  const auto length = static_cast<int>(job.shape.length());
  const auto inner = static_cast<int>(job.shape.inner());
  const int outputs = plan.slabs_per_block * inner;
  const Tiling tiling{job.shape.outputs() * length,
                      outputs * length,
                      outputs,
                      static_cast<int>(job.shape.outputs() - (plan.blocks - 1) * outputs),
                      length,
                      inner,
                      log2_of(plan.lanes),
                      std::max(bank_row_bits - log2_of(length * inner * int{sizeof(T)}), 0),
                      inner > 1 ? Divisor(inner) : Divisor{}};
  launch(workspace, name, grid_of(plan), tiles_kernel<R, T, Out>, job.input.data, tiling,
         job.reducer, job.output);
}

#endif

} // namespace truefold::detail::cuda
