// Where the operands of a CPU's loops come from. A loop takes one or more values, perhaps weights
// or second factors, and perhaps a mask. Each is an array of the job, or is worked out from those a
// few KiB at a time. So the loops of a reducer do not depend on the formula.
#pragma once

#include <truefold/detail/job/job.hpp>
#include <truefold/detail/utility/function_ref.hpp>

namespace truefold::detail::kokkos {

/// Takes the buffers' elements whenever they hold `room`. Such small steps keep the buffers in the
/// first-level cache, and memory busy.
struct Drain {
  FunctionRef<int> take;
  int room;
  /// For sums: so many elements are added into each place of the buffers, which start as zeros.
  int laps = 1;
  int filled = 0;
  int lap = 0;

  void advance(int count) {
    filled += count;
    if (filled == room) {
      filled = 0;
      if (++lap == laps) {
        flush();
      }
    }
  }
  void flush() { take(std::exchange(lap, 0) > 0 ? room : filled); }
};

/// A table of elements to work out. Those of a stored array are adjacent along a row, as are those
/// that are written.
struct Plane {
  struct Source {
    /// Null for an array of Counters.
    const void* data;
    std::int64_t offset;
    std::int64_t step;
    std::int64_t spacing;
  };

  const Source* sources;
  /// One for each operand.
  void* const* to;
  std::int64_t to_spacing;
  int rows;
  int length;
  /// Unless it is null, the elements go behind those that it has, in place of `to_spacing` apart.
  Drain* drain = nullptr;
};

template <class... Ts> inline constexpr int sizes_of[] = {int{sizeof(Ts)}...};

/// One or more of a loop's operands.
struct Supply {
  std::span<const RawInput> arrays;
  /// A bit for each of those that it reads. The top one stands for all the later ones.
  std::uint64_t reads = 1;
  /// If it is null, the one operand is the one array.
  void (*evaluate)(const void* formula, const Plane&) = nullptr;
  const void* formula = nullptr;
  /// Of an element of each operand.
  std::span<const int> bytes = {};
  /// Whether `evaluate` heeds a Drain.
  bool drains = false;
  /// Whether it then adds to the buffers.
  bool adds = false;

  static Supply of(const RawInput& array) {
    return {{&array, 1}, 1, nullptr, nullptr, {&array.element_bytes, 1}};
  }
};

} // namespace truefold::detail::kokkos
