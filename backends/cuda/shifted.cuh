// Columns of bytes whose rows do not start on a pack's boundary. A thread takes adjacent columns,
// and shifts them out of the aligned words that hold them. Loaded one by one, bytes need more
// requests than a multiprocessor can issue.
#pragma once

#include <truefold/backends/cuda/columns.cuh>

namespace truefold::detail::cuda {

/// The outputs lie in slabs of `columns`, and a thread takes one pack of a slab.
template <class T> struct Slabs {
  std::int64_t packs;
  std::int64_t slab_packs;
  Divisor by_slab_packs;
  std::int64_t columns;
  /// No load leaves the array.
  const T* begin;
  const T* end;
};

/// A thread's walk down its columns: `left` rows, from number `index` on, `step` apart.
template <class R, class T> struct ShiftedWalk {
  static constexpr int width = work_for<R, T>.wide_columns;
  const R& reducer;
  typename R::State (&states)[width];
  const T* next;
  std::int64_t pace;
  std::int64_t index;
  int step;
  std::int64_t left;

  template <int Loads, class Load> __device__ __forceinline__ void take(int count, Load load) {
    using Batches = ColumnBatches<T, width, Loads, true>;
    Batches batches;
#pragma unroll
    for (int row = 0; row < Loads; ++row) {
      batches.loaded[row][0] = from_bits<typename Batches::Held>(load(next));
      // An absent row rereads the last, so that no load waits for a branch.
      next = opaque(next + (row + 1 < count || row + 1 == Loads ? pace : 0));
    }
    batches.accumulate(reducer, states, index, step, count);
    index += count * step;
    left -= count;
  }

  /// Only the first and the last row can have words that reach past the array's ends.
  __device__ __forceinline__ void take_all(const T* begin, const T* end) {
    constexpr int loads = work_for<R, T>.wide_column_loads;
    const auto in_words = [](const T* row) {
      const auto lead = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(row) % word_bytes);
      const auto* const words = reinterpret_cast<const unsigned*>(row - lead);
      return shift_out<T, width>(lead, [&](int i) { return __ldg(words + i); });
    };
    const auto in_bytes = [](const T* row) {
      return *reinterpret_cast<const Pack<T, width>*>(row);
    };
    if (left > 0 && next - begin < word_bytes) {
      take<1>(1, in_bytes);
    }
    const int spare = left > 0 && end - next - (left - 1) * pace < width + word_bytes ? 1 : 0;
    left -= spare;
#pragma unroll 1
    while (left >= loads) {
      take<loads>(loads, in_words);
    }
    if (left > 0) {
      take<loads>(static_cast<int>(left), in_words);
    }
    if (spare > 0) {
      take<1>(1, in_bytes);
    }
  }
};

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, work_for<R, T>.min_blocks)
    shifted_kernel(const __grid_constant__ Shares shares, const __grid_constant__ Slabs<T> slabs,
                   const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                   const __grid_constant__ Destination<typename R::State, Out> destination) {
  constexpr int width = work_for<R, T>.wide_columns;
  release_finish_kernel();
  const Place place(shares.lane_bits);
  const std::int64_t pack = place.group * blockDim.x + threadIdx.x;
  const auto slab =
      static_cast<std::int64_t>(slabs.by_slab_packs.divide(static_cast<std::uint64_t>(pack)));
  // A slab's last pack ends with its row, and takes over the columns that it shares with another.
  const std::int64_t last = slabs.columns - width;
  const std::int64_t column = min((pack - slab * slabs.slab_packs) * width, last);
  const int own = column < last && column + width > last ? static_cast<int>(last - column) : width;
  const std::int64_t first = slab * slabs.columns + column;

  typename R::State states[width];
#pragma unroll
  for (auto& state : states) {
    state = reducer.identity();
  }
  if (pack < slabs.packs) {
    const int lane = blockIdx.y * place.lanes + place.lane;
    const int step = static_cast<int>(gridDim.y) * place.lanes;
    const std::int64_t stride = input.reduced.stride();
    ShiftedWalk<R, T>{.reducer = reducer,
                      .states = states,
                      .next = input.data + (input.kept(first) + lane * stride),
                      .pace = opaque(step * stride),
                      .index = lane,
                      .step = step,
                      .left = shares.steps + (lane < shares.longer_lanes ? 1 : 0)}
        .take_all(slabs.begin, slabs.end);
  }
  if (place.lanes > 1) {
    combine_lanes(reducer, states, place.lanes);
  }
  if (place.lane == 0 && pack < slabs.packs) {
    destination.store(reducer, first, 1, own, blockIdx.y, states);
  }
}

} // namespace truefold::detail::cuda
