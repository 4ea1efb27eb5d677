// An operator such as `Sum` names a reduction. Bound to an element type, it becomes a reducer,
// which is all that the kernels see of it.
#pragma once

#include <truefold/detail/batch.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace truefold::detail {

/// `count`, in `finalize`, is the number of elements that went into the state.
template <class R, class T>
concept ReducerOf = std::is_trivially_copyable_v<typename R::State> &&
                    requires(const R reducer, typename R::State state, LoadedBatch<T, 1> batch,
                             std::int64_t count) {
                      { reducer.identity() } -> std::same_as<typename R::State>;
                      reducer.accumulate(state, batch);
                      { reducer.combine(state, state) } -> std::same_as<typename R::State>;
                      { reducer.finalize(state, count) } -> std::same_as<typename R::Result>;
                    };

/// A reducer that sets `uses_positions` sees row-major positions as its batches' indices.
template <class R>
concept UsesPositions = requires { requires R::uses_positions; };

/// Each operator overloads `make_reducer(operator, Element<T>)`.
template <class T> struct Element {};

template <class Op, class T>
concept OperatorOn = requires(const Op op) {
  { make_reducer(op, Element<T>{}) } -> ReducerOf<T>;
};

template <class Op, class T>
using ReducerFor = decltype(make_reducer(std::declval<const Op&>(), Element<T>{}));

/// The state of a single element.
template <class R, class T>
TRUEFOLD_FUNCTION typename R::State state_of(const R& reducer, T value, std::int64_t index) {
  auto state = reducer.identity();
  reducer.accumulate(state, batch_of_one(value, index));
  return state;
}

/// Rounding errors grow with the length of a chain of `accumulate` or `combine` calls, so every
/// backend keeps its chains under this length. 512 roundings of a double stay below 6e-14.
inline constexpr int max_chain = 512;

} // namespace truefold::detail
