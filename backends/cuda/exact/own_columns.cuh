// Many outputs, or short ones: a thread sums a whole output in a column of its own.
#pragma once

#include <truefold/backends/cuda/exact/second_pass.cuh>
#include <truefold/backends/cuda/packs.cuh>
#include <truefold/detail/strided_walk.hpp>

namespace truefold::detail::cuda {

/// A column as the rounding reads it. That and the clearing visit only the groups of words that
/// terms have reached, so a short sum costs little even in a format of many words.
template <class Format> class OwnDigits {
public:
  __device__ __forceinline__ explicit OwnDigits(unsigned first_groups) {
    // A term's carry reaches one word beyond it, or goes on through the words of other terms.
#pragma unroll
    for (int further = 0; further < 1 + (Format::term_words + group - 1) / group; ++further) {
      groups_ |= std::uint64_t{first_groups} << further;
    }
  }

  __device__ __forceinline__ std::int64_t operator[](int i) const {
    return std::int64_t{column_.at(0, i)} - column_.at(1, i);
  }

  __device__ __forceinline__ int below(int i) const {
    const std::uint64_t lower = groups_ & ((std::uint64_t{1} << unsigned(i + group - 1) / group) - 1);
    return lower == 0 ? -1 : min(i, (highest_set_bit(lower) + 1) * group) - 1;
  }

  __device__ __forceinline__ void clear() const {
#pragma unroll 1
    for (std::uint64_t left = groups_; left != 0;) {
      const int number = highest_set_bit(left);
      left ^= std::uint64_t{1} << number;
#pragma unroll
      for (int i = 0; i < group; ++i) {
        if (Format::words % group == 0 || number * group + i < Format::words) {
          column_.at(0, number * group + i) = column_.at(1, number * group + i) = 0;
        }
      }
    }
  }

private:
  static constexpr int group = group_words<Format>;
  Column<Format, false> column_;
  std::uint64_t groups_ = 0;
};

template <class Format> __device__ __forceinline__ void clear_own_column() {
  const Column<Format, false> column;
#pragma unroll 4
  for (int row = 0; row < Format::words; ++row) {
    column.at(0, row) = column.at(1, row) = 0;
  }
}

/// Rounds what the thread has deposited, and leaves its column clear.
template <class Task>
__device__ __forceinline__ auto settle_own_column(const Tally& tally) {
  using Format = typename Task::Format;
  const OwnDigits<Format> digits(tally.groups);
  const auto result = round_sum<typename Format::Number, Task::is_mean, Format>(
      digits, tally.marks(), tally.count);
  digits.clear();
  return result;
}

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_own_threads, min_own_blocks)
    own_columns_kernel(const __grid_constant__ LedgerWalk walk,
                       const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                       const __grid_constant__ PartResultsOf<R, Out> results) {
  if (!has_doubts(results.doubts)) {
    return;
  }
  retire_doubts(results.doubts);
  clear_own_column<typename R::Format>();
#pragma unroll 1
  for (std::int64_t output = blockIdx.x * blockDim.x + threadIdx.x; output < walk.outputs;
       output += gridDim.x * blockDim.x) {
    if (!results.wants(output)) {
      continue;
    }
    Tally tally;
    if (walk.in_packs) {
      if constexpr (Stored<T>) {
        const Run<T> row{input.data + input.kept(output), walk.length, output};
        tally = fold_run(reducer, row, 0, 1, 0, 1);
      }
    } else {
      tally = fold_strided<ledger_loads>(reducer, input, output, 0, 1, walk.length);
    }
    results[output] = settle_own_column<typename R::Task>(tally);
  }
}

} // namespace truefold::detail::cuda
