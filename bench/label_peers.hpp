// What a model would write in the place of a reduction by label.
#pragma once

#include <cstdint>
#include <functional>

namespace bench {

template <class T> struct LabelledData {
  const T* values;
  const std::int32_t* labels;
  std::int64_t size;
  std::int64_t groups;
};

/// Under BACKEND=CUDA, on the benchmark's stream: an atomicAdd for each element, and CUB's
/// histogram of as many bins from 0 to 1.
template <class T> std::function<void()> atomic_sums(const LabelledData<T>& data);
template <class T> std::function<void()> cub_histogram(const LabelledData<T>& data);

} // namespace bench
