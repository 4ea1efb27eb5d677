// Reducers that are made from other reducers.
#pragma once

#include <truefold/detail/arch/side.hpp>
#include <truefold/detail/reducer/reducer.hpp>
#include <truefold/detail/shape/index_map.hpp>

namespace truefold::detail {

template <class Map, class Batch> struct MappedBatch : BatchView<Batch> {
  TRUEFOLD_FUNCTION auto operator[](int i) const { return Map{}(this->batch[i]); }
};

/// Gives R `Map{}(element)` for each element. The map may be called on absent ones.
template <class Map, class R> struct Mapped : R {
  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(typename R::State& state, const Batch& batch) const {
    R::accumulate(state, MappedBatch<Map, Batch>{{batch}});
  }
};

TRUEFOLD_DETAIL_HOST_ONLY
template <class Map, class R> TRUEFOLD_DETAIL_BINDS Mapped<Map, R> mapped(const R& reducer) {
  return {reducer};
}

template <class R> struct LeanReducer : R {
  static constexpr bool lean = true;
};

template <class State> struct CountedState {
  State inner;
  std::int64_t count;
};

/// Counts the elements for R, where the shape does not tell how many take part.
template <class R> struct Counted : R {
  using State = CountedState<typename R::State>;
  static constexpr bool uses_count = false;

  TRUEFOLD_FUNCTION State identity() const { return {R::identity(), 0}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    R::accumulate(state.inner, batch);
    state.count += wide_count(batch);
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return {R::combine(a.inner, b.inner), a.count + b.count};
  }
  TRUEFOLD_FUNCTION typename R::Result finalize(const State& state, std::int64_t /*count*/) const {
    return R::finalize(state.inner, state.count);
  }
};

template <HasOptimisticTwin R>
struct Optimistic<Counted<R>> : OptimisticInside<Counted<OptimisticForm<R>>, R> {};

TRUEFOLD_DETAIL_HOST_ONLY
template <class R>
TRUEFOLD_DETAIL_BINDS std::conditional_t<UsesCount<R>, Counted<R>, R> counted(const R& reducer) {
  return {reducer};
}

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
PositionedIfNeeded<R> with_positions(const R& reducer, [[maybe_unused]] const Dims& dims) {
  if constexpr (UsesPositions<R>) {
    return {reducer, dims.start, dims.rank == 1 && dims.fastest().stride >= 0, IndexMap(dims)};
  } else {
    return reducer;
  }
}

} // namespace truefold::detail
