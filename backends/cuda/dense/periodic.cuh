// Up to a few hundred columns, whose rows do not start on a pack's boundary. A block reads a slab
// as one flat run, with wide loads. Its threads together cover whole rows, so each place in a
// thread's packs keeps its column from step to step. The places of one column are then combined in
// shared memory.
#pragma once

#include <numeric>
#include <truefold/backends/cuda/plan/plan.hpp>
#include <tuple>

#ifdef __CUDACC__
#include <truefold/backends/cuda/dense/finish.cuh>
#include <truefold/backends/gpu/load/column_batches.hpp>
#endif

namespace truefold::detail::cuda {

struct PeriodicKernel {
  static constexpr const char* name = "periodic";
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& traits) {
    return !traits.ordered && thread_work(traits).wide_columns > 1;
  }

  /// A block takes a slab, or one of its splits. That needs rows without gaps, and slabs large
  /// enough to outweigh the combining at a block's end.
  static std::optional<Plan> plan(const Planning& p) {
    const Shape& shape = p.shape;
    const std::int64_t pitch = shape.reduced.fastest().stride;
    if (shape.inner() == 1 || shape.reduced.rank > 1 || shape.kept.fastest().stride != 1 ||
        pitch != shape.inner()) {
      return {};
    }
    const int columns = p.work.wide_columns;
    const int thread_bytes = columns * p.traits.state_bytes;
    const std::int64_t period = pitch / std::gcd<std::int64_t>(pitch, columns);
    const std::int64_t batches =
        shape.length() * pitch / (std::int64_t{columns} * p.work.wide_column_loads);
    const std::int64_t slabs = shape.outputs() / shape.inner();
    const int most_threads =
        std::min(p.device.block_shared_bytes() / thread_bytes, max_block_threads);
    // It may have a third fewer batches than usual, since the other kernels' loads are narrower.
    if (period > most_threads ||
        batches < std::max<std::int64_t>(period, warp_size) * p.thread_batches() * 2 / 3) {
      return {};
    }
    // Where a thread has many bytes of states, a smaller block is better.
    const int usual_threads = std::min(most_threads, thread_bytes >= 64 ? 384 : most_threads);
    const auto plan_with = [&](std::int64_t threads, int waves) {
      threads = std::min<std::int64_t>(std::max<std::int64_t>(threads, warp_size), usual_threads);
      Plan own{.width = static_cast<int>(std::max<std::int64_t>(threads / period, 1) * period)};
      const std::int64_t resident =
          p.resident_blocks(p.work.min_blocks, own.width, own.width * thread_bytes);
      const std::int64_t steps = divide_up(batches, own.width);
      own.splits = p.bounded_splits(std::min(waves * resident / slabs, steps / waves), steps);
      return std::pair(own, waves_of(slabs * own.splits, resident));
    };
    auto [plan, filled] = plan_with(batches, 1);
    const bool is_small = filled <= 1 && std::int64_t{2} * plan.width * plan.splits >= batches;
    if (!is_small && (filled > 1 || filled < min_wave_fill)) {
      std::tie(plan, filled) =
          plan_with(batches / p.thread_batches(), filled >= 2 ? 1 : many_waves);
    }
    plan = p.completed(plan, p.share(columns, p.work.wide_column_loads));
    plan.blocks = slabs;
    plan.shared_bytes = plan.width * thread_bytes;
    plan.chain = divide_up(plan.chain, std::int64_t{plan.width} * columns / pitch);
    // The scratch memory may hold too few splits to fill the card, or to keep the chains short.
    const bool is_sound = (is_small || filled >= min_wave_fill) && plan.chain <= max_chain;
    return is_sound ? std::optional(plan) : std::nullopt;
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

struct Periods {
  std::int64_t slab_elements;
  int columns;
  Divisor by_columns;
  /// The rows that a block covers in one step, and that all the splits do.
  int block_rows;
  int step_rows;
};

/// A thread's places. Place 0 begins at element number `first` of the slab.
template <class R, class T> struct PeriodicWalk {
  static constexpr int width = work_for<R, T>.wide_columns;
  const R& reducer;
  const Periods& periods;
  const T* slab;
  int first;
  typename R::State (&states)[width];

  __device__ __forceinline__ std::int64_t row_of(int place, std::int64_t rows_on) const {
    return rows_on + periods.by_columns.divide(static_cast<unsigned>(first + place));
  }

  /// The pack that lies `rows_on` rows further, and only in part inside the slab.
  __device__ __forceinline__ void take_part(std::int64_t rows_on) const {
    const std::int64_t start = first + rows_on * periods.columns;
    const auto low = static_cast<int>(max(-start, std::int64_t{0}));
    const auto high = static_cast<int>(min(periods.slab_elements - start, std::int64_t{width}));
    Pack<T, width> pack{};
#pragma unroll
    for (int place = 0; place < width; ++place) {
      if (place >= low && place < high) {
        pack.values[place] = slab[start + place];
      }
    }
#pragma unroll
    for (int place = 0; place < width; ++place) {
      if (place >= low && place < high) {
        reducer.accumulate(states[place],
                           batch_of_one(pack.values[place], 0, row_of(place, rows_on)));
      }
    }
  }

  __device__ __forceinline__ void take_all() const {
    constexpr int loads = work_for<R, T>.wide_column_loads;
    const int pace = periods.step_rows * periods.columns;
    // The elements in front of the first whole pack belong to the last thread, one step back.
    if (first + width > pace) {
      take_part(-periods.step_rows);
    }
    const T* next[] = {slab + first};
    std::int64_t left = periods.slab_elements - first;
    std::int64_t rows_on = 0;
    const auto take = [&](int count) {
      ColumnBatches<T, width, loads, true> batches;
      batches.load_evenly(next, pace, count);
#pragma unroll
      for (int place = 0; place < width; ++place) {
        reducer.accumulate(states[place],
                           batches.column(place, row_of(place, rows_on), periods.step_rows, count));
      }
      left -= count * pace;
      rows_on += count * periods.step_rows;
    };
#pragma unroll 1
    while (left >= (loads - 1) * pace + width) {
      take(loads);
    }
    int count = 0;
#pragma unroll
    for (int load = 0; load < loads - 1; ++load) {
      count += static_cast<int>(left) >= load * pace + width ? 1 : 0;
    }
    if (count > 0) {
      take(count);
    }
    if (left > 0) {
      take_part(rows_on);
    }
  }
};

/// Leaves in the first row of a table in shared memory the combination of all its rows.
template <class R, class State>
__device__ __forceinline__ void combine_rows(const R& reducer, State* table, int rows,
                                             int columns) {
#pragma unroll 1
  while (rows > 1) {
    const int moved = rows / 2;
    rows -= moved;
    __syncthreads();
#pragma unroll 1
    for (int i = threadIdx.x; i < moved * columns; i += blockDim.x) {
      table[i] = reducer.combine(table[i], table[i + rows * columns]);
    }
  }
  __syncthreads();
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, work_for<R, T>.min_blocks)
    periodic_kernel(const __grid_constant__ Periods periods, const __grid_constant__ Input<T> input,
                    const __grid_constant__ R reducer,
                    const __grid_constant__ Destination<typename R::State, Out> destination) {
  using State = typename R::State;
  constexpr int width = work_for<R, T>.wide_columns;
  release_finish_kernel();
  const std::int64_t first_output = std::int64_t{blockIdx.x} * periods.columns;
  const T* const slab = input.data + input.kept(first_output);
  const auto head =
      static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(slab)) / sizeof(T) % width);

  State states[width];
#pragma unroll
  for (State& state : states) {
    state = reducer.identity();
  }
  const int first = head + (blockIdx.y * blockDim.x + threadIdx.x) * width;
  PeriodicWalk<R, T>{reducer, periods, slab, first, states}.take_all();

  // The places that reach past the block's last row wrap round to its first.
  State* const table = shared_memory<State>();
#pragma unroll
  for (int place = 0; place < width; ++place) {
    const unsigned slot = head + threadIdx.x * width + place;
    table[slot < blockDim.x * width ? slot : slot - blockDim.x * width] = states[place];
  }
  combine_rows(reducer, table, periods.block_rows, periods.columns);
#pragma unroll 1
  for (int column = threadIdx.x; column < periods.columns; column += blockDim.x) {
    const State state[] = {table[column]};
    destination.store(reducer, first_output + column, 1, 1, blockIdx.y, state);
  }
}

template <class R, class T, class Out>
void PeriodicKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  const auto columns = static_cast<int>(job.shape.inner());
  const int block_rows = plan.width * work_for<R, T>.wide_columns / columns;
  const Periods periods{job.shape.length() * columns, columns, Divisor(columns), block_rows,
                        block_rows * plan.splits};
  launch_in_splits(workspace, plan, job, periodic_kernel<R, T, Out>, periods, job.input,
                   job.reducer);
}

#endif

} // namespace truefold::detail::cuda
