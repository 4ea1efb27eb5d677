// One sum of many adjacent floats. They arrive too fast for a ledger, so each thread first adds them
// to one of 16 doubles of its own, which the top four bits of the exponent choose.
#pragma once

#include <truefold/backends/cuda/exact/directed.cuh>
#include <truefold/backends/cuda/exact/shared_ledger.cuh>

namespace truefold::detail::cuda {

struct FloatBins {
  using Format = TermFormat<float, 1>;
  struct State {};
  /// A bin's floats span 39 bits, so a double adds 2^14 of them without rounding. Half of that
  /// leaves room for a thread's uneven share.
  static constexpr int capacity = 1 << 13;

  double* own = reinterpret_cast<double*>(SharedLedger<Format>::sums() + 1) + threadIdx.x;

  __device__ __forceinline__ double& bin(unsigned number) const { return own[number * bins_threads]; }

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

  /// Moves the bins to the ledger.
  __device__ __forceinline__ void deposit(Tally& tally) const {
    const Column<Format, true> column;
#pragma unroll 4
    for (int number = 0; number < float_bin_count; ++number) {
      const double total = bin(number);
      const auto sign = static_cast<unsigned>(from_bits<std::uint64_t>(total) >> 63U);
      tally.signs &= sign;
      if (magnitude_bits(total) >= FloatFormat<double>::infinity) {
        tally.infinities |= infinities_of(Summand<TermFormat<double, 1>>{{total}}, sign);
      } else if (total != 0) {
        const int position = 16 * number;
        const auto scale = from_bits<double>(
            std::int64_t{FloatFormat<double>::bias - Format::unit_exponent - position} << 52);
        const auto units = static_cast<std::uint64_t>(fabs(total) * scale);
        const auto low = static_cast<std::uint32_t>(units);
        const auto high = static_cast<std::uint32_t>(units >> 32U);
        const std::uint32_t words[] = {shift_in(low, 0, position), shift_in(high, low, position),
                                       shift_in(0, high, position)};
        if (const unsigned carry = column.add(sign, position / 32, words); carry != 0) {
          column.ripple(sign, position / 32 + 3, carry);
        }
      }
    }
  }
};

template <class Results>
__global__ void __launch_bounds__(bins_threads, bins_blocks)
    float_bins_kernel(const float* data, std::int64_t length,
                      const __grid_constant__ Results results, WideSum<FloatBins::Format>* record) {
  const SharedLedger<FloatBins::Format> ledger(1);
  const FloatBins bins;
  const std::int64_t stretch = std::int64_t{gridDim.x} * bins_threads * FloatBins::capacity;
  Tally tally;
#pragma unroll 1
  for (std::int64_t first = 0; first < length; first += stretch) {
    fold_run(bins, Run<float>{data + first, min(stretch, length - first)}, threadIdx.x,
             bins_threads, blockIdx.x, gridDim.x);
    bins.deposit(tally);
  }
  tally.count = blockIdx.x == 0 && threadIdx.x == 0 ? length : 0;
  if (ledger.settle(tally, 1, record, gridDim.x) && threadIdx.x == 0) {
    results.store(0, *ledger.sums());
  }
}

} // namespace truefold::detail::cuda
