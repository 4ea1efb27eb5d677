// Outputs of two to four elements, at any strides. A thread loads all the elements of a few
// outputs, and finishes each from a single batch whose length the compiler knows.
#pragma once

#include <truefold/backends/gpu/load/packs.hpp>
#include <truefold/backends/gpu/plan/plan.hpp>

namespace truefold::detail::gpu {

struct Tiny {
  static constexpr const char* name = "tiny";

  struct Work {
    /// Of a thread.
    int outputs;
    int min_blocks;
  };
  static constexpr Work work(const KernelTraits& traits) {
    const int bytes = traits.element_bytes;
    const int state_bytes = traits.state_bytes;
    return {state_bytes > 32 ? 2 : fitting(32, bytes, 4),
            state_bytes > 64 ? 1 : (bytes <= 4 && state_bytes <= 32 ? 5 : 4)};
  }

  static std::optional<Plan> plan(const Planning& p) {
    if (p.shape.length() < 2 || p.shape.length() > max_tiny_length || p.traits.emits_states) {
      return {};
    }
    return p.completed({.width = block_threads}, p.share(work(p.traits).outputs, max_tiny_length));
  }
};

template <class R, class T>
inline constexpr Tiny::Work tiny_work = Tiny::work(kernel_traits<R, T>());

/// Where each of an output's elements lies, from its first.
struct TinySteps {
  int length;
  std::int64_t offsets[max_tiny_length];

  TinySteps(const Shape& shape, const IndexMap& reduced)
      : length(static_cast<int>(shape.length())) {
    reduced.offsets(0, 1, offsets);
  }
};

template <int Length, class R, class T, class Out>
TRUEFOLD_FUNCTION void reduce_tiny(std::int64_t first, std::int64_t outputs, const TinySteps& steps,
                                   const Input<T>& input, const R& reducer,
                                   const Results<Out>& results) {
  constexpr int count = tiny_work<R, T>.outputs;
  const auto left = static_cast<int>(lesser(outputs - first, std::int64_t{count} * block_threads));
  std::int64_t starts[count];
  input.kept.offsets(first, block_threads, starts);

  TinyBatch<T, Length> batches[count];
  TRUEFOLD_DETAIL_UNROLL
  for (int i = 0; i < count; ++i) {
    const int distance = i * block_threads;
    batches[i] = {.first = 0, .step = 1, .count = Length, .output = first + distance};
    // Past the last output it rereads the first of all, so that no load waits for a branch.
    const T* const top = input.data + (distance < left ? starts[i] : 0);
    TRUEFOLD_DETAIL_UNROLL
    for (int step = 0; step < Length; ++step) {
      batches[i].packs[step] = load_pack<1>(step == 0 ? top : top + steps.offsets[step]);
    }
  }
  Target<Out> targets[count];
  results.targets(first, block_threads, targets);
  TRUEFOLD_DETAIL_UNROLL
  for (int i = 0; i < count; ++i) {
    if (i * block_threads < left) {
      auto state = reducer.identity();
      reducer.accumulate(state, batches[i]);
      put(targets[i], reducer.finalize(state, Length));
    }
  }
}

/// All that one thread of a block does.
template <class R, class T, class Out>
TRUEFOLD_FUNCTION void reduce_tiny(std::int64_t block, unsigned thread, std::int64_t outputs,
                                   const TinySteps& steps, const Input<T>& input, const R& reducer,
                                   const Results<Out>& results) {
  static_assert(max_tiny_length == 4);
  const std::int64_t first = block * (tiny_work<R, T>.outputs * block_threads) + thread;
  if (steps.length == 2) {
    reduce_tiny<2>(first, outputs, steps, input, reducer, results);
  } else if (steps.length == 3) {
    reduce_tiny<3>(first, outputs, steps, input, reducer, results);
  } else {
    reduce_tiny<4>(first, outputs, steps, input, reducer, results);
  }
}

} // namespace truefold::detail::gpu
