// Feeds the row loops, whatever the arrays' strides. An operand whose elements do not lie as a loop
// needs them is gathered first.
#pragma once

#include <truefold/backends/kokkos/host/steps/worker.hpp>

namespace truefold::detail::kokkos {

/// The length of an output's runs, if they are short and those of other outputs lie between them.
/// Otherwise, and for loops that need whole batches, 0.
std::int64_t interleaved_run(const Shape& shape, const Loops& loops);

/// Rows of this length or more suit the loop for adjacent elements, if there are many.
int min_row_length(const Loops& loops);

class RowReader {
public:
  explicit RowReader(Worker& worker);

  /// Adds the elements from `begin` up to `end` to the states of `count` outputs, which are evenly
  /// spaced in the job's shape. The reducer sees their indices less `origin`.
  void take(void* states, std::int64_t output, int count, std::int64_t begin, std::int64_t end,
            std::int64_t origin = 0);

  /// Whether the elements go to the loop for adjacent ones.
  bool takes_adjacent() const {
    return worker_.loops.adjacent_rows != nullptr &&
           (!is_plain_ || worker_.readers[0].reduced.stride() == 1);
  }
  /// Whether several outputs are taken faster together, a run at a time.
  bool interleaves() const { return interleaved_ > 0; }
  /// So many elements in one `take` keep a state's chain short.
  std::int64_t leaf_length() const;

private:
  void take_plain(void* states, std::int64_t output, int count, std::int64_t begin,
                  std::int64_t end, std::int64_t origin) const;
  void take_several(void* states, std::int64_t output, int count, std::int64_t begin,
                    std::int64_t end, std::int64_t origin);
  std::int64_t rows_in_place(std::int64_t output) const;
  void take_one(void* state, std::int64_t output, std::int64_t begin, std::int64_t end,
                std::int64_t origin);
  void drain_into(void* state, std::int64_t output, std::int64_t begin, std::int64_t end);
  void take_block(void* states, std::int64_t output, RowBlock block, std::int64_t origin);

  Worker& worker_;
  /// Whether the one operand is read as it lies.
  bool is_plain_;
  std::int64_t interleaved_;
  Strided* arrays_ = nullptr;
  /// Whether no operand is gathered.
  bool is_in_place_ = false;
  /// Whether a long output goes through a Drain.
  bool drains_ = false;
  /// Of a block: so many rows' repeated elements fit their buffer.
  std::int64_t most_rows_ = 0;
  /// How many elements of one output to take at a time.
  std::int64_t chunk_ = 0;
  /// Unless it is 0, an operand is read in place in runs of this length, which are evenly spaced
  /// between multiples of `plane_`.
  std::int64_t run_ = 0;
  std::int64_t plane_ = 0;
};

} // namespace truefold::detail::kokkos
