#include <truefold/backends/kokkos/host/steps/copy.hpp>
#include <truefold/backends/kokkos/host/steps/worker.hpp>

#include <cstring>

namespace truefold::detail::kokkos {

Reader::Reader(const Supply& own, int number)
    : supply(own), operand(number), bytes(own.bytes[number]),
      kept(is_stored() ? IndexMap(shape().kept) : IndexMap()),
      reduced(is_stored() ? IndexMap(shape().reduced) : IndexMap()) {}

Worker::Worker(const HostJob& own_job, const Loops& own_loops)
    : job(own_job), loops(own_loops),
      states_out{static_cast<std::byte*>(job.states), loops.traits.state_bytes} {
  std::int64_t count = 0;
  for (const Supply& supply : job.supplies) {
    count += std::ssize(supply.bytes);
  }
  auto* const all = allocate<Reader>(count);
  Reader* next = all;
  for (const Supply& supply : job.supplies) {
    for (int operand = 0; operand < std::ssize(supply.bytes); ++operand) {
      std::construct_at(next++, supply, operand);
    }
  }
  readers = {all, next};
}

Gather& Worker::gather_of(Reader& reader) {
  Reader& first = *(&reader - reader.operand);
  if (first.gather == nullptr) {
    const std::int64_t capacity = std::min<std::int64_t>(gather_capacity(loops.traits),
                                                         job.shape.outputs() * job.shape.length());
    first.gather = std::construct_at(allocate<Gather>(1), reader.supply, *this, capacity);
  }
  return *first.gather;
}

Strided Worker::adjacent(Reader& reader, const Patch& patch, bool across) {
  const Range& along = across ? patch.outputs : patch.indices;
  const IndexMap& map = across ? reader.kept : reader.reduced;
  if (reader.is_stored() && along.count == patch.outputs.count * patch.indices.count &&
      (along.count == 1 ||
       (map.stride() == 1 && map.is_even_between(along.first, along.first + along.count - 1)))) {
    return {reader.at(reader.kept(patch.outputs.first) + reader.reduced(patch.indices.first)), 1, 0,
            across ? reader.reduced.stride() * reader.bytes : 0, reader.bytes};
  }
  Gather& gather = gather_of(reader);
  gather.run(patch.outputs, patch.indices);
  return {gather.buffer(reader.operand), 1, 0, 0, reader.bytes};
}

const std::byte* Worker::repeated(Reader& reader, const void* first, std::int64_t step, int rows,
                                  int length) {
  copy({first, 0, step, copies_of(reader), 1, length, rows, length}, reader.bytes);
  return reader.copies;
}

const std::byte* Worker::padded(Reader& reader, const void* row, int length, int room) {
  std::fill_n(copies_of(reader), room * reader.bytes, std::byte{0});
  std::copy_n(static_cast<const std::byte*>(row), length * reader.bytes, reader.copies);
  return reader.copies;
}

std::byte* Worker::copies_of(Reader& reader) {
  if (reader.copies == nullptr) {
    reader.copies = allocate(gather_capacity(loops.traits), reader.bytes).data;
  }
  return reader.copies;
}

void Worker::store(std::int64_t first, int count, const void* states) {
  if (states_out.data != nullptr) {
    std::memcpy(states_out[first], states, count * states_out.each);
  } else {
    loops.finalize(loops.reducer, states, count, job.shape.length(), results_for(first, count));
    store_results(first, count);
  }
}

void* Worker::results_for(std::int64_t first, int count, int columns) {
  const int bytes = loops.traits.result_bytes;
  if (job.results.adjacent != nullptr && columns == 1) {
    std::byte* const place = static_cast<std::byte*>(job.results.adjacent) + first * bytes;
    prefetch(place, prefetch_distance, count * bytes);
    return place;
  }
  if (results_.data == nullptr) {
    results_ =
        allocate(std::min<std::int64_t>(job.shape.outputs(), max_slots(loops.traits)), bytes);
  }
  return results_.data;
}

void Worker::store_results(std::int64_t first, int count, int columns) const {
  const bool is_in_place = job.results.adjacent != nullptr && columns == 1;
  if (review) {
    (*review)(is_in_place
                  ? static_cast<std::byte*>(job.results.adjacent) + first* loops.traits.result_bytes
                  : results_.data,
              first, count, columns);
  }
  if (!is_in_place) {
    job.results.scatter(job.results.typed, first, count, columns, results_.data);
  }
}

} // namespace truefold::detail::kokkos
