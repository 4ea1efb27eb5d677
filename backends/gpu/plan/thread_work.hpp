// What a thread can hold in its registers, worked out from the sizes of an element and a state.
#pragma once

#include <truefold/backends/gpu/plan/limits.hpp>
#include <truefold/detail/job/reduction.hpp>

namespace truefold::detail::gpu {

inline constexpr int max_finish_threads = 128;

struct ThreadWork {
  /// Elements in a wide load, and such loads in a batch of one output.
  int pack_width;
  int pack_loads;
  /// Outputs in a wide load, and such loads in a batch.
  int wide_columns;
  int wide_column_loads;
  /// Loads of single elements in a batch.
  int strided_loads;
  /// The blocks of max_block_threads that must fit a multiprocessor, which caps the registers.
  int min_blocks;
};

/// A thread keeps about 64 bytes in flight and at most 64 bytes of states, to fit 64 registers.
/// Several arrays together get more, so that each still has enough loads in flight.
constexpr ThreadWork thread_work(const KernelTraits& traits) {
  const int bytes = traits.element_bytes + traits.secondary_bytes;
  const int pack_budget = traits.secondary_bytes > 0 ? 128 : 64;
  const int pack_width =
      traits.packs ? fitting(pack_budget, bytes, pack_bytes / traits.element_bytes) : 1;
  const int wide_columns = std::min(pack_width, fitting(64, traits.state_bytes, 8));
  return {.pack_width = pack_width,
          .pack_loads = fitting(pack_budget, pack_width * bytes, 4),
          .wide_columns = wide_columns,
          .wide_column_loads = fitting(64, wide_columns * traits.element_bytes, 8),
          .strided_loads = fitting(64, bytes, 16),
          .min_blocks = traits.state_bytes <= 64 ? 2 : 1};
}

template <class R, class T>
inline constexpr ThreadWork work_for =
    (static_cast<void>(has_small_state<R>()), thread_work(kernel_traits<R, T>()));

} // namespace truefold::detail::gpu
