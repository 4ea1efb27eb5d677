// What each kernel takes at a time.
#pragma once

#include <truefold/backends/cuda/plan.hpp>

namespace truefold::detail::cuda {

inline int outputs_per_thread(Kernel kernel, const ThreadWork& work) {
  if (kernel == Kernel::wide_columns || kernel == Kernel::shifted) {
    return work.wide_columns;
  }
  if (kernel == Kernel::tiny) {
    return work.tiny_outputs;
  }
  return kernel == Kernel::columns ? work.columns : 1;
}

/// The threads that take all the outputs once. In the shifted kernel, none spans two slabs.
inline std::int64_t threads_across(Kernel kernel, const Shape& shape, const ThreadWork& work) {
  const int each = outputs_per_thread(kernel, work);
  return kernel == Kernel::shifted
             ? shape.outputs() / shape.inner() * divide_up(shape.inner(), each)
             : divide_up(shape.outputs(), each);
}

/// The elements of one output that a thread takes at a time.
inline int batch_size(Kernel kernel, const ThreadWork& work) {
  switch (kernel) {
  case Kernel::flat:
  case Kernel::rows:
    return work.pack_width * work.pack_loads;
  case Kernel::runs:
    return work.pack_width * work.run_loads;
  case Kernel::tiles:
    return work.tile_reads;
  case Kernel::tiny:
    return max_tiny_length;
  case Kernel::periodic:
  case Kernel::shifted:
  case Kernel::wide_columns:
    return work.wide_column_loads;
  case Kernel::columns:
    return work.column_loads;
  case Kernel::strided:
    break;
  }
  return work.strided_loads;
}

/// The places that an output's batches have to fill, which in the runs kernel are not all elements.
inline std::int64_t places_of(Kernel kernel, const Shape& shape, const Footprint& footprint) {
  return kernel == Kernel::runs ? shape.reduced.slower().size * packs_per_run(shape, footprint) *
                                      thread_work(footprint).pack_width
                                : shape.length();
}

inline int tile_capacity(const ThreadWork& work) {
  return tile_threads * work.pack_loads * work.pack_width;
}

/// A tile that may start off a pack's boundary must leave room for the elements in front of it.
inline int slabs_per_tile(const Shape& shape, const Footprint& footprint, const ThreadWork& work) {
  const std::int64_t slab = shape.length() * shape.inner();
  const std::int64_t capacity = tile_capacity(work);
  const bool aligned =
      footprint.address % pack_bytes == 0 && capacity / slab * slab % work.pack_width == 0;
  return static_cast<int>((capacity - (aligned ? 0 : work.pack_width - 1)) / slab);
}

} // namespace truefold::detail::cuda
