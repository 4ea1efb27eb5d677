// Threads side by side take outputs side by side, and walk down the reduction. The kernels here,
// and the shifted one, differ only in their loads.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/dense/finish.cuh>
#include <truefold/backends/gpu/load/column_walk.hpp>
#endif

namespace truefold::detail::cuda {

/// A thread's columns are adjacent, and come in one wide load.
struct WideColumnsKernel {
  static constexpr const char* name = "wide columns";
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& traits) {
    return thread_work(traits).wide_columns > 1;
  }

  static std::optional<Plan> plan(const Planning& p) {
    if (!p.has_wide_columns()) {
      return {};
    }
    const ThreadShare share = p.share(p.work.wide_columns, p.work.wide_column_loads);
    const Plan usual = p.spread(share, p.width_for(share.outputs));
    if (usual.splits == 1 && usual.lanes == 2 && usual.width == warp_size) {
      // Two lanes in one warp need no barrier.
      return p.completed({.width = warp_size / 2, .lanes = 2, .groups = 2 * usual.groups}, share);
    }
    const int block_bytes = max_block_threads * share.outputs * p.traits.state_bytes;
    if (usual.splits == 1 || block_bytes > p.device.block_shared_bytes()) {
      return usual;
    }
    // Narrower blocks are more, and may so save the splits and their second kernel. They must take
    // this much of the card.
    constexpr double min_fill = 0.9;
    const std::int64_t batches = divide_up(p.shape.length(), share.batch);
    const std::int64_t resident =
        p.resident_blocks(share.min_blocks, max_block_threads, block_bytes);
    const int load_bytes = share.outputs * p.traits.element_bytes;
    for (int width = fitting(line_bytes / 2, load_bytes, warp_size); width < usual.width;
         width *= 2) {
      const int lanes = power_of_two_down(2 * batches - 1, max_block_threads / width);
      const std::int64_t blocks = divide_up(share.threads, width);
      // Half a cache line at a time is enough only where latency counts, and not bandwidth.
      const bool is_small = batches <= std::int64_t{2} * lanes;
      const bool fills_card = width * load_bytes >= line_bytes &&
                              waves_of(blocks, resident) >= min_fill &&
                              batches <= std::int64_t{lanes} * max_chain;
      if (blocks <= resident * (max_block_threads / (width * lanes)) && (is_small || fills_card)) {
        return p.completed(
            {.width = width, .lanes = lanes, .groups = std::max(warp_size / (width * lanes), 1)},
            share);
      }
    }
    return usual;
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

/// A thread's columns lie a block's width apart, and each element has a load of its own.
struct ColumnsKernel {
  static constexpr const char* name = "columns";
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& /*traits*/) { return true; }

  static constexpr int columns(const KernelTraits& traits) {
    return std::min({4, fitting(64, traits.state_bytes, 8), thread_work(traits).strided_loads});
  }

  /// Runs that are read best by neighbouring threads that take neighbouring outputs: short ones
  /// that fit a pack, or of which an output has many. Lanes that keep the order read far apart, so
  /// there the outputs alone must make a warp's loads adjacent.
  static bool has_tiny_runs(const Planning& p) {
    const Dim run = p.shape.reduced.fastest();
    if (!p.runs_alternate() || run.extent > 16) {
      return false;
    }
    const bool fits_pack = run.extent * p.traits.element_bytes <= pack_bytes;
    return p.traits.ordered ? fits_pack && p.shape.outputs() >= warp_size / 2
                            : fits_pack || p.shape.reduced.slower().size >= 8;
  }

  static std::optional<Plan> plan(const Planning& p) {
    const Shape& shape = p.shape;
    const int each = columns(p.traits);
    const ThreadShare share = p.share(each, p.work.strided_loads / each);
    // A thread works out one offset for all its columns. Few outputs make the block narrower, so
    // that no column stays empty.
    const auto narrow = [&](std::int64_t width) {
      return p.spread(share, static_cast<int>(std::min(width, share.threads)));
    };
    if (!p.traits.ordered && has_tiny_runs(p)) {
      const auto run_bytes =
          static_cast<int>(shape.reduced.fastest().extent) * p.traits.element_bytes;
      return narrow(fitting(2 * line_bytes, run_bytes, warp_size));
    }
    if (shape.abreast() >= warp_size) {
      return p.spread(share, p.width_for(each));
    }
    if (p.is_short()) {
      return p.spread(share, warp_size);
    }
    // There an element's offset takes more work than the element does.
    if (!p.traits.ordered && shape.across_outputs() && shape.reduced.rank > 1 &&
        p.traits.element_bytes <= word_bytes && !p.has_large_state()) {
      return narrow(shape.abreast());
    }
    return {};
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

/// A thread has one column. This takes any job of one array.
struct StridedKernel {
  static constexpr const char* name = "strided";

  static Plan plan(const Planning& p) {
    const bool takes_outputs_abreast = p.shape.length() > 0 && ColumnsKernel::has_tiny_runs(p);
    return p.spread(p.share(1, p.work.strided_loads),
                    takes_outputs_abreast ? warp_size : p.width_for(1));
  }

  template <bool Whole, class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

struct Shares {
  std::int64_t outputs;
  /// Every lane takes this many elements, and the first `longer_lanes` take one more.
  std::int64_t steps;
  int longer_lanes;
  int lane_bits;
};

/// Loads a thread's columns as they lie, `Loads` rows at a time.
template <int Columns, int Loads, bool Wide> struct DirectLoads {
  static constexpr int columns = Columns;

  __device__ __forceinline__ OwnOutputs outputs_of(std::int64_t group, std::int64_t outputs) const {
    const int spacing = Wide ? 1 : blockDim.x;
    const std::int64_t first = group * (Columns * blockDim.x) + threadIdx.x * (Wide ? Columns : 1);
    return {first, spacing,
            static_cast<int>(min(outputs - first, std::int64_t{Columns * spacing}))};
  }

  template <class R, class T, class Map>
  __device__ __forceinline__ void take(const R& reducer, typename R::State (&states)[Columns],
                                       const Input<T, Map>& input, const OwnOutputs& outputs,
                                       std::int64_t index, int step, std::int64_t left) const {
    ColumnWalk<T, Columns, Wide> walk{.index = index, .step = step, .left = left};
    outputs.find_tops(input, walk.tops);
    walk.template take_all<Loads>(reducer, states, input.reduced);
  }
};

template <class Loader, class R, class T, class Map, class Out>
__global__ void __launch_bounds__(max_block_threads, work_for<R, T>.min_blocks)
    columns_kernel(const __grid_constant__ Shares shares, const __grid_constant__ Loader loader,
                   const __grid_constant__ Input<T, Map> input, const __grid_constant__ R reducer,
                   const __grid_constant__ Destination<typename R::State, Out> destination) {
  release_finish_kernel();
  const Place place(shares.lane_bits);
  const OwnOutputs own = loader.outputs_of(place.group, shares.outputs);
  typename R::State states[Loader::columns];
#pragma unroll
  for (auto& state : states) {
    state = reducer.identity();
  }
  if (own.limit > 0) {
    const int lane = blockIdx.y * place.lanes + place.lane;
    const std::int64_t left = shares.steps + (lane < shares.longer_lanes ? 1 : 0);
    if constexpr (Ordered<R>) {
      loader.take(reducer, states, input, own, lane * shares.steps + min(lane, shares.longer_lanes),
                  1, left);
    } else {
      loader.take(reducer, states, input, own, lane, static_cast<int>(gridDim.y) * place.lanes,
                  left);
    }
  }
  if (place.lanes > 1) {
    combine_lanes(reducer, states, place.lanes);
  }
  if (place.lane == 0) {
    destination.store(reducer, own.first, own.spacing, own.limit, blockIdx.y, states);
  }
}

template <class Loader, class R, class T, class Out, class Map>
void launch_columns(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job,
                    const Loader& loader, const Input<T, Map>& input) {
  const int lanes = plan.lanes * plan.splits;
  const Shares shares{job.shape.outputs(), job.shape.length() / lanes,
                      static_cast<int>(job.shape.length() % lanes), log2_of(plan.lanes)};
  launch_in_splits(workspace, plan, job, columns_kernel<Loader, R, T, Map, Out>, shares, loader,
                   input, job.reducer);
}

template <class R, class T, class Out>
void WideColumnsKernel::run(Workspace& workspace, const Plan& plan,
                            const Reduction<R, T, Out>& job) {
  constexpr ThreadWork work = work_for<R, T>;
  launch_columns(workspace, plan, job,
                 DirectLoads<work.wide_columns, work.wide_column_loads, true>{}, job.input);
}

template <class R, class T, class Out>
void ColumnsKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  constexpr int each = columns(kernel_traits<R, T>());
  launch_columns(workspace, plan, job,
                 DirectLoads<each, work_for<R, T>.strided_loads / each, false>{}, job.input);
}

template <bool Whole, class R, class T, class Out>
void StridedKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  launch_columns(workspace, plan, job, DirectLoads<1, work_for<R, T>.strided_loads, false>{},
                 job.input);
}

#endif

} // namespace truefold::detail::cuda
