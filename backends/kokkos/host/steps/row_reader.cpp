#include <truefold/backends/kokkos/host/steps/row_reader.hpp>

namespace truefold::detail::kokkos {
namespace {

/// The elements of one call of a loop, where none are gathered.
constexpr std::int64_t max_in_place = 16384;

/// Shorter runs are taken faster once their gaps are closed.
std::int64_t min_run(const Loops& loops) {
  return loops.needs_whole_batches ? loops.adjacent_batch : 24;
}

/// One of several operands may also be the same all along its runs.
bool suits_vectors(const Reader& reader, const Loops& loops) {
  return reader.reduced.stride() == 1 ||
         (reader.reduced.stride() == 0 && loops.traits.secondary_bytes > 0);
}

bool has_runs(const Reader& reader, const Loops& loops) {
  return reader.is_stored() && suits_vectors(reader, loops) &&
         reader.shape().reduced.fastest().extent >= min_run(loops);
}

/// A Drain holds about so much, or one batch.
constexpr int drained_bytes = 4096;
/// So many doubles are added into each place of a Drain.
constexpr int added_laps = 32;

/// On shorter runs, a Drain's bookkeeping would cost more than it saves.
bool suits_drain(const Worker& worker, std::int64_t run) {
  const KernelTraits& traits = worker.loops.traits;
  return worker.job.supplies.size() == 1 && worker.job.supplies[0].drains &&
         worker.loops.takes_any_order &&
         run >= std::max(1024 / (traits.element_bytes + traits.secondary_bytes), min_dealt_size);
}

bool is_plain(const Worker& worker) {
  const Reader& array = worker.readers[0];
  return worker.job.is_plain() &&
         (!worker.loops.needs_whole_batches || has_runs(array, worker.loops) ||
          (array.reduced.stride() == 1 && array.reduced.is_linear()));
}

} // namespace

std::int64_t interleaved_run(const Shape& shape, const Loops& loops) {
  // A longer run is worth a prefetcher's while by itself.
  constexpr std::int64_t max_bytes = 4096;
  const std::int64_t run = shape.reduced.fastest().extent;
  return !loops.needs_whole_batches && shape.reduced.rank > 1 && shape.outputs() > 1 &&
                 !shape.across_outputs() && run * loops.traits.element_bytes <= max_bytes &&
                 shape.kept.fastest().stride != 0 &&
                 std::abs(shape.kept.fastest().stride) < std::abs(shape.reduced.dims[1].stride)
             ? run
             : 0;
}

int min_row_length(const Loops& loops) {
  // A short row of several operands is read on into the next, so two must fill a batch.
  const bool pads = loops.min_adjacent_length > 0 && !loops.needs_whole_batches;
  return !pads ? min_dealt_size / 2 : (loops.traits.element_bytes >= 8 ? 8 : 10);
}

RowReader::RowReader(Worker& worker)
    : worker_(worker), is_plain_(is_plain(worker)),
      interleaved_(interleaved_run(worker.job.shape, worker.loops)) {
  if (is_plain_ || worker.job.shape.length() == 0) {
    return;
  }
  arrays_ = worker.allocate<Strided>(std::ssize(worker.readers));
  Periods all;
  Periods in_place;
  for (const Reader& reader : worker.readers) {
    for (const RawInput& array : reader.supply.arrays) {
      all.add(array.shape.reduced);
    }
    if (interleaved_ == 0 && has_runs(reader, worker.loops)) {
      in_place.add(reader.shape().reduced);
    }
  }
  if (in_place.count > 2) {
    run_ = in_place.values[1];
    plane_ = in_place.values[2];
  }
  // Whole runs are gathered with the least work.
  std::int64_t most = gather_capacity(worker.loops.traits);
  is_in_place_ =
      interleaved_ == 0 && std::ranges::all_of(worker.readers, [&](const Reader& reader) {
        return has_runs(reader, worker.loops);
      });
  const std::int64_t run = run_ > 0 ? run_ : worker.job.shape.length();
  most_rows_ = most / std::clamp<std::int64_t>(worker.loops.adjacent_batch, 1, run);
  drains_ = interleaved_ == 0 && all.count > 1 && suits_drain(worker, all.values[1]);
  const bool needs_no_room =
      drains_ && std::ranges::all_of(worker.job.supplies[0].arrays, [](const RawInput& array) {
        return array.element_bytes == 0;
      });
  most = is_in_place_ || needs_no_room ? max_in_place : most;
  const std::int64_t period = std::upper_bound(all.values, all.values + all.count, most)[-1];
  chunk_ = period == worker.job.shape.length() ? most : most / period * period;
}

std::int64_t RowReader::leaf_length() const {
  // A run or a chunk may end in 12 small batches.
  constexpr std::int64_t chain = max_chain / 4;
  const std::int64_t batch = takes_adjacent() ? worker_.loops.adjacent_batch : 8;
  if (drains_) {
    return chain * batch * (worker_.job.supplies[0].adds ? added_laps : 1);
  }
  const std::int64_t run = std::max<std::int64_t>(
      chunk_ == 0 || interleaved_ > 0 ? worker_.job.shape.reduced.fastest().extent
                                      : (run_ > 0 ? std::min(run_, chunk_) : chunk_),
      1);
  const std::int64_t runs = chain / (run / batch + 12);
  return runs > 0 ? runs * run : chain * batch;
}

void RowReader::take(void* states, std::int64_t output, int count, std::int64_t begin,
                     std::int64_t end, std::int64_t origin) {
  if (begin >= end) {
    return;
  }
  if (is_plain_) {
    return take_plain(states, output, count, begin, end, origin);
  }
  for (std::int64_t stop = 0; begin < end; begin = stop) {
    stop = interleaved_ > 0 ? std::min((begin / interleaved_ + 1) * interleaved_, end) : end;
    take_several(states, output, count, begin, stop, origin);
  }
}

void RowReader::take_several(void* states, std::int64_t output, int count, std::int64_t begin,
                             std::int64_t end, std::int64_t origin) {
  const Untyped each{static_cast<std::byte*>(states), worker_.loops.traits.state_bytes};
  const std::int64_t most = run_ == 0 ? gather_capacity(worker_.loops.traits) / (end - begin) : 0;
  for (std::int64_t done = 0, rows = 0; done < count; done += rows) {
    rows = std::min(std::max(most, end - begin <= max_in_place ? rows_in_place(output + done) : 0),
                    count - done);
    if (rows == 0) {
      take_one(each[done], output + done, begin, end, origin);
      rows = 1;
    } else {
      take_block(each[done], output + done, {arrays_, static_cast<int>(rows), end - begin, begin},
                 origin);
    }
  }
}

/// How many outputs from that one on are evenly spaced in all operands, if none is gathered.
std::int64_t RowReader::rows_in_place(std::int64_t output) const {
  std::int64_t rows = is_in_place_ && run_ == 0 ? most_rows_ : 0;
  for (const Reader& reader : worker_.readers) {
    if (rows > 1 && !reader.kept.is_linear()) {
      const std::int64_t extent = reader.shape().kept.fastest().extent;
      rows = std::min(rows, extent - output % extent);
    }
  }
  return rows;
}

void RowReader::take_plain(void* states, std::int64_t output, int count, std::int64_t begin,
                           std::int64_t end, std::int64_t origin) const {
  const Reader& array = worker_.readers[0];
  const Loops& loops = worker_.loops;
  const Loops::Rows loop = takes_adjacent() ? loops.adjacent_rows : loops.strided_rows;
  const std::int64_t top = array.kept(output);
  const auto take_rows = [&](std::int64_t index, int rows, std::int64_t length,
                             std::int64_t spacing, bool is_one_output) {
    const Strided rows_at{array.at(top + array.reduced(index)), array.reduced.stride(), spacing};
    loop(loops.reducer, states, {&rows_at, rows, length, index - origin, is_one_output});
  };
  if (array.reduced.is_linear()) {
    return take_rows(begin, count, end - begin, count > 1 ? array.kept.stride() : 0, false);
  }
  const Dim run = array.shape().reduced.dims[0];
  const Dim runs = array.shape().reduced.dims[1];
  for (std::int64_t number = begin / run.extent; begin < end; begin = number * run.extent) {
    // One call takes all the whole runs that are evenly spaced.
    if (count == 1 && begin == number * run.extent && end - begin >= 2 * run.extent) {
      const auto rows = static_cast<int>(
          std::min((end - begin) / run.extent, runs.extent - number % runs.extent));
      take_rows(begin, rows, run.extent, runs.stride, true);
      number += rows;
    } else {
      take_rows(begin, count, std::min(++number * run.extent, end) - begin,
                count > 1 ? array.kept.stride() : 0, false);
    }
  }
}

void RowReader::take_one(void* state, std::int64_t output, std::int64_t begin, std::int64_t end,
                         std::int64_t origin) {
  if (drains_) {
    return drain_into(state, output, begin, end);
  }
  while (begin < end) {
    RowBlock block{arrays_, 1, std::min(chunk_ - begin % chunk_, end - begin), begin, true};
    if (run_ > 0) {
      const std::int64_t left = run_ - begin % run_;
      block.length = std::min({left, chunk_, end - begin});
      if (block.length == run_) {
        block.rows = static_cast<int>(
            std::min(std::min({chunk_, end - begin, plane_ - begin % plane_}) / run_, most_rows_));
      }
    }
    take_block(state, output, block, origin);
    begin += block.rows * block.length;
  }
}

void RowReader::drain_into(void* state, std::int64_t output, std::int64_t begin, std::int64_t end) {
  const Loops& loops = worker_.loops;
  Gather& gather = worker_.gather_of(worker_.readers[0]);
  Strided* place = arrays_;
  for (const Reader& reader : worker_.readers) {
    *place++ = {gather.buffer(reader.operand), 1, 0, 0, reader.bytes};
  }
  const bool adds = worker_.job.supplies[0].adds;
  const auto clear = [&](std::int64_t count) {
    for (const Reader& reader : worker_.readers) {
      std::fill_n(gather.buffer(reader.operand), adds ? count * reader.bytes : 0, std::byte{0});
    }
  };
  const auto take = [&](int count) {
    const Loops::Rows loop =
        count >= loops.min_adjacent_length ? loops.adjacent_rows : loops.strided_rows;
    loop(loops.reducer, state, {arrays_, 1, count, 0, true});
    clear(count);
  };
  const int batch_bytes =
      loops.adjacent_batch * (loops.traits.element_bytes + loops.traits.secondary_bytes);
  Drain drain{take,
              std::min(std::max(drained_bytes / batch_bytes, 1) * loops.adjacent_batch,
                       gather_capacity(loops.traits)),
              adds ? added_laps : 1};
  clear(std::min<std::int64_t>(drain.room, end - begin));
  for (std::int64_t stop = 0; begin < end; begin = stop) {
    stop = std::min(begin - begin % chunk_ + chunk_, end);
    gather.run(output, {begin, static_cast<int>(stop - begin), 1}, drain);
  }
  drain.flush();
}

void RowReader::take_block(void* states, std::int64_t output, RowBlock block, std::int64_t origin) {
  const Loops& loops = worker_.loops;
  const auto length = static_cast<int>(block.length);
  const int outputs = block.is_one_output ? 1 : block.rows;
  const bool is_padded =
      length < loops.min_adjacent_length && length >= min_row_length(loops) && !block.is_one_output;
  const bool is_adjacent =
      is_padded || (loops.adjacent_rows != nullptr && length >= loops.min_adjacent_length);
  // The CPU's own prefetcher serves large batches of light work faster, unless bytes are widened.
  const bool is_light = loops.adjacent_batch == max_batch_size && !loops.needs_whole_batches &&
                        worker_.readers.back().bytes > 1;
  const std::int64_t lead = is_light ? 0 : row_lead;
  Strided* place = arrays_;
  for (Reader& reader : worker_.readers) {
    if (reader.is_stored() && (suits_vectors(reader, loops) || !is_adjacent) &&
        (!is_padded || (reader.reduced.stride() == 1 && reader.kept.stride() == length)) &&
        ((run_ > 0 && has_runs(reader, loops)) ||
         reader.reduced.is_even_between(block.first,
                                        block.first + block.rows / outputs * block.length - 1)) &&
        reader.kept.is_even_between(output, output + outputs - 1)) {
      const std::int64_t start = reader.reduced(block.first);
      const std::int64_t spacing = block.rows == 1 ? length
                                   : block.is_one_output
                                       ? reader.reduced(block.first + length) - start
                                       : reader.kept.stride();
      const std::byte* const top = reader.at(reader.kept(output) + start);
      const bool is_long = block.length * reader.bytes > 2 * row_lead;
      if (is_adjacent && reader.reduced.stride() == 0) {
        const int copies = std::min(length, loops.adjacent_batch);
        *place++ = {worker_.repeated(reader, top, spacing, block.rows, copies), 0, copies, 0,
                    reader.bytes};
      } else {
        *place++ = {top, reader.reduced.stride(), spacing,
                    is_long ? lead : rows_ahead(spacing * reader.bytes), reader.bytes};
      }
      continue;
    }
    Gather& gather = worker_.gather_of(reader);
    const bool repeats = !block.is_one_output && !is_padded && gather.repeats_across();
    gather.run({output, repeats ? 1 : outputs, length},
               {block.first, block.rows / outputs * length, 1});
    *place++ = {gather.buffer(reader.operand), 1, repeats ? 0 : length, 0, reader.bytes};
  }
  block.first -= origin;
  if (is_padded) {
    // The last row has no next. It takes the same loop, so that equal rows give equal bits.
    const std::int64_t last = --block.rows;
    loops.adjacent_rows(loops.reducer, states, block);
    place = arrays_;
    for (Reader& reader : worker_.readers) {
      const auto* const row =
          static_cast<const std::byte*>(place->data) + last * length * reader.bytes;
      place++->data = worker_.padded(reader, row, length, loops.min_adjacent_length);
    }
    block.rows = 1;
    states = static_cast<std::byte*>(states) + last * loops.traits.state_bytes;
  }
  (is_adjacent ? loops.adjacent_rows : loops.strided_rows)(loops.reducer, states, block);
}

} // namespace truefold::detail::kokkos
