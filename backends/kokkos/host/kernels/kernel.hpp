// A CPU's kernel is a class with:
//
//   name                           for plans
//   plan(job, loops)               its Sweeps, or none if it does not suit the job
//   Kernel(worker, sweeps)         one thread's instance
//   run(first, count, begin, end)  ends `count` outputs, from their elements between two indices
#pragma once

#include <truefold/backends/kokkos/host/steps/worker.hpp>

#include <optional>

namespace truefold::detail::kokkos {

/// Less than this takes about as long as waking a thread.
inline constexpr std::int64_t min_task_bytes = 32 << 10;

/// The elements of 4 bytes in a vector, and the slots that keep a vector unit busy.
inline constexpr int vector_slots = 8;
inline constexpr int min_slots = 32;

/// Whether threads may share an output, each with a piece of its elements, and which comes first
/// in memory: an output's next piece, or the next outputs.
enum class Pieces : std::uint8_t { none, adjacent, interleaved };

/// How a kernel takes the outputs.
struct Sweeps {
  /// The most at a time.
  std::int64_t outputs;
  /// No sweep crosses a multiple of this.
  std::int64_t run;
  Pieces pieces = Pieces::none;
};

} // namespace truefold::detail::kokkos
