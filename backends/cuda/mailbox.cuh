// Carries states from other blocks to one that collects them, inside a kernel.
#pragma once

#include <truefold/backends/cuda/lanes.cuh>

namespace truefold::detail::cuda {

/// A state on its way. Each word holds four of its bytes beside a flag, and is written in one
/// piece. So a word says by itself that it has arrived, and neither side needs a fence or a
/// counter, each of which would cost a round trip to memory.
template <class State> class Letter {
public:
  /// No letter: posting it empties a mailbox.
  Letter() = default;

  __device__ __forceinline__ explicit Letter(const State& state) {
    std::uint32_t parts[word_count] = {};
    std::memcpy(parts, &state, sizeof(State));
#pragma unroll
    for (int i = 0; i < word_count; ++i) {
      words_[i] = flag | parts[i];
    }
  }

  __device__ __forceinline__ void post(std::uint64_t* mail, int box) const {
#pragma unroll
    for (int i = 0; i < word_count; i += 2) {
      asm volatile(
          "st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(mail + box * word_count + i),
          "l"(words_[i]), "l"(words_[i + 1])
          : "memory");
    }
  }

  __device__ __forceinline__ void fetch(const std::uint64_t* mail, int box) {
#pragma unroll
    for (int i = 0; i < word_count; i += 2) {
      asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(words_[i]), "=l"(words_[i + 1])
                   : "l"(mail + box * word_count + i)
                   : "memory");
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
  static constexpr int word_count = mailbox_bytes(sizeof(State)) / sizeof(std::uint64_t);
  static constexpr std::uint64_t flag = std::uint64_t{1} << 32;
  std::uint64_t words_[word_count] = {};
};

/// The block's threads wait for the first `boxes` letters, add them to their states, and leave the
/// mailboxes empty for the next kernel.
template <class R, class State>
__device__ __forceinline__ void collect_mail(const R& reducer, State& state, std::uint64_t* mail,
                                             int boxes) {
  constexpr int at_once = letters_at_once(sizeof(State));
  const int threads = blockDim.x;
#pragma unroll 1
  for (int first = threadIdx.x; first < boxes; first += at_once * threads) {
    Letter<State> letters[at_once];
    for (bool complete = false; !complete;) {
      complete = true;
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        if (first + i * threads < boxes) {
          letters[i].fetch(mail, first + i * threads);
        }
      }
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        complete &= first + i * threads >= boxes || letters[i].has_arrived();
      }
    }
#pragma unroll
    for (int i = 0; i < at_once; ++i) {
      if (first + i * threads < boxes) {
        Letter<State>().post(mail, first + i * threads);
        State share = state;
        letters[i].read(share);
        state = reducer.combine(state, share);
      }
    }
  }
}

} // namespace truefold::detail::cuda
