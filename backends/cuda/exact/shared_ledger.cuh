// Few outputs, or long ones: a block sums a tile of outputs in one ledger, and several blocks may
// split a tile.
#pragma once

#include <truefold/backends/cuda/exact/second_pass.cuh>
#include <truefold/backends/cuda/packs.cuh>
#include <truefold/detail/strided_walk.hpp>

namespace truefold::detail::cuda {

/// A ledger has 32 columns, which all the block's warps share through atomics. Each holds two
/// unsigned numbers, for the positive and for the negative terms. A term carries at once, so
/// neither fills up.
template <class Format> struct SharedColumn {
  /// There are more than digits, for the other cells of a WideSum.
  static constexpr int rows = ledger_rows(Format::words);
  static constexpr int ledger_words = 2 * rows * warp_size;

  std::uint32_t* words = shared_memory<std::uint32_t>() + threadIdx.x % warp_size;

  __device__ __forceinline__ std::uint32_t& at(unsigned sign, unsigned row) const {
    return words[(sign * rows + row) * warp_size];
  }

  template <int Count>
  __device__ __forceinline__ bool add(unsigned sign, unsigned first,
                                      const std::uint32_t (&term)[Count]) const {
    std::uint32_t* const own = &at(sign, first);
    unsigned carry = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const std::uint32_t old = atomicAdd(&own[i * warp_size], term[i] + carry);
      carry = static_cast<unsigned>((std::uint64_t{old} + term[i] + carry) >> 32U);
    }
    return carry != 0;
  }

  __device__ __forceinline__ void ripple(unsigned sign, unsigned row) const {
    // A loop that an atomic ends looks like a lock to nvcc, and the warp then stays split for good.
#pragma unroll 1
    for (unsigned carry = 1; row < Format::words; ++row) {
      carry &= atomicAdd(&at(sign, row), carry) == ~0U ? 1U : 0U;
    }
  }
};

template <class Task> struct SharedDepositor : Depositor<Task, SharedColumn> {};

/// A block's ledger, and behind it a WideSum for each output. Column c belongs to output `c %
/// width`. The whole block calls each member.
template <class Format> class SharedLedger {
public:
  using Sum = WideSum<Format>;
  using Own = SharedColumn<Format>;
  static_assert(Own::rows == Sum::load && sizeof(Sum) == wide_sum_bytes(Format::words));

  __device__ __forceinline__ explicit SharedLedger(int width) : width_(width) {
    __syncthreads();
    for (int i = threadIdx.x; i < Own::ledger_words / 4; i += blockDim.x) {
      shared_memory<uint4>()[i] = {};
    }
    __syncthreads();
  }

  __device__ __forceinline__ static Sum* sums() {
    return reinterpret_cast<Sum*>(shared_memory<std::uint32_t>() + Own::ledger_words);
  }

  /// Ends the deposits. If there are several splits, they meet in `records`, one for each output,
  /// which are all zeros before and after. Returns whether this block has the whole `sums()`.
  __device__ __forceinline__ bool settle(const Tally& tally, int outputs, Sum* records,
                                         int splits) const {
    enter(tally);
    __syncthreads();
    for (int i = threadIdx.x; i < outputs * Own::rows; i += blockDim.x) {
      const int output = i / Own::rows;
      const int row = i % Own::rows;
      const std::int64_t cell = total_of(output, row);
      if (splits == 1) {
        sums()[output].cells[row] = cell;
      } else if (cell != 0) {
        atomicAdd(address_of(records[output], row), cell);
      }
    }
    if (splits > 1) {
      __threadfence();
      __syncthreads();
      unsigned long long* const tickets = address_of(*records, Sum::load);
      if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(tickets, 1) + 1 == unsigned(splits)) ==
          0) {
        return false;
      }
      __threadfence();
      for (int i = threadIdx.x; i < outputs * Sum::size; i += blockDim.x) {
        sums()[i / Sum::size].cells[i % Sum::size] =
            atomicExch(address_of(records[i / Sum::size], i % Sum::size), 0);
      }
    }
    __syncthreads();
    return true;
  }

private:
  /// A count goes in as two numbers, so that a column's warps cannot overflow it.
  static constexpr int count_split = 24;

  __device__ __forceinline__ static unsigned long long* address_of(Sum& sum, int cell) {
    return reinterpret_cast<unsigned long long*>(sum.cells + cell);
  }

  __device__ __forceinline__ static void enter(const Tally& tally) {
    const Own column{};
    atomicAdd(&column.at(0, Sum::count), static_cast<unsigned>(tally.count) % (1U << count_split));
    atomicAdd(&column.at(1, Sum::count), static_cast<unsigned>(tally.count >> count_split));
#pragma unroll
    for (int mark = 0; mark < Sum::mark_count; ++mark) {
      atomicAdd(&column.at(0, Sum::first_mark + mark), tally.marks() >> mark & 1U);
    }
  }

  __device__ __forceinline__ std::int64_t total_of(int output, int row) const {
    const std::uint32_t* const words = shared_memory<std::uint32_t>() + row * warp_size + output;
    const int columns = warp_size / width_;
    std::int64_t positive = 0;
    std::int64_t negative = 0;
    // Neighbouring rows start at different columns, and so in different banks.
#pragma unroll 8
    for (int i = 0, column = row % columns; i < columns; ++i) {
      positive += words[column * width_];
      negative += words[column * width_ + Own::rows * warp_size];
      column = column + 1 == columns ? 0 : column + 1;
    }
    return row == Sum::count ? positive + (negative << count_split) : positive - negative;
  }

  int width_;
};

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, min_shared_blocks)
    shared_ledger_kernel(const __grid_constant__ LedgerWalk walk,
                         const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                         const __grid_constant__ PartResultsOf<R, Out> results,
                         WideSum<typename R::Format>* records) {
  if (!has_doubts(results.doubts)) {
    return;
  }
  retire_doubts(results.doubts);
  const int place = threadIdx.x % warp_size % walk.width;
  const int column = threadIdx.x % warp_size / walk.width;
  const int columns = warp_size / walk.width;
  const int lane = threadIdx.x / warp_size * columns + column;
  const int lanes = blockDim.x / warp_size * columns;
#pragma unroll 1
  for (std::int64_t first = blockIdx.x * walk.width; first < walk.outputs;
       first += gridDim.x * walk.width) {
    const auto outputs = static_cast<int>(min(walk.outputs - first, std::int64_t{walk.width}));
    const std::int64_t output = first + place;
    const bool stores = threadIdx.x < outputs && results.wants(output);
    if (__syncthreads_or(stores) == 0) {
      continue;
    }
    const SharedLedger<typename R::Format> ledger(walk.width);
    Tally tally;
    if (walk.in_packs) {
      if constexpr (Stored<T>) {
        const Run<T> row{input.data + input.kept(output), walk.length, output};
        tally = fold_run(reducer, row, lane, lanes, blockIdx.y, gridDim.y);
      }
    } else if (place < outputs && column < columns) {
      tally = fold_strided<ledger_loads>(reducer, input, output, blockIdx.y * lanes + lane,
                                         gridDim.y * lanes, walk.length);
    }
    if (ledger.settle(tally, outputs, records + first, gridDim.y) && stores) {
      results.store(output, ledger.sums()[place]);
    }
  }
}

} // namespace truefold::detail::cuda
