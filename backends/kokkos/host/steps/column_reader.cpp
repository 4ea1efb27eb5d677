#include <truefold/backends/kokkos/host/steps/column_reader.hpp>

#include <cstdlib>

namespace truefold::detail::kokkos {
namespace {

/// How many bytes further to prefetch: some rows down, or with few rows, further along them.
std::int64_t look_ahead(const Sweep& sweep, const Reader& reader, int depth) {
  const std::int64_t pace =
      std::int64_t{depth} * sweep.abreast * reader.reduced.stride() * reader.bytes;
  if (sweep.rows < 2 * max_depth) {
    return sweep.slots() * reader.kept.stride() * reader.bytes;
  }
  return pace * (std::abs(pace) / 4 < prefetch_distance ? 2 : 1);
}

/// Whether a row of the sweep's slots is evenly spaced in this array.
bool has_even_rows(const Reader& reader, const Sweep& sweep) {
  return reader.kept.is_even_between(sweep.output, sweep.output + sweep.width - 1) &&
         (sweep.abreast == 1 || (reader.reduced.is_linear() &&
                                 reader.reduced.stride() == sweep.width * reader.kept.stride()));
}

/// Whether a loop can read a secondary operand's rows where they lie, from `row` up to `end`.
bool is_in_place(const Reader& reader, const Sweep& sweep, int row, int end) {
  return reader.is_stored() && reader.kept.stride() == 1 && has_even_rows(reader, sweep) &&
         reader.reduced.is_even_between(sweep.index_of(row), sweep.index_of(end - 1));
}

Strided place_of(const Reader& reader, const Sweep& sweep, int depth, const ColumnBlock& block) {
  return {
      reader.at(reader.kept(sweep.output) + reader.reduced(sweep.index_of(block.row)) + block.slot),
      sweep.abreast * reader.reduced.stride(), look_ahead(sweep, reader, depth)};
}

/// Copies one array's part of a block, to rows that lie `pitch` elements apart.
void copy_block(const Reader& reader, const Sweep& sweep, const ColumnBlock& block, int depth,
                std::int64_t pitch, std::byte* to) {
  const std::int64_t index = sweep.index_of(block.row);
  const std::int64_t stride = reader.kept.stride();
  if (has_even_rows(reader, sweep)) {
    std::int64_t offsets[max_depth];
    reader.reduced.offsets(index, sweep.abreast, offsets);
    const std::int64_t top = reader.kept(sweep.output) + block.slot * stride;
    for (int i = 0; i < depth; ++i) {

      reader.copy(top + offsets[i], stride, block.slots, to + i * pitch * reader.bytes);
    }
    return;
  }
  std::int64_t later = block.slot / sweep.width;
  for (int done = 0, column = block.slot % sweep.width; done < block.slots; column = 0, ++later) {
    const int count = std::min(sweep.width - column, block.slots - done);
    for (std::int64_t i = 0; i < depth; ++i) {
      reader.copy_across(sweep.output + column, index + i * sweep.abreast + later, count,
                         to + (i * pitch + done) * reader.bytes);
    }
    done += count;
  }
}

} // namespace

// A copy of spaced elements pays only for a reducer with SimdStates, whose work costs more.
ColumnReader::ColumnReader(Worker& worker, bool takes_tiles)
    : worker_(worker), loops_(worker.loops),
      is_spaced_(!takes_tiles && loops_.spaced_columns[0] != nullptr &&
                 loops_.simd_state_bytes == 0 &&
                 (loops_.columns[0] == nullptr || worker.readers[0].kept.stride() != 1)),
      by_depth_(is_spaced_ ? loops_.spaced_columns : loops_.columns),
      secondaries_(worker.allocate<Strided>(std::ssize(worker.readers) - 1)) {}

void ColumnReader::fold(const Sweep& sweep, void* states) {
  const void* const simd_states = sweep_down(sweep, states);
  for (int later = 0; later < sweep.abreast && simd_states != states; ++later) {
    loops_.from_simd_states(loops_.reducer, simd_states, later * sweep.width, sweep.width,
                            {sweep.first + later, sweep.abreast, sweep.rows}, states);
  }
}

void ColumnReader::finish(const Sweep& sweep, void* states, void* results) {
  if (loops_.finish_columns != nullptr) {
    loops_.finish_columns(loops_.reducer, sweep_down(sweep, states), sweep.width, sweep.rows,
                          results);
  } else {
    fold(sweep, states);
    loops_.finalize(loops_.reducer, states, sweep.width, sweep.rows, results);
  }
}

/// Returns the SimdStates, which may be `states`.
void* ColumnReader::sweep_down(const Sweep& sweep, void* states) {
  void* simd_states = states;
  if (loops_.simd_state_bytes == 0) {
    worker_.fill(states, sweep.slots());
  } else {
    simd_states = simd_states_ =
        simd_states_ != nullptr ? simd_states_ : worker_.allocate(1, loops_.simd_state_bytes).data;
    take(loops_.start_simd_states, 1, sweep, 0, 1, simd_states);
  }
  int row = 0;
  if (loops_.review_simd_states != nullptr && sweep.rows > 4 * max_depth) {
    row = take(loops_.columns[0], max_depth, sweep, row, max_depth, simd_states);
    loops_.review_simd_states(simd_states, sweep.slots(), max_depth);
  }
  for (int number = 0; row < sweep.rows; ++number) {
    const int depth = std::array{max_depth, 2, 1}[number];
    if (row + depth <= sweep.rows && by_depth_[number] != nullptr) {
      row = take(by_depth_[number], depth, sweep, row, sweep.rows, simd_states);
    }
  }
  return simd_states;
}

/// Takes `depth` rows at a time from `row` up to `end`, and returns the first that it has left.
int ColumnReader::take(Loops::Columns loop, int depth, const Sweep& sweep, int row, int end,
                       void* simd_states) {
  end = row + ((end - row) & -depth);
  // Not an aggregate's braces, which would first clear it all.
  ColumnBlock block;
  block.secondaries = secondaries_;
  block.row = row;
  block.row_end = end;
  block.slot = 0;
  block.slots = sweep.slots();
  block.first = sweep.first;
  block.width = sweep.width;
  block.abreast = sweep.abreast;
  if (sweep.tile != nullptr) {
    block.data = sweep.tile;
    block.pace = std::int64_t{depth} * sweep.width;
    block.ahead = 0;
    for (int i = 0; i < depth; ++i) {
      block.offsets[i] = std::int64_t{row + i} * sweep.width;
    }
    loop(loops_.reducer, simd_states, block);
    return end;
  }
  const Reader& primary = worker_.readers[0];
  const auto others = worker_.readers.subspan(1);
  block.spacing = primary.kept.stride();
  const bool is_readable = primary.is_stored() && (block.spacing == 1 || is_spaced_);
  const auto are_in_place = [&](int last) {
    return is_readable && std::ranges::all_of(others, [&](const Reader& reader) {
             return is_in_place(reader, sweep, block.row, last);
           });
  };
  const bool takes_all = primary.reduced.is_linear() && are_in_place(end);
  block.pace = std::int64_t{depth} * sweep.abreast * primary.reduced.stride();
  block.ahead = is_readable ? look_ahead(sweep, primary, depth) : 0;
  for (; block.row < end; block.row = block.row_end) {
    block.row_end = takes_all ? end : block.row + depth;
    block.data = is_readable ? primary.at(primary.kept(sweep.output)) : nullptr;
    primary.reduced.offsets(sweep.index_of(block.row), sweep.abreast, block.offsets);
    if (takes_all || are_in_place(block.row_end)) {
      for (std::size_t number = 0; number < others.size(); ++number) {
        secondaries_[number] = place_of(others[number], sweep, depth, block);
      }
      loop(loops_.reducer, simd_states, block);
    } else {
      take_copies(loop, depth, sweep, block, simd_states);
      block.slot = 0;
      block.slots = sweep.slots();
    }
  }
  return end;
}

/// A chunk of the slots at a time. Without data, the block gets a copy of the primary operand too.
void ColumnReader::take_copies(Loops::Columns loop, int depth, const Sweep& sweep,
                               ColumnBlock& block, void* simd_states) {
  const std::span<const Reader> readers = worker_.readers;
  const int pitch = chunk_slots(loops_.traits);
  if (copies_ == nullptr) {
    copies_ = worker_.allocate<std::byte*>(std::ssize(readers));
    for (std::size_t number = 0; number < readers.size(); ++number) {
      copies_[number] =
          worker_.allocate(std::int64_t{max_depth} * pitch, readers[number].bytes).data;
    }
  }
  const auto* const top = static_cast<const std::byte*>(block.data);
  for (int i = 0; i < depth && top == nullptr; ++i) {
    block.offsets[i] = std::int64_t{i} * pitch;
  }
  for (; block.slot < sweep.slots(); block.slot += pitch) {
    block.slots = std::min(pitch, sweep.slots() - block.slot);
    block.data = top != nullptr ? top + std::int64_t{block.slot} * readers[0].bytes : copies_[0];
    if (top == nullptr) {
      copy_block(readers[0], sweep, block, depth, pitch, copies_[0]);
    }
    for (std::size_t number = 1; number < readers.size(); ++number) {
      if (is_in_place(readers[number], sweep, block.row, block.row_end)) {
        secondaries_[number - 1] = place_of(readers[number], sweep, depth, block);
      } else {
        copy_block(readers[number], sweep, block, depth, pitch, copies_[number]);
        secondaries_[number - 1] = {copies_[number], pitch, 0};
      }
    }
    loop(loops_.reducer, simd_states, block);
  }
}

} // namespace truefold::detail::kokkos
