// One reduction, as the entry points hand it to a backend.
#pragma once

#include <truefold/detail/index_map.hpp>
#include <truefold/detail/reducer.hpp>

namespace truefold::detail {

/// Element `index` of output `output` is `data[kept(output) + reduced(index)]`.
template <class T, class Map = IndexMap> struct Input {
  using Value = T;
  const T* data;
  Map kept;
  Map reduced;

  TRUEFOLD_FUNCTION T operator()(std::int64_t output, std::int64_t index) const {
    return data[kept(output) + reduced(index)];
  }
};

/// Takes the finished state of each output.
template <class T> struct Output {
  using Value = T;
  T* data;
  std::int64_t length;
  IndexMap kept;

  template <class R>
  TRUEFOLD_FUNCTION void store(const R& reducer, std::int64_t output,
                               const typename R::State& state) const {
    data[kept(output)] = static_cast<T>(reducer.finalize(state, length));
  }
};

/// Where a kernel's states go: to the output, or, when each output is cut into several splits, to
/// `partials[output * splits + split]` for a later pass.
template <class State, class T> struct Destination {
  State* partials;
  std::int64_t splits;
  Output<T> results;

  /// State i belongs to output `first + i * spacing`, if `i * spacing` is less than `limit`.
  template <class R, int Count>
  TRUEFOLD_FUNCTION void store(const R& reducer, std::int64_t first, int spacing, int limit,
                               std::int64_t split, const State (&states)[Count]) const {
    if (splits > 1) {
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i * spacing < limit) {
          partials[(first + std::int64_t{i} * spacing) * splits + split] = states[i];
        }
      }
      return;
    }
    std::int64_t offsets[Count];
    results.kept.offsets(first, spacing, offsets);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i * spacing < limit) {
        results.data[offsets[i]] = static_cast<T>(reducer.finalize(states[i], results.length));
      }
    }
  }
};

/// Gives a reducer row-major positions, where the kernels count in memory order.
template <class R> struct Positioned : R {
  std::int64_t start;
  bool rising;
  IndexMap positions;

  template <class Batch> struct View : BatchView<Batch> {
    const Positioned& owner;
    TRUEFOLD_FUNCTION std::int64_t index(int i) const {
      return owner.start + owner.positions(this->batch.index(i));
    }
    TRUEFOLD_FUNCTION bool rising() const { return owner.rising && this->batch.rising(); }
  };

  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(typename R::State& state, const Batch& batch) const {
    R::accumulate(state, View<Batch>{{batch}, *this});
  }
};

template <class R>
using PositionedIfNeeded = std::conditional_t<UsesPositions<R>, Positioned<R>, R>;

template <class R>
PositionedIfNeeded<R> with_positions(const R& reducer,
                                     [[maybe_unused]] const Traversal& traversal) {
  if constexpr (UsesPositions<R>) {
    const Dims dims = traversal.positions();
    const bool rising = dims.rank == 1 && dims.fastest().stride >= 0;
    return Positioned<R>{reducer, dims.start, rising, IndexMap(dims)};
  } else {
    return reducer;
  }
}

template <class R, class T, class Out> struct Reduction {
  using State = typename R::State;
  Shape shape;
  R reducer;
  Input<T> input;
  Output<Out> output;
};

/// What a plan needs to know of a reduction besides its shape.
struct Footprint {
  int element_bytes;
  int state_bytes;
  /// The address of the first element.
  std::uintptr_t address;
};

template <class R, class T, class Out> Footprint footprint_of(const Reduction<R, T, Out>& job) {
  return {sizeof(T), sizeof(typename R::State), reinterpret_cast<std::uintptr_t>(job.input.data)};
}

} // namespace truefold::detail
