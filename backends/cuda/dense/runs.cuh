// Outputs whose elements lie in several runs, such as the inside of a halo. Lanes take the aligned
// packs that cover those runs, and leave out the elements of a pack that lie beyond its run's ends.
#pragma once

#include <truefold/backends/cuda/dense/columns.cuh>
#include <truefold/backends/cuda/dense/rows.cuh>

#include <numeric>

#ifdef __CUDACC__
#include <climits>
#endif

namespace truefold::detail::cuda {

struct RunsKernel {
  static constexpr const char* name = "runs";
  static constexpr bool takes_one_output = true;

  static constexpr bool exists_for(const KernelTraits& traits) {
    return !traits.ordered && thread_work(traits).pack_width > 1;
  }

  /// The packs in a batch, which also keeps each element's presence.
  static constexpr int loads(const KernelTraits& traits) {
    return fitting(16, thread_work(traits).pack_width,
                   traits.state_bytes > max_small_state_bytes ? 2 : 4);
  }

  /// The aligned packs that cover a run, wherever it starts.
  static std::int64_t packs_per_run(const Shape& shape, const KernelTraits& traits) {
    const int width = thread_work(traits).pack_width;
    // The runs' starts differ by multiples of this.
    std::int64_t step = width;
    for (const Dims& dims : {shape.kept, shape.reduced.slower()}) {
      for (int level = 0; level < dims.rank; ++level) {
        step = std::gcd(step, dims.dims[level].stride);
      }
    }
    const auto first = static_cast<std::int64_t>(traits.address / traits.element_bytes % step);
    return divide_up(width - step + first + shape.reduced.fastest().extent, width);
  }

  static std::optional<Plan> plan(const Planning& p) {
    // An output's elements and offsets are counted in 32 bits.
    constexpr std::int64_t max_reach = std::int64_t{1} << 30;
    const Dims& reduced = p.shape.reduced;
    if (reduced.fastest().stride != 1 || reduced.rank == 1 || p.shape.across_outputs() ||
        std::max(reduced.size, reduced.reach()) >= max_reach || ColumnsKernel::has_tiny_runs(p)) {
      return {};
    }
    // A run of so few packs is too short to keep a warp's loads together.
    const std::int64_t packs = packs_per_run(p.shape, p.traits);
    const bool are_short = p.runs_alternate() && packs <= 4;
    // With two elements to a pack, finding the packs costs more than wide loads save.
    if (p.work.pack_width <= 2 && !are_short) {
      return {};
    }
    ThreadShare share = p.row_share(p.work.pack_width * loads(p.traits),
                                    reduced.slower().size * packs * p.work.pack_width);
    if (are_short) {
      // More lanes than that would read far apart, where more groups read side by side.
      share.most_lanes = power_of_two_down(
          std::max(2 * packs - 1, max_block_threads / p.shape.outputs()), max_block_threads);
    }
    return p.spread(share, 1);
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

template <class T> struct Runs {
  std::int64_t outputs;
  /// Of an output, and of each of its runs, whose last may be empty.
  int packs;
  int run_packs;
  /// Unused when `run_packs` is 1.
  Divisor by_run_packs;
  int run_length;
  /// From a run's number to its offset. It is narrow.
  IndexMap starts;
  /// No load leaves the array.
  const T* begin;
  const T* end;
};

template <class T, int Loads, int Width> struct RunsBatch {
  static constexpr int size = Loads * Width;
  Pack<T, Width> packs[Loads];
  /// Where each pack's run begins along the reduction, and where the pack begins in its run.
  int origins[Loads];
  int places[Loads];
  int run_length;
  std::int64_t output;

  __device__ __forceinline__ T operator[](int i) const {
    return packs[i / Width].values[i % Width];
  }
  __device__ __forceinline__ bool present(int i) const {
    return static_cast<unsigned>(places[i / Width] + i % Width) < static_cast<unsigned>(run_length);
  }
  __device__ __forceinline__ std::int64_t index(int i) const {
    int number = 0;
    // An index that is not a constant, or a choice that nvcc makes into one, would move the arrays
    // out of the registers.
#pragma unroll
    for (int load = 0; load < Loads; ++load) {
      number += (origins[load] + places[load]) * (load == i / Width ? 1 : 0);
    }
    return number + i % Width;
  }
  __device__ __forceinline__ bool rising() const { return true; }

  __device__ __forceinline__ int total() const
    requires BytesInWords<T, Width>
  {
    int sum = 0;
#pragma unroll
    for (int load = 0; load < Loads; ++load) {
      const unsigned presence =
          ~0U << max(-places[load], 0) & ~(~0U << min(run_length - places[load], Width));
#pragma unroll
      for (int word = 0; word < Width / 4; ++word) {
        // The product moves each of four bits to the bottom of a byte.
        const unsigned factors = (presence >> 4 * word & 0xfU) * 0x204081U & 0x01010101U;
        sum = add_bytes<T>(sum, from_bits<Pack<unsigned, Width / 4>>(packs[load]).values[word],
                           factors);
      }
    }
    return sum;
  }
};

template <class R, class T>
inline constexpr int run_loads = RunsKernel::loads(kernel_traits<R, T>());

template <int Count> struct RunNumbers {
  static constexpr int size = Count;
  unsigned numbers[Count];
  __device__ __forceinline__ unsigned index(int i) const { return numbers[i]; }
};

template <class R, class T>
__device__ __forceinline__ typename R::State fold_runs(const R& reducer, const Runs<T>& runs,
                                                       const T* data, std::int64_t output, int lane,
                                                       int lanes) {
  constexpr int width = work_for<R, T>.pack_width;
  constexpr int loads = run_loads<R, T>;
  // Offsets count from the boundary at or before the output's first element.
  const auto lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(data) / sizeof(T) % width);
  const T* const base = data - lead;
  const int lowest = base < runs.begin ? width : 0;
  const auto highest = static_cast<int>(min(runs.end - base - width, std::ptrdiff_t{INT_MAX}));

  auto state = reducer.identity();
#pragma unroll 1
  for (int first = blockIdx.y * loads * lanes + lane; first < runs.packs;
       first += gridDim.y * loads * lanes) {
    RunNumbers<loads> run;
#pragma unroll
    for (int load = 0; load < loads; ++load) {
      const auto pack = static_cast<unsigned>(first + load * lanes);
      run.numbers[load] = runs.run_packs > 1 ? runs.by_run_packs.divide(pack) : pack;
    }
    int offsets[loads];
    runs.starts.offsets_of(run, offsets);

    RunsBatch<T, loads, width> batch{.run_length = runs.run_length, .output = output};
    bool at_an_end = false;
#pragma unroll
    for (int load = 0; load < loads; ++load) {
      const int pack = first + load * lanes;
      const unsigned start = lead + static_cast<unsigned>(offsets[load]);
      const auto place =
          static_cast<int>((pack - run.numbers[load] * runs.run_packs) * width - start % width);
      const bool wanted = pack < runs.packs && place < runs.run_length;
      offsets[load] = static_cast<int>(start + place);
      batch.origins[load] = static_cast<int>(run.numbers[load] * runs.run_length);
      batch.places[load] = wanted ? place : runs.run_length;
      const bool inside = offsets[load] >= lowest && offsets[load] <= highest;
      at_an_end |= wanted && !inside;
      if (wanted && inside) {
        batch.packs[load] = load_pack<width>(base + offsets[load]);
      }
    }
    if (at_an_end) {
#pragma unroll
      for (int i = 0; i < batch.size; ++i) {
        if (batch.present(i)) {
          batch.packs[i / width].values[i % width] = base[offsets[i / width] + i % width];
        }
      }
    }
    reducer.accumulate(state, batch);
  }
  return state;
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, work_for<R, T>.min_blocks)
    runs_kernel(const __grid_constant__ Runs<T> runs, int lane_bits,
                const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                const __grid_constant__ Destination<typename R::State, Out> destination) {
  reduce_in_groups(runs.outputs, lane_bits, reducer, destination,
                   [&](std::int64_t output, const Place& place) {
                     return fold_runs(reducer, runs, input.data + input.kept(output), output,
                                      place.lane, place.lanes);
                   });
}

template <class R, class T, class Out>
void RunsKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  const auto packs = static_cast<int>(packs_per_run(job.shape, kernel_traits_of(job)));
  const Dims starts = job.shape.reduced.slower();
  const Runs<T> runs{job.shape.outputs(),
                     static_cast<int>(starts.size) * packs,
                     packs,
                     packs > 1 ? Divisor(packs) : Divisor{},
                     static_cast<int>(job.shape.reduced.fastest().extent),
                     IndexMap(starts),
                     job.input.data,
                     job.input.data + job.shape.span()};
  launch_in_splits(workspace, plan, job, runs_kernel<R, T, Out>, runs, log2_of(plan.lanes),
                   job.input, job.reducer);
}

#endif

} // namespace truefold::detail::cuda
