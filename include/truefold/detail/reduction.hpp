// One reduction, as the entry points hand it to a backend.
#pragma once

#include <truefold/detail/formula.hpp>
#include <truefold/detail/output.hpp>
#include <truefold/detail/reducer.hpp>

namespace truefold::detail {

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

  template <class Other> Reduction<Other, T, Out> with(const Other& other) const {
    return {shape, other, input, output};
  }
};

/// What a plan needs to know of a reduction besides its shape.
struct Footprint {
  int element_bytes;
  int state_bytes;
  /// The address of the first element.
  std::uintptr_t address;
  /// Of one element of each of the other arrays that are read.
  int companion_bytes = 0;
  /// Whether the elements are in memory, and aligned so that wide loads can take several.
  bool packs = true;
  bool stored = true;
  bool ordered = false;
  int result_bytes = 0;
  bool lean = false;
};

/// Some kernels' inner reducers only accumulate.
template <class R> inline constexpr int result_bytes_of = 0;
template <class R>
  requires requires { typename R::Result; }
inline constexpr int result_bytes_of<R> = sizeof(typename R::Result);

template <class R, class T> constexpr Footprint footprint_for() {
  return {.element_bytes = sizeof(T),
          .state_bytes = sizeof(typename R::State),
          .companion_bytes = companion_bytes_of<R>,
          .packs = Stored<T> && fills_alignment<T> && sizeof(T) <= 16,
          .stored = Stored<T>,
          .ordered = Ordered<R>,
          .result_bytes = result_bytes_of<R>,
          .lean = Lean<R>};
}

template <class R, class T, class Out> Footprint footprint_of(const Reduction<R, T, Out>& job) {
  Footprint footprint = footprint_for<R, T>();
  if constexpr (Stored<T>) {
    footprint.address = reinterpret_cast<std::uintptr_t>(job.input.data);
  }
  return footprint;
}

} // namespace truefold::detail
