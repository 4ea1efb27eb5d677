// Feeds the row loops, whatever the arrays' strides. Where an array's elements do not lie as a loop
// needs them, it gets a copy.
#pragma once

#include <truefold/backends/kokkos/host/steps/worker.hpp>

namespace truefold::detail::kokkos {

class RowReader {
public:
  explicit RowReader(Worker& worker)
      : worker_(worker), arrays_(worker.allocate<Strided>(std::ssize(worker.readers))) {}

  /// Adds the elements from `begin` up to `end` to the states of `count` outputs, which are evenly
  /// spaced in the primary. The reducer sees their indices less `origin`.
  void take(void* states, std::int64_t output, int count, std::int64_t begin, std::int64_t end,
            std::int64_t origin = 0);

  /// Whether the elements go to the loop for adjacent ones.
  bool takes_adjacent() const {
    const Reader& primary = worker_.readers[0];
    return worker_.loops.adjacent_rows != nullptr &&
           (primary.reduced.stride() == 1 || !primary.is_stored());
  }

private:
  struct Block {
    std::byte* states;
    std::int64_t output;
    int count;
    std::int64_t begin;
    std::int64_t end;
    std::int64_t origin;
  };

  void take_run(const Block& block);
  void take_with(bool adjacent, const Block& block);
  bool is_in_place(const Reader& reader, bool adjacent, const Block& block) const;

  Worker& worker_;
  Strided* arrays_;
  /// One for each array, of `capacity_` elements.
  Untyped* copies_ = nullptr;
  std::int64_t capacity_ = 0;
};

} // namespace truefold::detail::kokkos
