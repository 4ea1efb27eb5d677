// Short rows and small middle axes of a dense array. A block copies a tile of whole
// (length, inner) slabs to shared memory with wide loads, whatever their size and alignment. Then
// groups of lanes reduce them from there.
#pragma once

#include <truefold/backends/gpu/load/tile.hpp>
#include <truefold/backends/gpu/plan/plan.hpp>

namespace truefold::detail::gpu {

inline constexpr int tile_threads = 256;

struct Tiles {
  static constexpr const char* name = "tiles";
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

  /// For any job that fits. Each backend knows which of its other kernels would be faster.
  static std::optional<Plan> plan(const Planning& p) {
    const Shape& shape = p.shape;
    const int capacity = tile_threads * p.work.pack_loads * p.work.pack_width;
    const int bytes = capacity * p.traits.element_bytes;
    if (shape.length() < 2 || !shape.dense() || p.traits.emits_states ||
        bytes > p.device.block_shared_bytes()) {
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
};

template <class R, class T>
inline constexpr Tiles::Work tile_work = Tiles::work(kernel_traits<R, T>());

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
  TRUEFOLD_FUNCTION void take_all(const R& reducer, typename R::State& state, int count) {
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int left = count; left >= Size; left -= Size) {
      take<Size>(reducer, state);
    }
    take_rest<Size / 2>(reducer, state, count);
  }

  template <int Size, class R>
  TRUEFOLD_FUNCTION void take(const R& reducer, typename R::State& state) {
    Batch<Size> batch{{.first = index, .step = step, .count = Size, .output = output},
                      swizzle & (Size - 1)};
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      batch.packs[i].values[0] = next[(i ^ batch.swizzle) * stride];
    }
    reducer.accumulate(state, batch);
    next += Size * stride;
    index += Size * step;
  }

  /// Takes `count` elements, fewer than 2 * Size, in one batch for each of its bits.
  template <int Size, class R>
  TRUEFOLD_FUNCTION void take_rest(const R& reducer, typename R::State& state, int count) {
    if constexpr (Size > 0) {
      if ((count & Size) != 0) {
        take<Size>(reducer, state);
      }
      take_rest<Size / 2>(reducer, state, count);
    }
  }
};

struct Tiling {
  std::int64_t elements;
  int length;
  Period<int> inner;
  int tile_outputs;
  int tile_elements;
  int last_tile_outputs;
  int lane_bits;
  /// Slabs that are 2^bank_period_bits apart begin in the same bank of shared memory.
  int bank_period_bits;

  Tiling(const Plan& plan, const Shape& shape, int element_bytes)
      : elements(shape.outputs() * shape.length()), length(static_cast<int>(shape.length())),
        inner{static_cast<int>(shape.inner())}, tile_outputs(plan.slabs_per_block * inner.size),
        tile_elements(tile_outputs * length),
        last_tile_outputs(static_cast<int>(shape.outputs() - (plan.blocks - 1) * tile_outputs)),
        lane_bits(log2_of(plan.lanes)),
        bank_period_bits(
            std::max(log2_of(line_bytes) - log2_of(length * inner.size * element_bytes), 0)) {}

  /// Adds a lane's share of the tile's output number `output`: every lanes-th element from number
  /// `first` on.
  template <class R, class T>
  TRUEFOLD_FUNCTION void take(const R& reducer, typename R::State& state, const T* tile,
                              std::int64_t first_output, int output, int first) const {
    const int lanes = 1 << lane_bits;
    const int slab = inner.divide(output);
    const int offset = (slab * (length - 1) + first) * inner.size + output;
    TileWalk<T> walk{tile + offset, lanes * inner.size,       first,
                     lanes,         slab >> bank_period_bits, first_output + output};
    walk.template take_all<tile_work<R, T>.reads>(reducer, state,
                                                  (length - first + lanes - 1) >> lane_bits);
  }
};

} // namespace truefold::detail::gpu
