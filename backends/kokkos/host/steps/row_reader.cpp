#include <truefold/backends/kokkos/host/steps/row_reader.hpp>

namespace truefold::detail::kokkos {

void RowReader::take(void* states, std::int64_t output, int count, std::int64_t begin,
                     std::int64_t end, std::int64_t origin) {
  const Reader& primary = worker_.readers[0];
  Block block{static_cast<std::byte*>(states), output, count, begin, end, origin};
  if (begin >= end) {
    return;
  }
  if (primary.reduced.is_linear() || !primary.is_stored()) {
    return take_run(block);
  }
  const Dim run = primary.input.shape.reduced.dims[0];
  const Dim runs = primary.input.shape.reduced.dims[1];
  for (std::int64_t number = begin / run.extent; block.begin < end; block.begin = block.end) {
    // One call takes all of a plain array's whole runs that are evenly spaced.
    if (count == 1 && worker_.readers.size() == 1 && block.begin == number * run.extent &&
        end - block.begin >= 2 * run.extent) {
      const auto rows = static_cast<int>(
          std::min((end - block.begin) / run.extent, runs.extent - number % runs.extent));
      const Strided array{primary.at(primary.kept(output) + primary.reduced(block.begin)),
                          run.stride, runs.stride};
      const Loops& loops = worker_.loops;
      (takes_adjacent() ? loops.adjacent_rows : loops.strided_rows)(
          loops.reducer, states, {&array, rows, run.extent, block.begin - origin, true});
      number += rows;
      block.end = number * run.extent;
    } else {
      block.end = std::min(++number * run.extent, end);
      take_run(block);
    }
  }
}

/// The primary's elements are evenly spaced.
void RowReader::take_run(const Block& block) {
  if (!takes_adjacent() || worker_.readers.size() == 1) {
    return take_with(takes_adjacent(), block);
  }
  Block part = block;
  part.end -= (block.end - block.begin) % min_dealt_size;
  take_with(true, part);
  part.begin = part.end;
  part.end = block.end;
  take_with(false, part);
}

bool RowReader::is_in_place(const Reader& reader, bool adjacent, const Block& block) const {
  return reader.is_stored() && (!adjacent || reader.reduced.stride() == 1) &&
         reader.reduced.is_even_between(block.begin, block.end - 1) &&
         reader.kept.is_even_between(block.output, block.output + block.count - 1);
}

void RowReader::take_with(bool adjacent, const Block& block) {
  const Loops& loops = worker_.loops;
  const std::span<const Reader> readers = worker_.readers;
  const auto needs_copy = [&](const Reader& reader) {
    return !is_in_place(reader, adjacent, block);
  };
  std::int64_t most_length = block.end - block.begin;
  std::int64_t most_rows = block.count;
  if (most_length == 0) {
    return;
  }
  const bool copies = std::ranges::any_of(readers, needs_copy);
  if (copies) {
    if (copies_ == nullptr) {
      // Together they stay in the first-level cache.
      const int bytes = loops.traits.element_bytes + loops.traits.secondary_bytes;
      capacity_ = std::int64_t{max_batch_size} * std::clamp(32 / bytes, 1, 4);
      copies_ = worker_.allocate<Untyped>(std::ssize(readers));
      for (std::size_t number = 0; number < readers.size(); ++number) {
        copies_[number] = worker_.allocate(capacity_, readers[number].bytes);
      }
    }
    most_length = std::min(most_length, capacity_);
    most_rows = capacity_ / most_length;
  }
  for (std::int64_t row = 0; row < block.count; row += most_rows) {
    const auto rows = static_cast<int>(std::min(most_rows, block.count - row));
    for (std::int64_t index = block.begin; index < block.end; index += most_length) {
      const std::int64_t length = std::min(most_length, block.end - index);
      for (std::size_t number = 0; number < readers.size(); ++number) {
        const Reader& reader = readers[number];
        if (!copies || !needs_copy(reader)) {
          arrays_[number] = {reader.at(reader.kept(block.output + row) + reader.reduced(index)),
                             reader.reduced.stride(), block.count > 1 ? reader.kept.stride() : 0};
          continue;
        }
        for (int i = 0; i < rows; ++i) {
          reader.copy_along(block.output + row + i, index, length, copies_[number][i * length]);
        }
        arrays_[number] = {copies_[number].data, 1, length};
      }
      (adjacent ? loops.adjacent_rows
                : loops.strided_rows)(loops.reducer, block.states + row * loops.traits.state_bytes,
                                      {arrays_, rows, length, index - block.origin});
    }
  }
}

} // namespace truefold::detail::kokkos
