// The walks of the team kernel. Their loads are those of the CUDA kernels of the same names.
#pragma once

#include <truefold/backends/gpu/load/column_walk.hpp>
#include <truefold/backends/gpu/load/expression_walk.hpp>
#include <truefold/backends/gpu/load/states.hpp>
#include <truefold/backends/kokkos/device/dense/team.hpp>

namespace truefold::detail::kokkos {

template <int Columns> struct AdjacentOutputs {
  static constexpr int columns = Columns;
  std::int64_t outputs;

  TRUEFOLD_FUNCTION std::int64_t output(std::int64_t bundle, int column) const {
    return bundle * Columns < outputs ? bundle * Columns + column : -1;
  }
};

template <class T> struct RowsWalk : AdjacentOutputs<1> {
  std::int64_t length;
  const T* data;
  IndexMap rows;

  template <class R>
  TRUEFOLD_FUNCTION void take(const R& reducer, typename R::State (&states)[1],
                              const Place& place) const {
    if (place.bundle < outputs) {
      states[0] =
          gpu::fold_run(reducer, gpu::Run<T>{data + rows(place.bundle), length, place.bundle},
                        place.lane, place.lanes, place.split, place.splits);
    }
  }
};

template <class T, int Columns, int Loads> struct WideColumnsWalk : AdjacentOutputs<Columns> {
  Input<T> input;
  /// Every share has this many elements, and the first `longer_shares` have one more.
  std::int64_t steps;
  int longer_shares;

  template <class R>
  TRUEFOLD_FUNCTION void take(const R& reducer, typename R::State (&states)[Columns],
                              const Place& place) const {
    if (const std::int64_t first = this->output(place.bundle, 0); first >= 0) {
      const int share = place.share();
      gpu::ColumnWalk<T, Columns, true> walk{
          {input.data + input.kept(first)},
          Ordered<R> ? share * steps + gpu::lesser(share, longer_shares) : share,
          Ordered<R> ? 1 : place.shares(),
          steps + (share < longer_shares ? 1 : 0)};
      walk.template take_all<Loads>(reducer, states, input.reduced);
    }
  }
};

/// It takes any job. One array is the simplest expression.
template <class Batches> struct ExpressionWalk {
  static constexpr int columns = Batches::columns;
  Batches batches;
  /// The batches of each share, for an ordered reducer.
  std::int64_t stretch;

  template <class R>
  TRUEFOLD_FUNCTION void take(const R& reducer, typename R::State (&states)[columns],
                              const Place& place) const {
    if (const auto outputs = batches.kept(place.bundle);
        place.bundle < batches.kept.batches && outputs.count > 0) {
      const std::int64_t end = batches.reduced.batches;
      if constexpr (Ordered<R>) {
        batches.take(reducer, states, outputs, place.share() * stretch, 1,
                     gpu::lesser((place.share() + 1) * stretch, end));
      } else {
        batches.take(reducer, states, outputs, place.share(), place.shares(), end);
      }
    }
  }

  TRUEFOLD_FUNCTION std::int64_t output(std::int64_t bundle, int column) const {
    const auto outputs = batches.kept(bundle);
    return bundle < batches.kept.batches && column < outputs.count
               ? outputs.offsets[Batches::Map::number] + column * batches.kept.step
               : -1;
  }
};

/// Over the `count` partial states that each output has.
template <class State> struct StatesWalk : AdjacentOutputs<1> {
  const State* partials;
  int count;

  template <class R>
  TRUEFOLD_FUNCTION void take(const R& reducer, State (&states)[1], const Place& place) const {
    if (place.bundle < outputs) {
      states[0] = gpu::fold_states(reducer, partials + place.bundle * count, count, place.lane,
                                   place.lanes);
    }
  }
};

} // namespace truefold::detail::kokkos
