// An operator such as `Sum` names a reduction. Bound to an element type, it becomes a reducer,
// which is all that the kernels see of it.
#pragma once

#include <truefold/detail/arch/side.hpp>
#include <truefold/detail/reducer/batch.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace truefold::detail {

/// A type with no destructor owns nothing. Kokkos's users often write out a copy constructor that
/// the compiler would have made, so that is no sign of more.
template <class T>
concept CopyableAsBytes = std::is_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// `count`, in `finalize`, is the number of elements that went into the state. A reducer that reads
/// it sets `uses_count`, or it may be wrong.
template <class R, class T>
concept ReducerOf =
    CopyableAsBytes<typename R::State> && requires(const R reducer, typename R::State state,
                                                   LoadedBatch<T, 1> batch, std::int64_t count) {
      { reducer.identity() } -> std::same_as<typename R::State>;
      reducer.accumulate(state, batch);
      { reducer.combine(state, state) } -> std::same_as<typename R::State>;
      { reducer.finalize(state, count) } -> std::same_as<typename R::Result>;
    };

template <class R>
concept UsesCount = requires { requires R::uses_count; };
/// A reducer that sets `uses_positions` sees row-major positions as its batches' indices.
template <class R>
concept UsesPositions = requires { requires R::uses_positions; };
/// A reducer that sets `ordered` gets its elements, and has its states combined, in row-major
/// order.
template <class R>
concept Ordered = requires { requires R::ordered; };
/// A reducer sets `small_batches` if a batch costs it little beyond its terms, and those have 8
/// bytes. The loads of a large batch would then jump too far for a CPU's prefetcher.
template <class R>
concept SmallBatches = requires { requires R::small_batches; };
/// It sets `large_batches` if it has much work to do once for each batch, and for each output.
template <class R>
concept LargeBatches = requires { requires R::large_batches; };

/// Whether a reducer gives the same if some of its doubles are added beforehand. It is no member,
/// since an adapter would inherit that.
template <class R> inline constexpr bool only_adds = false;

/// For a reducer that sets `lean`, a backend has only its plainest kernel, which compiles quickly.
template <class R>
concept Lean = requires { requires R::lean; };

/// A reducer may specialise this with a faster form for a CPU, which is right unless something
/// overflows, or with `fails_on_underflow`, underflows. The CPU's flags tell that at no cost, and
/// the reducer itself then does the call again. `from(reducer)` makes it.
template <class R> struct Optimistic {};

template <class R>
concept HasOptimisticForm = requires(const R& reducer) { Optimistic<R>::from(reducer); };
template <class R> using OptimisticForm = decltype(Optimistic<R>::from(std::declval<const R&>()));

/// The base of an adapter's Optimistic: `Adapter` adds no data to the optimistic form of R.
template <class Adapter, class R> struct OptimisticInside {
  static constexpr bool fails_on_underflow = Optimistic<R>::fails_on_underflow;
  static Adapter from(const R& reducer) { return {Optimistic<R>::from(reducer)}; }
};

/// An optimistic form that is the reducer itself concerns its SimdStates, which no adapter has.
template <class R>
concept HasOptimisticTwin = HasOptimisticForm<R> && !std::is_same_v<OptimisticForm<R>, R>;

/// A block of 64 threads can keep this much for each in shared memory.
inline constexpr int max_state_bytes = 768;

/// An exact operator's state is as large as its sums need.
template <class R, bool IsExact = false> constexpr bool has_small_state() {
  static_assert(IsExact || sizeof(typename R::State) <= max_state_bytes,
                "truefold: the operators' states take more than 768 bytes together");
  return true;
}

/// Each operator overloads `make_reducer(operator, Element<T>)`.
template <class T> struct Element {};

template <class Op, class T>
using ReducerFor = decltype(make_reducer(std::declval<const Op&>(), Element<T>{}));

/// An operator for which this is true takes weighted input, and looks at the values alone.
template <class Op> inline constexpr bool ignores_weights = false;

/// True of an operator whose elements are Values.
template <class Op> inline constexpr bool takes_values = false;

/// How many exact operators an operator is, or wraps.
template <class Op> inline constexpr int exact_count = 0;

template <class...> inline constexpr bool never = false;

/// Rounding errors grow with the length of a chain of `accumulate` or `combine` calls, so every
/// backend keeps its chains under this length. 512 roundings of a double stay below 6e-14.
inline constexpr int max_chain = 512;

} // namespace truefold::detail
