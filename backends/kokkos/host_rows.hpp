// One output on a CPU, along runs of evenly spaced elements.
#pragma once

#include <truefold/detail/reduction.hpp>

#include <algorithm>

namespace truefold::detail::portable {

/// A batch that reads straight from memory. `Adjacent` tells the compiler that the stride is 1.
template <class T, int Size, bool Adjacent> struct RunBatch {
  static constexpr int size = Size;
  const T* data;
  std::int64_t stride;
  std::int64_t first;

  TRUEFOLD_FUNCTION T operator[](int i) const { return data[Adjacent ? i : i * stride]; }
  TRUEFOLD_FUNCTION bool present(int /*i*/) const { return true; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return first + i; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

template <class R, class T> class HostRow {
public:
  using State = typename R::State;

  HostRow(const R& reducer, const Input<T>& input, const Dim& run, std::int64_t output)
      : reducer_(reducer), input_(input), run_(run), start_(input.kept(output)) {}

  /// Halves a long range, which keeps the chains short.
  State fold(std::int64_t begin, std::int64_t end) const {
    const std::int64_t batch = run_.stride == 1 ? max_batch_size : strided_batch;
    // A run may end in several small batches.
    const std::int64_t leaf =
        run_.extent >= 16 * batch ? 64 * batch : 16 * std::min(run_.extent, batch);
    if (end - begin <= leaf) {
      return fold_leaf(begin, end);
    }
    const std::int64_t middle = begin + divide_up(end - begin, 2 * leaf) * leaf;
    const State lower = fold(begin, middle);
    return reducer_.combine(lower, fold(middle, end));
  }

private:
  static constexpr int strided_batch = 8;

  State fold_leaf(std::int64_t index, std::int64_t end) const {
    State state = reducer_.identity();
    std::int64_t run_end =
        input_.reduced.is_linear() ? end : (index / run_.extent + 1) * run_.extent;
    for (; index < end; run_end += run_.extent) {
      const T* next = input_.data + (start_ + input_.reduced(index));
      const std::int64_t stop = std::min(run_end, end);
      if (run_.stride == 1) {
        take<max_batch_size, true>(state, next, index, stop);
        take<32, true>(state, next, index, stop);
      }
      take<strided_batch, false>(state, next, index, stop);
      take<1, false>(state, next, index, stop);
    }
    return state;
  }

  template <int Size, bool Adjacent>
  __attribute__((always_inline)) void take(State& state, const T*& next, std::int64_t& index,
                                           std::int64_t stop) const {
    for (; index + Size <= stop; index += Size, next += Size * run_.stride) {
      reducer_.accumulate(state, RunBatch<T, Size, Adjacent>{next, run_.stride, index});
    }
  }

  const R& reducer_;
  const Input<T>& input_;
  Dim run_;
  std::int64_t start_;
};

} // namespace truefold::detail::portable
