// Few outputs, or long ones: a block sums a tile of outputs in shared digits, and several blocks
// may split a tile.
#pragma once

#include <truefold/backends/cuda/exact/plan.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/exact/second_pass.cuh>
#include <truefold/backends/gpu/load/packs.hpp>
#include <truefold/detail/job/strided_walk.hpp>
#endif

namespace truefold::detail::cuda {

inline constexpr int min_shared_blocks = 2;
/// A thread should have this many elements, to outweigh its part in the merging.
inline constexpr std::int64_t min_thread_elements = 16;

constexpr int block_digit_bytes(int words) { return 2 * digit_rows(words) * warp_size * 4; }

struct PerBlockKernel {
  static constexpr const char* name = "superaccumulator per block";
  static constexpr int most_threads = min_shared_blocks * max_block_threads;

  static ExactPlan geometry(const ExactWalk& walk, int words, const DeviceLimits& device) {
    const auto record_bytes =
        static_cast<std::size_t>(walk.outputs) * superaccumulator_bytes(words);
    const std::int64_t useful_warps = walk.length / (warp_size / walk.width) / min_thread_elements;
    const std::int64_t tiles = divide_up(walk.outputs, walk.width);
    ExactPlan plan{
        name, walk, 0, 1, 0, block_digit_bytes(words) + walk.width * superaccumulator_bytes(words)};
    // A block idles while it rounds. So blocks are as small as still fills the card for several
    // turns.
    int warps = 1;
    std::int64_t room = 0;
    for (;; warps *= 2) {
      plan.threads = warps * warp_size;
      room = plan.resident(most_threads, device);
      const bool fills_card =
          room * plan.threads >= std::int64_t{device.multiprocessors} * most_threads &&
          tiles >= 3 * room;
      if (fills_card || warps == max_block_warps ||
          (warps > 1 && std::int64_t{2} * warps > useful_warps)) {
        break;
      }
    }
    plan.blocks = at_most(tiles, room);
    if (record_bytes <= max_block_partials_bytes) {
      plan.splits = at_most(room / plan.blocks, useful_warps / warps);
      plan.record_bytes = plan.splits > 1 ? record_bytes : 0;
    }
    return plan;
  }

  /// It takes any job.
  static ExactPlan plan(const ExactPlanning& p) {
    ExactWalk walk = p.walk();
    walk.width =
        at_most(p.shape.inner(), fitting(max_block_shared_bytes - block_digit_bytes(p.words),
                                         superaccumulator_bytes(p.words), warp_size));
    // Where the splits' records would not fit, narrower tiles must fill the card.
    for (;; walk.width = (walk.width + 1) / 2) {
      const ExactPlan plan = geometry(walk, p.words, p.device);
      const bool fills_card =
          4 * std::int64_t{plan.blocks} * plan.splits >= 3 * plan.resident(most_threads, p.device);
      if (fills_card || walk.width == 1 || walk.width * p.traits.element_bytes < 2 * sector_bytes) {
        return plan;
      }
    }
  }

  template <class R, class T, class Out, class Results>
  static void run(Workspace& workspace, const ExactPlan& plan, const Reduction<R, T, Out>& job,
                  const Results& results);
};

#ifdef __CUDACC__

/// A block has 32 digit sets, which all the block's warps share through atomics. Each holds two
/// unsigned numbers, for the positive and for the negative terms. A term carries at once, so
/// neither fills up.
template <class Format> struct BlockDigits {
  /// There are more than digits, for the other cells of a Superaccumulator.
  static constexpr int rows = digit_rows(Format::words);
  static constexpr int digit_words = 2 * rows * warp_size;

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

template <class Task> struct BlockAdder : DigitAdder<Task, BlockDigits> {};

/// A block's digits, and behind them a Superaccumulator for each output. Digit set c belongs to
/// output `c % width`. The whole block calls each member.
template <class Format> class BlockSuperaccumulators {
public:
  using Sum = Superaccumulator<Format>;
  using Own = BlockDigits<Format>;
  static_assert(Own::rows == Sum::load && sizeof(Sum) == superaccumulator_bytes(Format::words));
  // Digits that leave no room in the usual shared memory get one output, and opt in to more.
  static_assert(block_digit_bytes(Format::words) + sizeof(Sum) <= max_opted_shared_bytes);

  __device__ __forceinline__ explicit BlockSuperaccumulators(int width) : width_(width) {
    __syncthreads();
    for (int i = threadIdx.x; i < Own::digit_words / 4; i += blockDim.x) {
      shared_memory<uint4>()[i] = {};
    }
    __syncthreads();
  }

  __device__ __forceinline__ static Sum* sums() {
    return reinterpret_cast<Sum*>(shared_memory<std::uint32_t>() + Own::digit_words);
  }

  /// Ends the additions. If there are several splits, they meet in `records`, one for each output,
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
  /// A count goes in as two numbers, so that a digit set's warps cannot overflow it.
  static constexpr int count_split = 24;

  __device__ __forceinline__ static unsigned long long* address_of(Sum& sum, int cell) {
    return reinterpret_cast<unsigned long long*>(sum.cells + cell);
  }

  __device__ __forceinline__ static void enter(const Tally& tally) {
    const Own set{};
    atomicAdd(&set.at(0, Sum::count), static_cast<unsigned>(tally.count) % (1U << count_split));
    atomicAdd(&set.at(1, Sum::count), static_cast<unsigned>(tally.count >> count_split));
#pragma unroll
    for (int mark = 0; mark < Sum::mark_count; ++mark) {
      atomicAdd(&set.at(0, Sum::first_mark + mark), tally.marks() >> mark & 1U);
    }
  }

  __device__ __forceinline__ std::int64_t total_of(int output, int row) const {
    const std::uint32_t* const words = shared_memory<std::uint32_t>() + row * warp_size + output;
    const int sets = warp_size / width_;
    std::int64_t positive = 0;
    std::int64_t negative = 0;
    // Neighbouring rows start at different digit sets, and so in different banks.
#pragma unroll 8
    for (int i = 0, set = row % sets; i < sets; ++i) {
      positive += words[set * width_];
      negative += words[set * width_ + Own::rows * warp_size];
      set = set + 1 == sets ? 0 : set + 1;
    }
    return row == Sum::count ? positive + (negative << count_split) : positive - negative;
  }

  int width_;
};

template <class R, class T, class Out>
__global__ void __launch_bounds__(max_block_threads, min_shared_blocks)
    per_block_kernel(const __grid_constant__ ExactWalk walk, const __grid_constant__ Input<T> input,
                     const __grid_constant__ R reducer,
                     const __grid_constant__ PartResultsOf<R, Out> results,
                     Superaccumulator<typename R::Format>* records) {
  if (!has_doubts(results.doubts)) {
    return;
  }
  retire_doubts(results.doubts);
  const int place = threadIdx.x % warp_size % walk.width;
  const int set = threadIdx.x % warp_size / walk.width;
  const int sets = warp_size / walk.width;
  const int lane = threadIdx.x / warp_size * sets + set;
  const int lanes = blockDim.x / warp_size * sets;
#pragma unroll 1
  for (std::int64_t first = blockIdx.x * walk.width; first < walk.outputs;
       first += gridDim.x * walk.width) {
    const auto outputs = static_cast<int>(min(walk.outputs - first, std::int64_t{walk.width}));
    const std::int64_t output = first + place;
    const bool stores = threadIdx.x < outputs && results.wants(output);
    if (__syncthreads_or(stores) == 0) {
      continue;
    }
    const BlockSuperaccumulators<typename R::Format> block_sums(walk.width);
    Tally tally;
    if (walk.in_packs) {
      if constexpr (Stored<T>) {
        const Run<T> row{input.data + input.kept(output), walk.length, output};
        tally = fold_run(reducer, row, lane, lanes, blockIdx.y, gridDim.y);
      }
    } else if (place < outputs && set < sets) {
      tally = fold_strided<exact_loads>(reducer, input, output, blockIdx.y * lanes + lane,
                                        gridDim.y * lanes, walk.length);
    }
    if (block_sums.settle(tally, outputs, records + first, gridDim.y) && stores) {
      results.store(output, block_sums.sums()[place]);
    }
  }
}

template <class R, class T, class Out, class Results>
void PerBlockKernel::run(Workspace& workspace, const ExactPlan& plan,
                         const Reduction<R, T, Out>& job, const Results& results) {
  launch_early<per_block_kernel<R, T, Out>>(workspace, name, grid_of(plan), plan.walk, job.input,
                                            for_part(job.reducer, results.part), results,
                                            records_for<typename R::Format>(workspace, plan));
}

#endif

} // namespace truefold::detail::cuda
