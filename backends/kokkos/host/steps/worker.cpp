#include <truefold/backends/kokkos/host/steps/worker.hpp>

#include <cstring>

namespace truefold::detail::kokkos {
namespace {

/// `Bytes` is `bytes` as a constant, or 0.
template <int Bytes>
void copy_strided(const std::byte* __restrict from, std::int64_t stride, std::int64_t count,
                  int bytes, std::byte* __restrict to) {
  const std::int64_t size = Bytes > 0 ? Bytes : bytes;
  if (stride == 0) {
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(to + i * size, from, size);
    }
    return;
  }
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * size, from + i * stride * size, size);
  }
}

/// Copies the elements that have the numbers from `first` on in `dims`, a run at a time.
void copy_runs(const Reader& reader, std::int64_t base, const Dims& dims, const IndexMap& map,
               std::int64_t first, std::int64_t count, std::byte* to) {
  const Dim run = dims.fastest();
  std::int64_t left = map.is_linear() ? count : run.extent - first % run.extent;
  for (std::int64_t done = 0; done < count; done += left, left = run.extent) {
    reader.copy(base + map(first + done), run.stride, std::min(left, count - done),
                to + done * reader.bytes);
  }
}

} // namespace

Reader::Reader(const RawInput& raw)
    : input(raw), kept(raw.shape.kept), reduced(raw.shape.reduced),
      bytes(is_stored() ? raw.element_bytes : int{sizeof(Counter)}) {}

void Reader::copy(std::int64_t offset, std::int64_t stride, std::int64_t count,
                  std::byte* to) const {
  if (!is_stored()) {
    std::int64_t value = input.origin + offset;
    for (std::int64_t i = 0; i < count; ++i, value += stride) {
      reinterpret_cast<Counter*>(to)[i] = {value};
    }
  } else if (stride == 1) {
    std::memcpy(to, at(offset), count * bytes);
  } else {
    constexpr std::array by_size{copy_strided<1>, copy_strided<2>, copy_strided<4>,
                                 copy_strided<8>};
    const auto size = static_cast<unsigned>(bytes);
    (size <= 8 && std::has_single_bit(size)
         ? by_size[std::countr_zero(size)]
         : copy_strided<0>)(at(offset), stride, count, bytes, to);
  }
}

void Reader::copy_along(std::int64_t output, std::int64_t index, std::int64_t count,
                        std::byte* to) const {
  copy_runs(*this, kept(output), input.shape.reduced, reduced, index, count, to);
}

void Reader::copy_across(std::int64_t output, std::int64_t index, std::int64_t count,
                         std::byte* to) const {
  copy_runs(*this, reduced(index), input.shape.kept, kept, output, count, to);
}

Worker::Worker(const HostJob& own_job, const Loops& own_loops)
    : job(own_job), loops(own_loops),
      states_out{static_cast<std::byte*>(job.states), loops.traits.state_bytes} {
  auto* const all = allocate<Reader>(std::ssize(job.inputs));
  for (std::size_t number = 0; number < job.inputs.size(); ++number) {
    std::construct_at(all + number, job.inputs[number]);
  }
  readers = {all, job.inputs.size()};
}

Untyped Worker::allocate(std::int64_t count, std::int64_t each) {
  // A type's alignment divides its size.
  const auto alignment = std::clamp<std::size_t>(each & -each, cache_line_bytes, max_alignment);
  const auto bytes = static_cast<std::size_t>(count * each);
  if (std::align(alignment, bytes, free_, room_) != nullptr) {
    auto* const data = static_cast<std::byte*>(free_);
    free_ = data + bytes;
    room_ -= bytes;
    return {data, each};
  }
  std::size_t room = bytes + alignment;
  void* data = heap_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room)).get();
  return {static_cast<std::byte*>(std::align(alignment, bytes, data, room)), each};
}

void Worker::store(std::int64_t first, int count, const void* states) {
  if (states_out.data != nullptr) {
    std::memcpy(states_out[first], states, count * states_out.each);
  } else {
    loops.finalize(loops.reducer, states, count, job.shape().length(), results_for(first, count));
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
        allocate(std::min<std::int64_t>(job.shape().outputs(), max_slots(loops.traits)), bytes);
  }
  return results_.data;
}

void Worker::store_results(std::int64_t first, int count, int columns) const {
  if (job.results.adjacent == nullptr || columns > 1) {
    job.results.scatter(job.results.typed, first, count, columns, results_.data);
  }
}

} // namespace truefold::detail::kokkos
