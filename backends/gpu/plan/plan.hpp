// How a dense kernel is launched, and the steps from which each makes its plan. Plain host code: it
// needs no GPU.
#pragma once

#include <truefold/backends/gpu/plan/nest.hpp>
#include <truefold/backends/gpu/plan/thread_work.hpp>

#include <optional>
#include <string>

namespace truefold::detail::gpu {

/// A block is `groups x lanes x width` threads, with `width` fastest. The `lanes` threads of one
/// group and one place in the width share their outputs, and `splits` blocks share them in turn.
struct Plan {
  int width = 1;
  /// A power of two.
  int lanes = 1;
  int groups = 1;
  int splits = 1;
  /// The blocks in each split.
  std::int64_t blocks = 0;
  int shared_bytes = 0;
  std::size_t block_partials_bytes = 0;
  std::size_t partials_bytes = 0;
  /// The batches that a thread accumulates for one output.
  std::int64_t chain = 0;
  /// For a kernel whose blocks take several whole (length, inner) slabs.
  int slabs_per_block = 0;
  /// For an expression: its batches, and the neighbours in the width that share their outputs.
  Batching outputs = {};
  Batching elements = {};
  int sharers = 1;
  bool fetches_ahead = false;
  /// The kernel's, which the planner fills in.
  const char* name = "";

  int threads() const { return width * lanes * groups; }
};

std::string describe(const char* backend, const Plan& plan, const Shape& shape);

/// How many neighbours in the output to take together, where its layout is not the input's.
int output_tile_length(const Shape& shape);

/// A single wave that takes this much of the card still saturates its memory.
inline constexpr double min_wave_fill = 0.6;

/// What one thread of a kernel takes.
struct ThreadShare {
  int outputs;
  /// The elements of one output at a time.
  int batch;
  /// The places that an output's batches have to fill, which need not all be elements.
  std::int64_t places;
  /// The threads that take all the outputs once.
  std::int64_t threads;
  /// How many lanes an output has enough work for, and how many it may get.
  std::int64_t busy_lanes;
  int most_lanes;
  /// As in ThreadWork.
  int min_blocks;
  double min_fill = min_wave_fill;
};

/// With this many waves of blocks, a partly filled last one costs little.
inline constexpr int many_waves = 8;

inline double waves_of(std::int64_t blocks, std::int64_t resident) {
  return static_cast<double>(blocks) / static_cast<double>(resident);
}

/// What a kernel's rule looks at.
struct Planning {
  const Shape& shape;
  const KernelTraits& traits;
  const DeviceLimits& device;
  ThreadWork work = thread_work(traits);

  /// Combining and finishing such a state costs as much as many elements do.
  bool has_large_state() const { return traits.state_bytes > max_small_state_bytes; }

  /// With this many batches, a thread's set-up and its share in the combining cost little.
  int thread_batches() const { return has_large_state() ? 16 : 6; }

  /// With so few elements to an output, a thread needs several outputs to keep its loads in flight.
  bool is_short() const {
    return shape.length() <= work.strided_loads / (shape.across_outputs() ? 1 : 2);
  }

  /// Whether an output's elements lie in runs, and the next output's run comes before its own next.
  bool runs_alternate() const {
    return shape.reduced.rank > 1 && shape.reduced.fastest().stride == 1 &&
           shape.kept.fastest().extent > 1 &&
           shape.kept.fastest().stride < shape.reduced.dims[1].stride;
  }

  /// Whether there is one output, whose elements are adjacent and lie in the same packs of every
  /// array.
  bool is_flat() const;

  /// Whether wide loads can take a thread's columns, and are worth it.
  bool has_wide_columns() const;

  std::int64_t resident_blocks(int min_blocks, int threads, int shared_bytes) const {
    return device.resident_blocks(min_blocks * max_block_threads, threads, shared_bytes);
  }

  /// A block spans a narrow array exactly, so that its lanes read one unbroken stretch.
  int width_for(int outputs_per_thread) const;

  /// The usual share of a thread with this many outputs. By default, the places are the elements.
  ThreadShare share(int outputs, int batch, std::int64_t places = -1) const;

  /// That of a thread whose neighbours take the same output.
  ThreadShare row_share(int batch, std::int64_t places) const;
  /// The same, for rows of adjacent elements in wide loads.
  ThreadShare packed_row_share() const;

  /// Decides how many threads share an output, in blocks of this width.
  Plan spread(const ThreadShare& share, int width) const;

  /// Works out the grid and the memory, from a block's geometry and the splits.
  Plan completed(Plan plan, const ThreadShare& share) const;

  /// At least enough for the accuracy rule, and at most what the scratch memory holds.
  int bounded_splits(std::int64_t wanted, std::int64_t batches_per_lane) const;
};

} // namespace truefold::detail::gpu
