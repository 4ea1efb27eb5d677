// Many outputs, or short ones: a thread sums a whole output in a digit set of its own.
#pragma once

#include <truefold/backends/cuda/exact/plan.hpp>

#ifdef __CUDACC__
#include <truefold/backends/cuda/exact/float_levels.cuh>
#include <truefold/backends/cuda/exact/second_pass.cuh>
#include <truefold/backends/gpu/load/packs.hpp>
#include <truefold/detail/job/strided_walk.hpp>
#endif

namespace truefold::detail::cuda {

inline constexpr int max_own_threads = 128;
inline constexpr int min_own_blocks = 6;
/// Up to this length, a block's set-up and merging cost more than one thread's walk.
inline constexpr std::int64_t max_own_length = 256;

struct PerThreadKernel {
  static constexpr const char* name = "superaccumulator per thread";

  static ExactPlan geometry(const ExactWalk& walk, int words, const DeviceLimits& device) {
    const int warp_bytes = words * warp_size * 4;
    const int warps = fitting(max_block_shared_bytes, warp_bytes, max_own_threads / warp_size);
    ExactPlan plan{name, walk, 0, 1, warps * warp_size, warps * warp_bytes};
    plan.blocks = at_most(divide_up(walk.outputs, plan.threads),
                          plan.resident(min_own_blocks * max_own_threads, device));
    return plan;
  }

  static std::optional<ExactPlan> plan(const ExactPlanning& p) {
    // From this length on, a block reads a row better than a thread does.
    constexpr std::int64_t min_block_row = 2048;
    const ExactPlan plan = geometry(p.walk(), p.words, p.device);
    const std::int64_t room = plan.resident(min_own_blocks * max_own_threads, p.device);
    // A block takes a tile of columns at once, so there its set-up and merging count for less.
    const bool has_enough = p.shape.across_outputs() ? plan.blocks >= room
                                                     : 3 * std::int64_t{plan.blocks} >= room &&
                                                           p.shape.length() < min_block_row;
    return p.follows_first_pass && (p.shape.length() <= max_own_length || has_enough)
               ? std::optional(plan)
               : std::nullopt;
  }

  template <class Job, class Results>
  static void run(Workspace& workspace, const ExactPlan& plan, const Job& job,
                  const Results& results);
};

#ifdef __CUDACC__

/// One thread's signed digits, each stored with 2^31 added. So the digit set is one unsigned
/// number, and a sum that changes sign borrows from no higher word.
template <class Format> struct ThreadDigits {
  static constexpr std::uint32_t zero = 1U << 31U;

  std::uint32_t* words = shared_memory<std::uint32_t>() + threadIdx.x % warp_size +
                         threadIdx.x / warp_size * (Format::words * warp_size);

  __device__ __forceinline__ std::uint32_t& at(unsigned row) const {
    return words[row * warp_size];
  }

  __device__ __forceinline__ void clear() const {
#pragma unroll 4
    for (int row = 0; row < Format::words; ++row) {
      at(row) = zero;
    }
  }

  template <int Count>
  __device__ __forceinline__ bool add(unsigned sign, unsigned first,
                                      const std::uint32_t (&term)[Count]) const {
    std::uint32_t* const own = &at(first);
    std::uint64_t total = std::uint64_t{sign} << 32U;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      total = (total >> 32U) + own[i * warp_size] + (term[i] ^ (0 - sign));
      own[i * warp_size] = static_cast<std::uint32_t>(total);
    }
    return total >> 32U != sign;
  }

  __device__ __forceinline__ void ripple(unsigned sign, unsigned row) const {
#pragma unroll 1
    while ((at(row++) += 1 - 2 * sign) == 0 - sign) {
    }
  }
};

/// A digit set as the rounding reads it. That and the clearing visit only the words that terms have
/// reached, so a short sum costs little even in a format of many words.
template <class Format> class UsedDigits {
public:
  __device__ __forceinline__ explicit UsedDigits(unsigned groups) : groups_(groups) {}

  __device__ __forceinline__ std::int64_t operator[](int i) const {
    return static_cast<std::int32_t>(digits_.at(i) ^ digits_.zero);
  }

  __device__ __forceinline__ int below(int end) const {
    int found = -1;
    unsigned left = groups_ & ~0U >> (31 - min(unsigned(end - 1) / group, 31U));
#pragma unroll 1
    while (left != 0 && found < 0) {
      const int first = take_highest(left);
#pragma unroll
      for (int i = 0; i < reach; ++i) {
        found = digits_.at(first + i) != digits_.zero && first + i < end ? first + i : found;
      }
    }
    return found;
  }

  __device__ __forceinline__ void clear() const {
#pragma unroll 1
    for (unsigned left = groups_; left != 0;) {
      const int first = take_highest(left);
#pragma unroll
      for (int i = 0; i < reach; ++i) {
        digits_.at(first + i) = digits_.zero;
      }
    }
  }

private:
  static constexpr int group = group_words<Format>;
  /// A term's carry ends one word beyond it, or goes on through the words of other terms.
  static constexpr int reach = group + Format::term_words;
  static_assert(last_first_word<Format> / group * group + reach <= Format::words);

  /// Returns that group's first word.
  __device__ __forceinline__ static int take_highest(unsigned& groups) {
    const int number = highest_bit(groups);
    groups ^= 1U << number;
    return number * group;
  }

  ThreadDigits<Format> digits_;
  unsigned groups_;
};

template <class Task> struct ThreadAdder : DigitAdder<Task, ThreadDigits> {
  /// Rounds what the thread has added, and leaves its digit set clear.
  __device__ __forceinline__ static auto settle(const Tally& tally) {
    using Format = typename Task::Format;
    const UsedDigits<Format> digits(tally.groups);
    const auto result = round_sum<typename Format::Number, Task::is_mean, Format>(
        digits, tally.marks(), tally.count);
    digits.clear();
    return result;
  }
};

/// R is an ThreadAdder, or FloatLevels.
template <class R, class T, class Out>
__global__ void __launch_bounds__(max_own_threads, min_own_blocks)
    per_thread_kernel(const __grid_constant__ ExactWalk walk,
                      const __grid_constant__ Input<T> input, const __grid_constant__ R reducer,
                      const __grid_constant__ PartResultsOf<R, Out> results) {
  if (!has_doubts(results.doubts)) {
    return;
  }
  retire_doubts(results.doubts);
  ThreadDigits<typename R::Format>().clear();
  using Number = typename R::Format::Number;
  const int step = gridDim.x * blockDim.x;
  std::int64_t output = blockIdx.x * blockDim.x + threadIdx.x;
  // The next output's mark arrives while this one is summed.
  Number* next = &results[min(output, walk.outputs - 1)];
  Number mark = output < walk.outputs ? *next : 0;
#pragma unroll 1
  for (; output < walk.outputs; output += step) {
    Number* const place = next;
    const bool wanted = is_doubtful(mark);
    if (output + step < walk.outputs) {
      next = &results[output + step];
      mark = *next;
    }
    if (!wanted) {
      continue;
    }
    typename R::State state;
    if (walk.length <= max_tiny_length) {
      state = fold_strided<max_tiny_length>(reducer, input, output, 0, 1,
                                            min(walk.length, std::int64_t{max_tiny_length}));
    } else if (!walk.in_packs) {
      state = fold_strided<exact_loads>(reducer, input, output, 0, 1, walk.length);
    } else if constexpr (Stored<T>) {
      const Run<T> row{input.data + input.kept(output), walk.length, output};
      state = fold_run(reducer, row, 0, 1, 0, 1);
    }
    *place = R::settle(state);
  }
}

template <class Job, class Results>
void PerThreadKernel::run(Workspace& workspace, const ExactPlan& plan, const Job& job,
                          const Results& results) {
  const auto launch_with = [&]<class R, class T, class Out>(const Reduction<R, T, Out>& own) {
    launch_early<per_thread_kernel<R, T, Out>>(workspace, name, grid_of(plan), plan.walk, own.input,
                                               for_part(own.reducer, results.part), results);
  };
  using Task = typename Results::Task;
  if constexpr (SuitsLevels<Task>) {
    if (plan.walk.length <= FloatLevels<Task>::max_terms) {
      return launch_with(kernel_form_by<FloatLevels>(job));
    }
  }
  launch_with(kernel_form_by<ThreadAdder>(job));
}

#endif

} // namespace truefold::detail::cuda
