// One output on a CPU, along runs of evenly spaced elements.
#pragma once

#include <truefold/backends/kokkos/host_buffers.hpp>
#include <truefold/backends/kokkos/run_batch.hpp>

#include <algorithm>
#include <bit>

namespace truefold::detail::portable {

template <class R, class T> class HostRow {
public:
  using State = typename R::State;

  HostRow(const R& reducer, const Input<T>& input, const Dim& run, std::int64_t output)
      : reducer_(reducer), input_(input), run_(run), output_(output), start_(input.kept(output)) {}

  /// Joins the leaves of a long range as a binary tree, which keeps the chains short.
  void fold(std::int64_t begin, std::int64_t end, HostBuffers<R, T>& buffers, State& state) const {
    // Small batches are counted in fours.
    const std::int64_t batch = run_.stride == 1 && !Lean<R>
                                   ? std::min(4 * adjacent_batch<R>, max_batch_size)
                                   : Run<T>::strided_batch;
    // A run may end in several small batches.
    const std::int64_t leaf =
        run_.extent >= 16 * batch ? 64 * batch : 16 * std::min(run_.extent, batch);
    if (end - begin <= leaf) {
      return fold_leaf(begin, end, state);
    }
    auto& levels = *buffers.row_levels;
    int top = -1;
    for (std::uint64_t leaves = 1; begin < end; ++leaves, begin += leaf) {
      fold_leaf(begin, std::min(begin + leaf, end), levels[++top]);
      for (int joins = begin + leaf < end ? std::countr_zero(leaves) : top; joins > 0; --joins) {
        --top;
        levels[top] = reducer_.combine(levels[top], levels[top + 1]);
      }
    }
    state = levels[0];
  }

private:
  __attribute__((noinline)) void fold_leaf(std::int64_t index, std::int64_t end,
                                           State& result) const {
    State state = reducer_.identity();
    std::int64_t run_end =
        input_.reduced.is_linear() ? end : (index / run_.extent + 1) * run_.extent;
    for (; index < end; run_end += run_.extent) {
      const std::int64_t stop = std::min(run_end, end);
      Run<T> run{input_.data + (start_ + input_.reduced(index)), run_.stride, output_, index, stop};
      run.template take_all<Site::host>(reducer_, state);
      index = stop;
    }
    result = state;
  }

  const R& reducer_;
  const Input<T>& input_;
  Dim run_;
  std::int64_t output_;
  std::int64_t start_;
};

} // namespace truefold::detail::portable
