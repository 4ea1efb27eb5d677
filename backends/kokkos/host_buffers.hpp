// The arrays in which one thread of a CPU works. They lie on the heap, since a thread's stack may
// be small, and all of that thread's tasks in a call reuse them.
#pragma once

#include <truefold/backends/kokkos/plan.hpp>
#include <truefold/detail/drafts.hpp>
#include <truefold/detail/vector_unit.hpp>

#include <array>
#include <memory>

namespace truefold::detail::portable {

/// Allocated on its first use, with no values.
template <class T> class Lazy {
public:
  T& operator*() {
    if (value_ == nullptr) {
      value_.reset(new T);
    }
    return *value_;
  }
  T* operator->() { return &**this; }

private:
  std::unique_ptr<T> value_;
};

template <class R, class T> struct HostBuffers {
  static constexpr int max_slots = max_sweep_states(footprint_for<R, T>());
  using States = std::array<typename R::State, max_slots>;
  using SlotDrafts = Drafts<R, max_slots>;

  /// What nearly every sweep needs, in one allocation.
  struct ForSweeps {
    alignas(cache_line_bytes) SlotDrafts drafts;
    alignas(cache_line_bytes) States states;
    alignas(cache_line_bytes) typename R::Result results[max_slots];
    alignas(cache_line_bytes)
        T tile[has_host_tiles(footprint_for<R, T>()) ? max_tile_bytes / sizeof(T) : 1];
  };

  Lazy<ForSweeps> sweeps;
  /// What each level of a tree of joins holds, for up to 2^63 elements. Columns are joined 32 parts
  /// at a time, and a row two at a time.
  std::array<Lazy<States>, 16> column_levels;
  Lazy<std::array<typename R::State, 64>> row_levels;
};

} // namespace truefold::detail::portable
