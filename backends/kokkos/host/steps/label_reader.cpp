#include <truefold/backends/kokkos/host/steps/label_reader.hpp>

namespace truefold::detail::kokkos {
namespace {

/// A shorter run of one label is taken faster an element at a time.
constexpr int min_run = min_dealt_size;
/// So many are taken like that before the next look for a run.
constexpr int stretch = 256;
/// Shorter rows are gathered several at a time.
constexpr int min_in_place = 256;

/// The length of the run that starts here, or 0 if that is too short.
int run_length(const std::int32_t* labels, int count) {
  const auto are_first = [&](int place) {
    std::int32_t differences = 0;
    for (int i = place; i < place + min_run / 2; ++i) {
      differences |= labels[i] ^ labels[0];
    }
    return differences == 0;
  };
  int length = 0;
  while (length + min_run / 2 <= count && are_first(length)) {
    length += min_run / 2;
  }
  if (length < min_run) {
    return 0;
  }
  while (length < count && labels[length] == labels[0]) {
    ++length;
  }
  return length;
}

} // namespace

LabelReader::LabelReader(Worker& worker, const LabelLoops& loops, const Supply& labels, bool across)
    : worker_(worker), loops_(loops), labels_(labels, 0), across_(across),
      capacity_(gather_capacity(loops.traits)),
      arrays_(worker.allocate<Strided>(std::ssize(worker.readers)), worker.readers.size()) {}

void LabelReader::take(GroupStates& states, const GroupBlock& block, std::int64_t begin,
                       std::int64_t end) {
  const std::int64_t run = worker_.job.shape.reduced.fastest().extent;
  const bool is_wide = across_ && block.width >= min_in_place;
  for (int count = 0; begin < end; begin += count) {
    const std::int64_t in_run = !across_ && run >= min_in_place ? run - begin % run : capacity_;
    count = static_cast<int>(
        std::min<std::int64_t>({end - begin, in_run, is_wide ? 1 : capacity_ / block.width}));
    const Patch patch{{block.output, block.width, across_ ? 1 : count},
                      {begin, count, across_ ? block.width : 1}};
    for (std::size_t operand = 0; operand < arrays_.size(); ++operand) {
      arrays_[operand] = read(worker_.readers[operand], patch);
    }
    across_ ? take_across(states, block, patch) : take_along(states, block, patch);
  }
}

/// The number of each element's state, or -1.
const std::int32_t* LabelReader::slots_of(const GroupBlock& block, const Patch& patch) {
  const auto* labels = static_cast<const std::int32_t*>(read(labels_, patch).data);
  slots_ = slots_ != nullptr ? slots_ : worker_.allocate<std::int32_t>(capacity_);
  const auto first = static_cast<std::uint32_t>(block.first_label);
  const auto groups = static_cast<std::uint32_t>(block.groups);
  const auto width = static_cast<std::uint32_t>(block.width);
  const std::uint32_t rows = across_ ? patch.indices.count : width;
  const std::uint32_t length = across_ ? width : patch.indices.count;
  std::int32_t* slots = slots_;
  for (std::uint32_t row = 0; row < rows; ++row, labels += length, slots += length) {
    for (std::uint32_t i = 0; i < length; ++i) {
      const std::uint32_t group = static_cast<std::uint32_t>(labels[i]) - first;
      slots[i] =
          group < groups ? static_cast<std::int32_t>(group * width + (across_ ? i : row)) : -1;
    }
  }
  return slots_;
}

void LabelReader::take_across(GroupStates& states, const GroupBlock& block, const Patch& patch) {
  const int rows = patch.indices.count;
  const std::int64_t index = patch.indices.first;
  if (loops_.across == nullptr || !worker_.gather_of(labels_).repeats_across()) {
    const std::int32_t* slots = slots_of(block, patch);
    for (int row = 0; row < rows; ++row, slots += block.width, advance(block.width)) {
      states.scatter({arrays_.data(), slots, 0, index + row, 0}, 0, block.width);
    }
    return;
  }
  const auto* const labels = static_cast<const std::int32_t*>(
      read(labels_, {{block.output, 1, 1}, {index, rows, 1}}).data);
  for (int row = 0; row < rows; ++row, advance(block.width)) {
    if (const std::int64_t group = labels[row] - block.first_label;
        group >= 0 && group < block.groups) {
      loops_.across(loops_.reducer, states.claim(group * block.width, block.width, 1),
                    arrays_.data(), block.width, index + row);
    }
  }
}

void LabelReader::take_along(GroupStates& states, const GroupBlock& block, const Patch& patch) {
  const int length = patch.indices.count;
  LabelledRow row{arrays_.data(), nullptr, 0, patch.indices.first, 1};
  if (block.width == 1) {
    row.labels = static_cast<const std::int32_t*>(read(labels_, patch).data);
    row.first_label = static_cast<std::uint32_t>(block.first_label);
  } else {
    row.labels = slots_of(block, patch);
  }
  for (int output = 0; output < block.width; ++output, row.labels += length) {
    take_row(states, row, length, block.size());
  }
}

/// It leaves the operands at the row's end.
void LabelReader::take_row(GroupStates& states, const LabelledRow& row, int length,
                           std::int64_t size) {
  const Loops::Rows take_run =
      loops_.adjacent_rows != nullptr ? loops_.adjacent_rows : loops_.strided_rows;
  // What a run adds to its state's chain, at most: its batches, and a few small ones at its end.
  const int batch = loops_.adjacent_rows != nullptr ? min_dealt_size : 8;
  constexpr int small_batches = 8;
  const int most_run = batch * (128 - small_batches);
  LabelledRow rest = row;
  for (int count = 0; length > 0; length -= count) {
    count = run_length(rest.labels, std::min(length, most_run));
    if (count == 0) {
      count = std::min(length, stretch);
      if (states.outgrow_first_cache()) {
        ask_ahead(rest.labels, count);
      }
      states.scatter(rest, 0, count);
    } else if (const std::uint32_t slot =
                   static_cast<std::uint32_t>(*rest.labels) - row.first_label;
               slot < size) {
      take_run(loops_.reducer, states.claim(slot, 1, count / batch + small_batches),
               {arrays_.data(), 1, count, rest.index});
    }
    advance(count);
    rest.labels += count;
    rest.index += count;
  }
}

/// The misses on the states leave the processor's own prefetcher behind.
void LabelReader::ask_ahead(const std::int32_t* labels, int count) const {
  const auto ask = [&](const void* next, int bytes) {
    prefetch(static_cast<const std::byte*>(next), std::int64_t{2} * stretch * bytes, count * bytes);
  };
  ask(labels, sizeof(*labels));
  for (const Strided& array : arrays_) {
    ask(array.data, array.bytes);
  }
}

void LabelReader::advance(std::int64_t elements) {
  for (Strided& array : arrays_) {
    array.data = static_cast<const std::byte*>(array.data) + elements * array.bytes;
  }
}

} // namespace truefold::detail::kokkos
