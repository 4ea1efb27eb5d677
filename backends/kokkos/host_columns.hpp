// Evenly spaced outputs on a CPU, as a tree of sweeps.
#pragma once

#include <truefold/backends/kokkos/host_sweep.hpp>

namespace truefold::detail::portable {

template <class R, class T> class HostColumns {
public:
  using State = typename R::State;
  using Buffers = HostBuffers<R, T>;
  using States = typename Buffers::States;

  /// Outputs `first` to `first + width`, which must lie in one run of the kept axes.
  HostColumns(Buffers& buffers, const R& reducer, const Input<T>& input, std::int64_t first,
              int width)
      : buffers_(buffers), reducer_(reducer), input_(input), first_(first), width_(width) {}

  /// Leaves each column's state in `states`. The buffers' levels from `level` on are free.
  void fold(std::int64_t begin, std::int64_t end, States& states, int level = 0) const {
    const int abreast = abreast_for(end - begin);
    const std::int64_t rows = (end - begin) / abreast;
    if (rows == 0) {
      std::fill_n(states.begin(), width_, reducer_.identity());
      return;
    }
    fold_rows(begin, rows, abreast, states, level);
    for (int lanes = abreast; lanes > 1; lanes -= lanes / 2) {
      combine(states.data(), states.data() + (lanes - lanes / 2) * width_, lanes / 2 * width_);
    }
    if (const std::int64_t rest = begin + rows * abreast; rest < end) {
      States& last = *buffers_.column_levels[level];
      fold(rest, end, last, level + 1);
      combine(states.data(), last.data(), width_);
    }
  }

  /// Leaves each column's result in `results`.
  void finish(std::int64_t length, typename R::Result* results) const {
    if (length > 0 && length <= max_stretch && abreast_for(length) == 1) {
      return sweep(1, 0, length).finish(results);
    }
    States& states = buffers_.sweeps->states;
    fold(0, length, states);
    finalize_each(reducer_, states.data(), width_, length, results);
  }

private:
  Sweep<R, T> sweep(int abreast, std::int64_t first, std::int64_t rows) const {
    return {*buffers_.sweeps, reducer_, input_, first_,
            width_,           abreast,  first,  static_cast<int>(rows)};
  }

  int abreast_for(std::int64_t rows) const {
    const bool unbroken = !Ordered<R> && input_.reduced.is_linear() &&
                          input_.reduced.stride() == width_ * input_.kept.stride();
    return unbroken ? rows_abreast(rows, width_, Buffers::max_slots) : 1;
  }

  /// Cuts a long range into at most this many parts at a time, which keeps the chains short.
  static constexpr int max_parts = 32;

  void fold_rows(std::int64_t first, std::int64_t rows, int abreast, States& states,
                 int level) const {
    if (rows <= max_stretch) {
      return sweep(abreast, first, rows).fold(states.data());
    }
    std::int64_t part = max_stretch;
    while (part * max_parts < rows) {
      part *= max_parts;
    }
    fold_rows(first, part, abreast, states, level);
    States& later = *buffers_.column_levels[level];
    for (std::int64_t done = part; done < rows; done += part) {
      fold_rows(first + done * abreast, std::min(part, rows - done), abreast, later, level + 1);
      combine(states.data(), later.data(), abreast * width_);
    }
  }

  void combine(State* __restrict into, const State* __restrict later, int count) const {
    for (int slot = 0; slot < count; ++slot) {
      into[slot] = reducer_.combine(into[slot], later[slot]);
    }
  }

  Buffers& buffers_;
  const R& reducer_;
  const Input<T>& input_;
  std::int64_t first_;
  int width_;
};

} // namespace truefold::detail::portable
