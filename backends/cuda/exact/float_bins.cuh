// One sum of many adjacent floats. They arrive too fast for the digits, so each thread first adds
// them to one of 16 doubles of its own, which the top four bits of the exponent choose.
#pragma once

#include <truefold/backends/cuda/exact/per_block.cuh>

#ifdef __CUDACC__
#include <truefold/backends/cuda/exact/directed.cuh>
#endif

namespace truefold::detail::cuda {

inline constexpr int float_bin_count = 16;
inline constexpr int bins_threads = 256;
inline constexpr int bins_blocks = 4;
inline constexpr int bins_loads = 8;

struct FloatBinsKernel {
  static constexpr const char* name = "float bins";

  static std::optional<ExactPlan> plan(const ExactPlanning& p) {
    if (!p.plain_floats || p.follows_first_pass || !suits_one_pass(p.shape, p.traits, p.device)) {
      return {};
    }
    constexpr int bin_bytes = bins_threads * float_bin_count * int{sizeof(double)};
    const int sum_bytes = superaccumulator_bytes(p.words);
    ExactPlan plan{name,
                   p.walk(),
                   0,
                   1,
                   bins_threads,
                   block_digit_bytes(p.words) + sum_bytes + bin_bytes,
                   static_cast<std::size_t>(sum_bytes)};
    plan.blocks = static_cast<int>(plan.resident(bins_blocks * bins_threads, p.device));
    return plan;
  }

  template <class Results>
  static void run(Workspace& workspace, const ExactPlan& plan, const float* data,
                  const Results& results);
};

#ifdef __CUDACC__

struct FloatBins {
  using Format = TermFormat<float, 1>;
  struct State {};
  /// A bin's floats span 39 bits, so a double adds 2^14 of them without rounding. Half of that
  /// leaves room for a thread's uneven share.
  static constexpr int capacity = 1 << 13;

  __device__ __forceinline__ static double* all() {
    return reinterpret_cast<double*>(BlockSuperaccumulators<Format>::sums() + 1);
  }
  __device__ __forceinline__ static double& bin(unsigned number) {
    return all()[number * bins_threads + threadIdx.x];
  }

  __device__ __forceinline__ State identity() const {
#pragma unroll
    for (int number = 0; number < float_bin_count; ++number) {
      bin(number) = -0.0;
    }
    return {};
  }

  template <class Batch>
  __device__ __forceinline__ void accumulate(State& /*state*/, const Batch& batch) const {
#pragma unroll
    for (int i = 0; i < Batch::size; ++i) {
      if (batch.present(i)) {
        double& chosen = bin(from_bits<std::uint32_t>(batch[i]) >> 27U & 15U);
        chosen = Directed::add(chosen, float_to_double(batch[i]));
      }
    }
  }

  /// Moves all the block's bins to its digits. A warp takes the bins of one number at a time.
  __device__ __forceinline__ void flush(Tally& tally) const {
    __syncthreads();
#pragma unroll 1
    for (int number = threadIdx.x / warp_size; number < float_bin_count;
         number += bins_threads / warp_size) {
      const int position = 16 * number;
      const auto scale = from_bits<double>(
          std::int64_t{FloatFormat<double>::bias - Format::unit_exponent - position} << 52);
      // The rounded sum tells only of infinities and signs.
      double rounded = -0.0;
      std::int64_t units = 0;
#pragma unroll 4
      for (unsigned thread = threadIdx.x % warp_size; thread < bins_threads; thread += warp_size) {
        const double total = all()[number * bins_threads + thread];
        rounded = Directed::add(rounded, total);
        units = static_cast<std::int64_t>(static_cast<std::uint64_t>(units) +
                                          __double2ll_rn(total * scale));
      }
      const auto sign = static_cast<unsigned>(from_bits<std::uint64_t>(rounded) >> 63U);
      tally.signs &= sign;
      if (magnitude_bits(rounded) >= FloatFormat<double>::infinity) {
        tally.infinities |= infinities_of(Summand<TermFormat<double, 1>>{{rounded}}, sign);
      } else if (units != 0) {
        const auto low = static_cast<std::uint32_t>(llabs(units));
        const auto high = static_cast<std::uint32_t>(llabs(units) >> 32U);
        const std::uint32_t words[] = {shift_in(low, 0, position), shift_in(high, low, position),
                                       shift_in(0, high, position)};
        if (const BlockDigits<Format> column{}; column.add(units < 0, position / 32, words)) {
          column.ripple(units < 0, position / 32 + 3);
        }
      }
    }
    __syncthreads();
  }
};

template <class Results>
__global__ void __launch_bounds__(bins_threads, bins_blocks)
    float_bins_kernel(const float* data, std::int64_t length,
                      const __grid_constant__ Results results,
                      Superaccumulator<FloatBins::Format>* record) {
  const BlockSuperaccumulators<FloatBins::Format> block_sums(1);
  const FloatBins bins;
  const std::int64_t stretch = std::int64_t{gridDim.x} * bins_threads * FloatBins::capacity;
  Tally tally;
#pragma unroll 1
  for (std::int64_t first = 0; first < length; first += stretch) {
    fold_run<bins_loads>(bins, Run<float>{data + first, min(stretch, length - first)}, threadIdx.x,
                         bins_threads, blockIdx.x, gridDim.x);
    bins.flush(tally);
  }
  tally.count = blockIdx.x == 0 && threadIdx.x == 0 ? length : 0;
  if (block_sums.settle(tally, 1, record, gridDim.x) && threadIdx.x == 0) {
    results.store(0, *block_sums.sums());
  }
}

template <class Results>
void FloatBinsKernel::run(Workspace& workspace, const ExactPlan& plan, const float* data,
                          const Results& results) {
  launch(workspace, name, grid_of(plan), float_bins_kernel<Results>, data, plan.walk.length,
         results, records_for<FloatBins::Format>(workspace, plan));
}

#endif

} // namespace truefold::detail::cuda
