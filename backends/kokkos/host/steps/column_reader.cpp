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

/// Copies one array's part of a block, to rows that lie `pitch` elements apart.
void copy_block(const Reader& reader, const Sweep& sweep, const ColumnBlock& block, int depth,
                std::int64_t pitch, std::byte* to) {
  const std::int64_t index = sweep.first + std::int64_t{block.row} * sweep.abreast;
  const std::int64_t stride = reader.kept.stride();
  const bool is_even = reader.kept.is_even_between(sweep.output, sweep.output + sweep.width - 1) &&
                       (sweep.abreast == 1 || (reader.reduced.is_linear() &&
                                               reader.reduced.stride() == sweep.width * stride));
  if (is_even) {
    std::int64_t offsets[max_depth];
    reader.reduced.offsets(index, sweep.abreast, offsets);
    const std::int64_t top = reader.kept(sweep.output) + block.slot * stride;
    const std::int64_t ahead = look_ahead(sweep, reader, depth);
    for (int i = 0; i < depth; ++i) {
      if (stride == 1 && reader.is_stored()) {
        prefetch(reader.at(top + offsets[i]), ahead, block.slots * reader.bytes);
      }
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
  row = take(loops_.columns[0], max_depth, sweep, row, sweep.rows, simd_states);
  row = take(loops_.columns[1], 2, sweep, row, sweep.rows, simd_states);
  take(loops_.columns[2], 1, sweep, row, sweep.rows, simd_states);
  return simd_states;
}

/// Takes `depth` rows at a time from `row` up to `end`, and returns the first that it has left.
int ColumnReader::take(Loops::Columns loop, int depth, const Sweep& sweep, int row, int end,
                       void* simd_states) {
  if (loop == nullptr || row + depth > end) {
    return row;
  }
  end = row + ((end - row) & -depth);
  ColumnBlock block{sweep.tile,
                    {},
                    std::int64_t{depth} * sweep.width,
                    nullptr,
                    row,
                    end,
                    0,
                    sweep.slots(),
                    sweep.first,
                    sweep.width,
                    sweep.abreast,
                    0};
  if (sweep.tile != nullptr) {
    for (int i = 0; i < depth; ++i) {
      block.offsets[i] = std::int64_t{row + i} * sweep.width;
    }
    loop(loops_.reducer, simd_states, block);
    return end;
  }
  const Reader& primary = worker_.readers[0];
  const bool copies =
      worker_.readers.size() > 1 || !primary.is_stored() || primary.kept.stride() != 1;
  block.data = primary.is_stored() ? primary.at(primary.kept(sweep.output)) : nullptr;
  block.pace = std::int64_t{depth} * sweep.abreast * primary.reduced.stride();
  block.ahead = look_ahead(sweep, primary, depth);
  for (; block.row < end; block.row = block.row_end) {
    block.row_end = primary.reduced.is_linear() && !copies ? end : block.row + depth;
    primary.reduced.offsets(sweep.first + std::int64_t{block.row} * sweep.abreast, sweep.abreast,
                            block.offsets);
    if (copies) {
      take_copies(loop, depth, sweep, block, simd_states);
    } else {
      loop(loops_.reducer, simd_states, block);
    }
  }
  return end;
}

void ColumnReader::take_copies(Loops::Columns loop, int depth, const Sweep& sweep,
                               ColumnBlock block, void* simd_states) {
  const std::span<const Reader> readers = worker_.readers;
  const int pitch = copied_slots(loops_.traits);
  if (copies_ == nullptr) {
    copies_ = worker_.allocate<void*>(std::ssize(readers));
    for (std::size_t number = 0; number < readers.size(); ++number) {
      copies_[number] =
          worker_.allocate(std::int64_t{max_depth} * pitch, readers[number].bytes).data;
    }
  }
  const bool is_in_place = readers[0].is_stored() && readers[0].kept.stride() == 1;
  const auto* const top = static_cast<const std::byte*>(block.data);
  block.secondaries = copies_ + 1;
  if (!is_in_place) {
    block.ahead = 0;
    for (int i = 0; i < depth; ++i) {
      block.offsets[i] = std::int64_t{i} * pitch;
    }
  }
  for (; block.slot < sweep.slots(); block.slot += pitch) {
    block.slots = std::min(pitch, sweep.slots() - block.slot);
    block.data = is_in_place ? top + std::int64_t{block.slot} * readers[0].bytes : copies_[0];
    for (std::size_t number = is_in_place ? 1 : 0; number < readers.size(); ++number) {
      copy_block(readers[number], sweep, block, depth, pitch,
                 static_cast<std::byte*>(copies_[number]));
    }
    loop(loops_.reducer, simd_states, block);
  }
}

} // namespace truefold::detail::kokkos
