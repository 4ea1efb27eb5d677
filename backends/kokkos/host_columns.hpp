// Evenly spaced outputs on a CPU. Each sweep adds a few rows of them to an array of states.
#pragma once

#include <truefold/backends/kokkos/plan.hpp>

#include <algorithm>
#include <array>

namespace truefold::detail::portable {

template <class R, class T> class HostColumns {
public:
  using State = typename R::State;
  static constexpr int max_width = max_sweep_states(sizeof(State));
  using States = std::array<State, max_width>;

  /// Outputs `first` to `first + width`, which must lie in one run of the kept axes.
  HostColumns(const R& reducer, const Input<T>& input, std::int64_t first, int width)
      : reducer_(reducer), input_(input), first_(first), start_(input.kept(first)),
        spacing_(input.kept.stride()), width_(width) {}

  /// Leaves each column's state in `states`.
  void fold(std::int64_t begin, std::int64_t end, States& states) const {
    // Narrow rows that follow one another are swept several abreast, to fill the vector unit.
    const bool unbroken =
        !Ordered<R> && input_.reduced.is_linear() && input_.reduced.stride() == width_ * spacing_;
    const std::int64_t useful =
        std::min<std::int64_t>(std::min(max_width, 256) / width_, (end - begin) / depth / 4);
    const int abreast = unbroken && useful > 1 ? static_cast<int>(useful) : 1;
    fold_abreast(begin, end, abreast, states);
    for (int slot = width_; slot < abreast * width_; ++slot) {
      states[slot % width_] = reducer_.combine(states[slot % width_], states[slot]);
    }
  }

private:
  /// The rows of one sweep.
  static constexpr int depth = 8;

  /// Halves a long range, which keeps the chains short.
  void fold_abreast(std::int64_t begin, std::int64_t end, int abreast, States& states) const {
    const std::int64_t leaf = std::int64_t{max_chain / 4} * depth * abreast;
    const int slots = abreast * width_;
    if (end - begin > leaf) {
      const std::int64_t middle = begin + divide_up(end - begin, 2 * leaf) * leaf;
      fold_abreast(begin, middle, abreast, states);
      States upper;
      fold_abreast(middle, end, abreast, upper);
      for (int slot = 0; slot < slots; ++slot) {
        states[slot] = reducer_.combine(states[slot], upper[slot]);
      }
      return;
    }
    std::fill_n(states.begin(), slots, reducer_.identity());
    std::int64_t index = begin;
    for (const std::int64_t rows = std::int64_t{depth} * abreast; index + rows <= end;
         index += rows) {
      sweep<depth>(index, abreast, slots, states.data());
    }
    for (; index < end; index += abreast) {
      const auto rows = static_cast<int>(std::min<std::int64_t>(abreast, end - index));
      sweep<1>(index, abreast, rows * width_, states.data());
    }
  }

  template <int Depth> void sweep(std::int64_t index, int step, int slots, State* states) const {
    if (spacing_ == 1) {
      sweep<Depth, true>(index, step, slots, states);
    } else {
      sweep<Depth, false>(index, step, slots, states);
    }
  }

  template <int Depth, bool Adjacent>
  void sweep(std::int64_t index, int step, int slots, State* __restrict states) const {
    std::int64_t offsets[Depth];
    input_.reduced.offsets(index, step, offsets);
    const Address<T> top = input_.data + start_;
    for (int slot = 0; slot < slots; ++slot) {
      const std::int64_t across = Adjacent ? slot : slot * spacing_;
      LoadedBatch<T, Depth> batch{.first = step == 1 ? index : index + slot / width_,
                                  .step = step,
                                  .count = Depth,
                                  .output = first_ + (step == 1 ? slot : slot % width_)};
      for (int row = 0; row < Depth; ++row) {
        batch.packs[row].values[0] = top[offsets[row] + across];
      }
      reducer_.accumulate(states[slot], batch);
    }
  }

  const R& reducer_;
  const Input<T>& input_;
  std::int64_t first_;
  std::int64_t start_;
  std::int64_t spacing_;
  int width_;
};

} // namespace truefold::detail::portable
