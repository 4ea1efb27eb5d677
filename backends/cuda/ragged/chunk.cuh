// A warp reduces a chunk of adjacent elements that is cut at any places, at the same cost wherever
// they are. Each lane folds its own stretch, and a scan carries open segments from lane to lane.
#pragma once

#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/gpu/load/tile.hpp>
#include <truefold/detail/job/ragged.hpp>

namespace truefold::detail::cuda {

/// The adjacent elements that a lane has of a chunk, at most.
inline constexpr int max_lane_items = 16;

struct ChunkWork {
  int items;
  /// Of a block.
  int warps;

  TRUEFOLD_FUNCTION constexpr int chunk() const { return items * warp_size; }
  TRUEFOLD_FUNCTION constexpr int threads() const { return warps * warp_size; }
};

/// Any element of a chunk may end a segment, so a warp keeps a state for each in shared memory. It
/// also needs two bytes for each, a word for each lane, and a piece.
constexpr ChunkWork chunk_work(const KernelTraits& traits, int key_bytes) {
  const int others = traits.secondary_bytes + key_bytes;
  const int state_bytes = traits.state_bytes;
  const int items =
      std::min(fitting(others > 0 ? 128 : 64, traits.element_bytes + others, max_lane_items),
               fitting(std::clamp(4 * state_bytes, 128, 256), state_bytes, max_lane_items));
  const int warp_bytes = warp_size * (items * (state_bytes + 2) + 4) + 2 * state_bytes + 64;
  return {items, fitting(max_block_shared_bytes, warp_bytes, block_threads / warp_size)};
}

__device__ __forceinline__ int own_lane() { return threadIdx.x % warp_size; }
/// The shuffle tells the compiler that the whole warp has the same number.
__device__ __forceinline__ int own_warp() { return __shfl_sync(~0U, threadIdx.x / warp_size, 0); }
__device__ __forceinline__ unsigned bits_below(int count) { return (1U << count) - 1; }

/// A lane's elements of a vector, from number `first` on, which may lie before its start.
template <class T, int Items> struct LaneItems {
  static constexpr int size = Items;
  Pack<T, Items> pack;
  std::int64_t first;
  unsigned presence;

  /// Reads those that are present.
  __device__ __forceinline__ void load(Address<T> data, std::int64_t stride) {
    if constexpr (Stored<T>) {
      if (presence == bits_below(Items) && stride == 1 && is_aligned<Items>(data + first)) {
        pack = load_pack<Items>(data + first);
        return;
      }
    }
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      pack.values[i] = present(i) ? data[(first + i) * stride] : T{};
    }
  }

  template <class U> __device__ __forceinline__ auto alongside(const Input<U>& input) const {
    LaneItems<U, Items> other{.first = first, .presence = presence};
    other.load(input.data, input.reduced.stride());
    return other;
  }

  __device__ __forceinline__ T operator[](int i) const { return pack.values[i]; }
  __device__ __forceinline__ bool present(int i) const { return (presence >> i & 1U) != 0; }
  __device__ __forceinline__ std::int64_t index(int i) const { return first + i; }
  __device__ __forceinline__ bool rising() const { return true; }
};

/// The bits of this lane's items that lie from `begin` to `end` in the chunk.
template <int Items> __device__ __forceinline__ unsigned items_between(int begin, int end) {
  const int own = own_lane() * Items;
  return bits_below(clamped(end - own, 0, Items)) & ~bits_below(clamped(begin - own, 0, Items));
}

/// Reads all of the chunk at `base` that lies inside a vector.
template <int Items, class T>
__device__ __forceinline__ LaneItems<T, Items> load_chunk(Address<T> data, std::int64_t stride,
                                                          std::int64_t length, std::int64_t base) {
  LaneItems<T, Items> items{.first = base + own_lane() * Items, .presence = bits_below(Items)};
  if (base < 0 || base + Items * warp_size > length) {
    const auto end = static_cast<int>(clamped<std::int64_t>(length - base, 0, Items * warp_size));
    items.presence = items_between<Items>(base < 0 ? -static_cast<int>(base) : 0, end);
  }
  items.load(data, stride);
  return items;
}

/// Asks the L2 cache for a chunk that is needed soon.
template <int Items, class T>
__device__ __forceinline__ void prefetch_chunk(Address<T> data, std::int64_t stride,
                                               std::int64_t length, std::int64_t base) {
  if constexpr (Stored<T>) {
    if (stride == 1 && base + Items * warp_size <= length) {
      ptx::prefetch_to_l2(data + base + own_lane() * Items);
    }
  }
}

/// How many elements a vector starts after the aligned start of a lane's items.
template <int Items, class T>
TRUEFOLD_FUNCTION int phase_of([[maybe_unused]] const Input<T>& input) {
  if constexpr (Stored<T>) {
    return lead_of<Items>(input.data);
  } else {
    return 0;
  }
}

/// A warp's shared memory.
template <class State, int Items> struct ChunkScratch {
  /// Where a segment ends with an item, the state of its part in this chunk.
  State states[Items][warp_size];
  /// For each segment that ends in the chunk, the place of its last item, or -1 if it has none
  /// here.
  std::int16_t places[Items * warp_size];

  __device__ __forceinline__ State& state_at(unsigned place) {
    return states[place % Items][place / Items];
  }
};

template <bool Restarts, class R, class T, int Items, class State>
__device__ __forceinline__ State fold_items(const R& reducer, const LaneItems<T, Items>& items,
                                            unsigned cuts, ChunkScratch<State, Items>& scratch,
                                            std::int64_t origin) {
  State state = reducer.identity();
  evaluate(
      reducer,
      [&]<class Batch>(const Batch& elements) {
#pragma unroll
        for (int i = 0; i < Items; ++i) {
          const OneOf<Batch> element{elements, i};
          core_of(reducer).accumulate(state, ShiftedBatch<OneOf<Batch>>{{element}, origin});
          if ((cuts >> i & 1U) != 0) {
            scratch.states[i][own_lane()] = state;
            state = reducer.identity();
            origin = Restarts ? items.index(i + 1) : origin;
          }
        }
      },
      items);
  return state;
}

/// Bit i of `cuts` says that a segment ends with this lane's item i. Stores those states, as far as
/// this lane has their elements, and returns the state of what follows its last cut. Positions
/// count from `origin`, and if `Restarts`, from the start of each later segment.
template <bool Restarts, class R, class T, int Items, class State>
__device__ __forceinline__ State fold_lane(const R& reducer, const LaneItems<T, Items>& items,
                                           unsigned cuts, ChunkScratch<State, Items>& scratch,
                                           std::int64_t origin) {
  if constexpr (Restarts && UsesPositions<R>) {
    const unsigned earlier = __ballot_sync(~0U, cuts != 0) & bits_below(own_lane());
    const std::int64_t after_cut =
        shuffle_from(items.index(highest_bit(cuts) + 1), max(highest_bit(earlier), 0));
    origin = earlier != 0 ? after_cut : origin;
  }

  // The arithmetic bounds the speed here, so a full chunk gets a copy that tests no presence.
  if (sizeof(State) <= 16 && __all_sync(~0U, items.presence == bits_below(Items))) {
    return fold_items<Restarts>(reducer,
                                LaneItems<T, Items>{items.pack, items.first, bits_below(Items)},
                                cuts, scratch, origin);
  }
  return fold_items<Restarts>(reducer, items, cuts, scratch, origin);
}

/// Completes each lane's first stored state with the open states of the lanes before it, and
/// returns the state of what follows the chunk's last cut.
template <class R, int Items, class State>
__device__ __forceinline__ State carry_over_lanes(const R& reducer, State state, unsigned cuts,
                                                  ChunkScratch<State, Items>& scratch) {
  const int lane = own_lane();
  const unsigned cut_lanes = __ballot_sync(~0U, cuts != 0);
  const int reach = lane - max(highest_bit(cut_lanes & (~0U >> (warp_size - 1 - lane))), 0);
#pragma unroll(sizeof(State) <= 16 ? 5 : 1)
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const State earlier = shuffle_up(state, distance);
    if (distance <= reach) {
      state = reducer.combine(earlier, state);
    }
  }
  const State carried = shuffle_up(state, 1);
  if (cuts != 0 && lane > 0) {
    State& first = scratch.states[__ffs(cuts) - 1][lane];
    first = reducer.combine(carried, first);
  }
  __syncwarp();
  return shuffle_from(state, warp_size - 1);
}

} // namespace truefold::detail::cuda
