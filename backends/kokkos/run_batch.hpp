// A batch that reads a run of evenly spaced elements straight from memory.
#pragma once

#include <truefold/detail/input.hpp>
#include <truefold/detail/reducer.hpp>
#include <truefold/detail/site.hpp>
#include <truefold/detail/vector_unit.hpp>

namespace truefold::detail::portable {

/// A companion's elements, in place if they are adjacent, and otherwise in a copy where they are.
template <class T, int Size> class AdjacentElements {
public:
  template <class Batch>
  TRUEFOLD_FUNCTION AdjacentElements(const Batch& batch, const Input<T>& input) {
    if constexpr (Stored<T>) {
      if (input.reduced.is_linear() && input.reduced.stride() == 1) {
        data_ = input.data + (input.kept(batch.output) + batch.first);
        return;
      }
    }
    gather(input, batch, copy_);
  }
  AdjacentElements(const AdjacentElements&) = delete;
  AdjacentElements& operator=(const AdjacentElements&) = delete;
  ~AdjacentElements() = default;

  TRUEFOLD_FUNCTION T operator[](int i) const { return element_at(data_, i); }

private:
  T copy_[Size];
  const T* data_ = copy_;
};

/// `Adjacent` tells the compiler that the stride is 1.
template <class T, int Size, bool Adjacent> struct RunBatch {
  static constexpr int size = Size;
  Address<T> data;
  std::int64_t stride;
  std::int64_t first;
  std::int64_t output;

  TRUEFOLD_FUNCTION T operator[](int i) const { return data[Adjacent ? i : i * stride]; }
  TRUEFOLD_FUNCTION bool present(int /*i*/) const { return true; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return first + i; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
  TRUEFOLD_FUNCTION Address<T> in_place() const
    requires Adjacent
  {
    return data;
  }

  template <class U>
  TRUEFOLD_FUNCTION AdjacentElements<U, Size> alongside(const Input<U>& input) const {
    return {*this, input};
  }
};

/// How many adjacent elements a CPU gives a reducer at a time.
template <class R>
inline constexpr int adjacent_batch = SmallBatches<R> ? min_dealt_size : max_batch_size;

/// What is left of a run of one output's elements: those from number `index` to `stop`.
template <class T> struct Run {
  static constexpr int strided_batch = 8;
  Address<T> next;
  std::int64_t stride;
  std::int64_t output;
  std::int64_t index;
  std::int64_t stop;

  template <int Size, class R>
  TRUEFOLD_FUNCTION void take_strided(const R& reducer, typename R::State& state) {
    for (; index + Size <= stop; index += Size, next = next + Size * stride) {
      reducer.accumulate(state, RunBatch<T, Size, false>{next, stride, index, output});
    }
  }

  /// Takes adjacent elements on a CPU, until fewer than min_dealt_size are left. It prefetches
  /// `ahead` bytes further, unless that is 0.
  template <class R, int Size = adjacent_batch<R>>
  __attribute__((always_inline)) void take_dealt(const R& reducer, typename R::State& state,
                                                 [[maybe_unused]] std::int64_t ahead = 0) {
    for (; index + Size <= stop; index += Size, next = next + Size) {
      if constexpr (Stored<T>) {
        if (ahead != 0) {
          prefetch(next, ahead, Size * sizeof(T));
        }
      }
      reducer.accumulate(state, RunBatch<T, Size, true>{next, 1, index, output});
    }
    if constexpr (Size > min_dealt_size) {
      take_dealt<R, min_dealt_size>(reducer, state, ahead);
    }
  }

  /// Takes fewer than 2 * Size adjacent elements, in one batch for each bit of their number.
  template <int Size, class R>
  TRUEFOLD_FUNCTION void take_rest(const R& reducer, typename R::State& state) {
    if constexpr (Size > 0) {
      if (((stop - index) & Size) != 0) {
        reducer.accumulate(state, RunBatch<T, Size, true>{next, 1, index, output});
        index += Size;
        next = next + Size;
      }
      take_rest<Size / 2>(reducer, state);
    }
  }

  /// Short rows ask for a later row. Along a long one, the CPU's own prefetcher is faster, unless
  /// the work on a large state holds the loads up.
  std::int64_t look_ahead(bool has_large_state, std::int64_t spacing) const {
    constexpr std::int64_t distance = prefetch_distance / 2;
    constexpr auto bytes = static_cast<std::int64_t>(sizeof(T));
    if ((stop - index) * bytes > 2 * distance) {
      return has_large_state ? distance : 0;
    }
    return spacing > 0 ? divide_up(distance, spacing * bytes) * spacing * bytes : 0;
  }

  /// Takes `count` runs like this one, `spacing` apart, for as many outputs. Their stride is 1, and
  /// the CPU has its vector unit.
  template <class R>
  TRUEFOLD_DETAIL_VECTORISED __attribute__((noinline)) void
  take_rows(const R& reducer, typename R::State* __restrict states, int count,
            std::int64_t spacing) const {
    const std::int64_t ahead = look_ahead(sizeof(typename R::State) > sizeof(double), spacing);
    for (int i = 0; i < count; ++i) {
      Run run{next + i * spacing, 1, output + i, index, stop};
      typename R::State state = states[i];
      run.take_dealt(reducer, state, ahead);
      run.template take_rest<min_dealt_size / 2>(reducer, state);
      states[i] = state;
    }
  }

  /// Only a CPU gains from large batches.
  TRUEFOLD_DETAIL_HOST_ONLY
  template <Site Where, class R>
  TRUEFOLD_FUNCTION void take_all(const R& reducer, typename R::State& state) {
    if constexpr (Where == Site::host && !Lean<R>) {
      if (stride == 1 && index + min_dealt_size <= stop && has_vector_unit()) {
        return take_rows(reducer, &state, 1, 0);
      }
    }
    take_strided<strided_batch>(reducer, state);
    take_strided<1>(reducer, state);
  }
};

} // namespace truefold::detail::portable
