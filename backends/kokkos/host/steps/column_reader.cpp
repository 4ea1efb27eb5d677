#include <truefold/backends/kokkos/host/steps/column_reader.hpp>

#include <cstdlib>

namespace truefold::detail::kokkos {
namespace {

constexpr std::int64_t page_bytes = 4096;

/// Whether the loads of a plain array with small states should form as few streams as they can. One
/// stream is half as fast again as eight on AMD's Zen 5, but a third slower on Intel's Xeons.
bool wants_few_streams([[maybe_unused]] const Worker& worker) {
#ifdef __x86_64__
  const KernelTraits& traits = worker.loops.traits;
  return worker.job.is_plain() && traits.state_bytes <= 8 && traits.element_bytes >= 4 &&
         __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
#else
  return false;
#endif
}

/// How many bytes further to prefetch: some rows down, or with few rows, further along them.
std::int64_t look_ahead(const Sweep& sweep, const Reader& reader, int depth,
                        bool few_streams = false) {
  const std::int64_t pace =
      std::int64_t{depth} * sweep.abreast * reader.reduced.stride() * reader.bytes;
  if (sweep.rows < 2 * max_depth) {
    return sweep.slots() * reader.kept.stride() * reader.bytes;
  }
  if (depth == 1 && pace > 0) {
    return divide_up(std::int64_t{few_streams ? 2 : 1} * prefetch_distance, pace) * pace;
  }
  if (few_streams && std::int64_t{sweep.slots()} * reader.bytes >= page_bytes) {
    // The CPU's own prefetcher follows whole pages faster.
    return 0;
  }
  return pace * (std::abs(pace) / 4 < prefetch_distance ? 2 : 1);
}

/// Rows that share a page confuse a CPU's prefetcher, unless they are read one after another. That
/// costs a state's load and store for each element, which pays if the state is small, and the rows
/// are long or their elements wide. For a plain array it pays at most beyond the caches, and if the
/// sweep has no gaps.
bool reads_in_order(const Sweep& sweep, const Worker& worker) {
  constexpr std::int64_t cache_bytes = std::int64_t{32} << 20;
  const KernelTraits& traits = worker.loops.traits;
  const Shape& shape = worker.job.shape;
  if (wants_few_streams(worker)) {
    return sweep.tile == nullptr && sweep.slots() >= 4 * band_slots &&
           shape.kept.fastest().stride == 1 && shape.reduced.fastest().stride == sweep.width &&
           shape.outputs() * shape.length() * traits.element_bytes >= cache_bytes;
  }
  return !worker.job.is_plain() && traits.state_bytes <= 16 && worker.loops.exact == nullptr &&
         (sweep.abreast > 1 || traits.element_bytes >= 8) &&
         sweep.abreast * shape.reduced.fastest().stride * traits.element_bytes < page_bytes &&
         shape.across_outputs();
}

/// One of several operands that is the same in all columns needs only a band of copies.
bool is_repeated(const Reader& reader, const Sweep& sweep) {
  return reader.is_stored() && reader.kept.stride() == 0 && sweep.abreast == 1 &&
         sweep.width > band_slots;
}

/// Whether a loop can read an operand's rows without a gather, from `row` up to `end`.
bool is_in_place(const Reader& reader, const Sweep& sweep, int row, int end) {
  return reader.is_stored() && (reader.kept.stride() == 1 || is_repeated(reader, sweep)) &&
         reader.kept.is_even_between(sweep.output, sweep.output + sweep.width - 1) &&
         (sweep.abreast == 1 || reader.reduced.stride() == sweep.width) &&
         reader.reduced.is_even_between(sweep.index_of(row), sweep.index_of(end) - 1);
}

} // namespace

// A copy of spaced elements pays only for a reducer with SimdStates, whose work costs more.
ColumnReader::ColumnReader(Worker& worker, bool takes_tiles)
    : worker_(worker), loops_(worker.loops),
      is_spaced_(!takes_tiles && worker.job.is_plain() && loops_.spaced_columns[0] != nullptr &&
                 loops_.simd_state_bytes == 0 &&
                 (loops_.columns[0] == nullptr || worker.readers[0].kept.stride() != 1)),
      by_depth_(is_spaced_ ? loops_.spaced_columns : loops_.columns),
      operands_(worker.allocate<Strided>(std::ssize(worker.readers))) {}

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
    if (loops_.fill_simd_states != nullptr) {
      loops_.fill_simd_states(loops_.reducer, simd_states, sweep.slots());
    } else {
      take(loops_.start_simd_states, 1, sweep, 0, 1, simd_states);
    }
  }
  int row = 0;
  if (loops_.review_simd_states != nullptr && sweep.rows > 4 * max_depth) {
    row = take(loops_.columns[0], max_depth, sweep, row, max_depth, simd_states);
    loops_.review_simd_states(simd_states, sweep.slots(), max_depth);
  }
  for (int number = reads_in_order(sweep, worker_) ? 2 : 0; row < sweep.rows; ++number) {
    const int depth = std::array{loops_.depth, 2, 1}[number];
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
  block.operands = operands_;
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
  const Reader& array = worker_.readers[0];
  block.spacing = array.kept.stride();
  if (!worker_.job.is_plain() || (block.spacing != 1 && !is_spaced_)) {
    take_gathered(loop, depth, sweep, block, simd_states);
    return end;
  }
  block.data = array.at(array.kept(sweep.output));
  block.pace = std::int64_t{depth} * sweep.abreast * array.reduced.stride();
  block.ahead = look_ahead(sweep, array, depth, wants_few_streams(worker_));
  for (; block.row < end; block.row = block.row_end) {
    block.row_end = array.reduced.is_linear() ? end : block.row + depth;
    array.reduced.offsets(sweep.index_of(block.row), sweep.abreast, block.offsets);
    loop(loops_.reducer, simd_states, block);
  }
  return end;
}

/// Takes as many rows and slots at a time as can be gathered, unless no operand needs that.
void ColumnReader::take_gathered(Loops::Columns loop, int depth, const Sweep& sweep,
                                 ColumnBlock& block, void* simd_states) {
  const int end = block.row_end;
  const int capacity = gather_capacity(loops_.traits);
  const auto can_read = [&](const Reader& reader) {
    return (reader.kept.stride() != 0 || worker_.readers.size() > 1) &&
           is_in_place(reader, sweep, block.row, block.row_end);
  };
  const bool gathers = !std::ranges::all_of(worker_.readers, can_read);
  // Where an output's elements are neighbours, several of them are transposed at once.
  const int together = sweep.abreast == 1 && !worker_.job.shape.across_outputs()
                           ? std::min(end - block.row, 4 * max_depth)
                           : depth;
  const int most_slots =
      gathers ? std::min(capacity / together & -max_depth, sweep.slots()) : sweep.slots();
  const bool repeats = std::ranges::any_of(
      worker_.readers, [&](const Reader& reader) { return is_repeated(reader, sweep); });
  // What a row takes of any buffer.
  const int buffered = std::max(gathers ? most_slots : 0, repeats ? band_slots : 0);
  const int most_rows = buffered > 0 ? capacity / buffered & -depth : end;
  for (; block.row < end; block.row = block.row_end) {
    block.row_end = std::min(block.row + most_rows, end);
    const std::int64_t index = sweep.index_of(block.row);
    for (block.slot = 0; block.slot < sweep.slots(); block.slot += most_slots) {
      block.slots = std::min(most_slots, sweep.slots() - block.slot);
      const int width = std::min(block.slots, sweep.width);
      Strided* place = operands_;
      for (Reader& reader : worker_.readers) {
        if (!gathers || can_read(reader)) {
          const std::byte* const top =
              reader.at(reader.kept(sweep.output + block.slot) + reader.reduced(index));
          const std::int64_t step = sweep.abreast * reader.reduced.stride();
          *place++ = reader.kept.stride() == 1
                         ? Strided{top, step, 1, look_ahead(sweep, reader, depth), reader.bytes}
                         : Strided{worker_.repeated(reader, top, step, block.row_end - block.row,
                                                    band_slots),
                                   band_slots, 0, 0, reader.bytes};
          continue;
        }
        Gather& gather = worker_.gather_of(reader);
        const int rows = gather.repeats_along() ? 1 : block.row_end - block.row;
        gather.run({sweep.output + block.slot, width, 1}, {index, rows * sweep.abreast, width});
        *place++ = {gather.buffer(reader.operand), rows > 1 ? block.slots : 0, 1, 0, reader.bytes};
      }
      block.data = operands_[0].data;
      block.pace = depth * operands_[0].step;
      block.ahead = operands_[0].ahead;
      for (int i = 0; i < depth; ++i) {
        block.offsets[i] = i * operands_[0].step;
      }
      loop(loops_.reducer, simd_states, block);
    }
  }
}

} // namespace truefold::detail::kokkos
