// The results of many outputs at a time, on a CPU.
#pragma once

#include <truefold/backends/kokkos/plan.hpp>
#include <truefold/detail/vector_unit.hpp>

namespace truefold::detail::portable {

template <class R>
__attribute__((noinline)) void finalize_each(const R& reducer, const typename R::State* states,
                                             int count, std::int64_t length,
                                             typename R::Result* results) {
  for (int i = 0; i < count; ++i) {
    results[i] = reducer.finalize(states[i], length);
  }
}

/// A kernel writes adjacent results. This brings them to an output of any type and strides.
template <class Result, class Out> class HostResults {
public:
  HostResults(const Results<Out>& output, Result* buffer) : output_(output), buffer_(buffer) {}

  /// `write(results)` fills a table of `columns` rows, whose transpose is the `count` outputs from
  /// `first` on.
  template <class Write>
  void store(std::int64_t first, int count, int columns, const Write& write) {
    Result* results = buffer_;
    if constexpr (std::is_same_v<Target<Out>, Result*>) {
      if (columns == 1 && output_.kept.is_linear() && output_.kept.stride() == 1) {
        results = output_.data + first;
        prefetch(results, prefetch_distance, count * sizeof(Out));
      }
    }
    write(results);
    for (int column = 0; column < columns && results == buffer_; ++column) {
      scatter(first + column, columns, count / columns, buffer_ + column * (count / columns));
    }
  }

private:
  void scatter(std::int64_t first, int step, int count, const Result* __restrict results) const {
    if constexpr (std::is_pointer_v<Target<Out>>) {
      if (output_.kept.is_linear()) {
        Out* const target = output_.target(first);
        const std::int64_t stride = step * output_.kept.stride();
        for (int i = 0; i < count; ++i) {
          put(target + i * stride, results[i]);
        }
        return;
      }
    }
    for (int i = 0; i < count; ++i) {
      put(output_.target(first + std::int64_t{i} * step), results[i]);
    }
  }

  const Results<Out>& output_;
  Result* buffer_;
};

} // namespace truefold::detail::portable
