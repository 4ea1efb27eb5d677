// Carries states from other blocks to one that collects them, inside a kernel.
#pragma once

#include <truefold/backends/cuda/warp/shuffle.cuh>

namespace truefold::detail::cuda {

/// A state on its way. Each word holds four of its bytes beside a flag, and is written in one
/// piece. So a word says by itself that it has arrived, and neither side needs a fence or a
/// counter, each of which would cost a round trip to memory.
template <class State> class BlockPartial {
public:
  /// No state: posting it empties a block's place.
  BlockPartial() = default;

  __device__ __forceinline__ explicit BlockPartial(const State& state) {
    std::uint32_t parts[word_count] = {};
    std::memcpy(parts, &state, sizeof(State));
#pragma unroll
    for (int i = 0; i < word_count; ++i) {
      words_[i] = flag | parts[i];
    }
  }

  __device__ __forceinline__ void post(std::uint64_t* block_partials, int block) const {
#pragma unroll
    for (int i = 0; i < word_count; i += 2) {
      ptx::store_relaxed(block_partials + block * word_count + i, words_[i], words_[i + 1]);
    }
  }

  __device__ __forceinline__ void fetch(const std::uint64_t* block_partials, int block) {
#pragma unroll
    for (int i = 0; i < word_count; i += 2) {
      ptx::load_relaxed(block_partials + block * word_count + i, words_[i], words_[i + 1]);
    }
  }

  __device__ __forceinline__ bool has_arrived() const {
    std::uint64_t flags = flag;
#pragma unroll
    for (const std::uint64_t word : words_) {
      flags &= word;
    }
    return flags != 0;
  }

  __device__ __forceinline__ void read(State& state) const {
    std::uint32_t parts[word_count];
#pragma unroll
    for (int i = 0; i < word_count; ++i) {
      parts[i] = static_cast<std::uint32_t>(words_[i]);
    }
    std::memcpy(static_cast<void*>(&state), parts, sizeof(State));
  }

private:
  static constexpr int word_count = block_partial_bytes(sizeof(State)) / sizeof(std::uint64_t);
  static constexpr std::uint64_t flag = std::uint64_t{1} << 32;
  std::uint64_t words_[word_count] = {};
};

/// The block's threads wait for the first `blocks` partials, add them to their states, and leave
/// the places empty for the next kernel.
template <class R, class State>
__device__ __forceinline__ void collect_partials(const R& reducer, State& state,
                                                 std::uint64_t* block_partials, int blocks) {
  constexpr int at_once = partials_at_once(sizeof(State));
  const int threads = blockDim.x;
#pragma unroll 1
  for (int first = threadIdx.x; first < blocks; first += at_once * threads) {
    BlockPartial<State> partials[at_once];
    for (bool complete = false; !complete;) {
      complete = true;
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        if (first + i * threads < blocks) {
          partials[i].fetch(block_partials, first + i * threads);
        }
      }
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        complete &= first + i * threads >= blocks || partials[i].has_arrived();
      }
    }
#pragma unroll
    for (int i = 0; i < at_once; ++i) {
      if (first + i * threads < blocks) {
        BlockPartial<State>().post(block_partials, first + i * threads);
        State share = state;
        partials[i].read(share);
        state = reducer.combine(state, share);
      }
    }
  }
}

} // namespace truefold::detail::cuda
