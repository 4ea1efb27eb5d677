// Which kernel runs a reduction, and how it is launched. Plain host code: it needs no GPU.
#pragma once

#include <truefold/backends/cuda/thread_work.hpp>
#include <truefold/detail/reduction.hpp>

#include <string>

namespace truefold::detail::cuda {

enum class Kernel : std::uint8_t {
  flat,
  rows,
  runs,
  tiles,
  periodic,
  shifted,
  tiny,
  wide_columns,
  columns,
  strided
};

/// A block is `groups x lanes x width` threads, with `width` fastest. The `lanes` threads of one
/// group and one place in the width share their outputs, and `splits` blocks share them in turn.
struct Launch {
  Kernel kernel;
  int width = 1;
  /// A power of two.
  int lanes = 1;
  int groups = 1;
  int splits = 1;

  int threads() const { return width * lanes * groups; }
};

struct Plan : Launch {
  /// The blocks in each split.
  std::int64_t blocks = 0;
  int shared_bytes = 0;
  std::size_t mail_bytes = 0;
  std::size_t partials_bytes = 0;
  /// The batches that a thread accumulates for one output.
  std::int64_t chain = 0;
  /// For the tiles kernel: how many (length, inner) slabs a block takes.
  int slabs_per_tile = 0;
  /// For the kernel that combines the splits.
  int finish_lanes = 0;
};

/// For the runs kernel: the aligned packs that cover a run, wherever it starts.
std::int64_t packs_per_run(const Shape& shape, const Footprint& footprint);

Plan make_plan(const Shape& shape, const Footprint& footprint, const DeviceLimits& device);
/// The plan of the strided kernel, which can run any shape.
Plan make_strided_plan(const Shape& shape, const Footprint& footprint, const DeviceLimits& device);
/// How many neighbours in the output to take together, where its layout is not the input's.
int strip_length(const Shape& shape);
/// Works out the grid and the memory that a launch needs.
Plan complete(const Launch& launch, const Shape& shape, const Footprint& footprint);

/// Throws std::length_error if a grid cannot have that many.
unsigned checked_blocks(std::int64_t blocks);

const char* name_of(Kernel kernel);
std::string to_string(const Plan& plan, const Shape& shape);

} // namespace truefold::detail::cuda
