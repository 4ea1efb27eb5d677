#include <truefold/backends/kokkos/host/steps/copy.hpp>
#include <truefold/backends/kokkos/host/steps/gather.hpp>

#include <cstdlib>

namespace truefold::detail::kokkos {
namespace {

/// A loop over fewer elements than this costs more to start than to run.
constexpr int min_length = 8;

bool reads(const Supply& supply, std::size_t array) {
  return (supply.reads & bit_of_slot(array)) != 0;
}

template <class T> T* cleared(Scratch& scratch, std::size_t count) {
  T* const values = scratch.allocate<T>(static_cast<std::int64_t>(count));
  std::fill_n(values, count, T{});
  return values;
}

} // namespace

void Periods::add(const Dims& dims) {
  std::int64_t period = 1;
  for (int level = 0; level < dims.rank; ++level) {
    period *= dims.dims[level].extent;
    std::int64_t* const place = std::lower_bound(values + 1, values + count, period);
    if (place == values + count || *place != period) {
      values[count++] = period;
      std::rotate(place, values + count - 1, values + count);
    }
  }
}

Gather::Gather(const Supply& supply, Scratch& scratch, std::int64_t capacity)
    : supply_(supply), scratch_(scratch), capacity_(capacity), count_(supply.arrays.size()),
      kept_(joint(&Shape::kept)), reduced_(joint(&Shape::reduced)),
      offsets_(cleared<std::int64_t>(scratch, 2 * count_)), zeros_(offsets_ + count_),
      sources_(cleared<Plane::Source>(scratch, count_)),
      buffers_(cleared<Untyped>(scratch, supply.bytes.size()), supply.bytes.size()),
      targets_(cleared<void*>(scratch, buffers_.size())),
      spares_(cleared<std::byte*>(scratch, count_ + buffers_.size())) {
  // The last of `generated`'s indices, or else the largest array.
  std::int64_t most = -1;
  for (std::size_t array = 0; array < count_; ++array) {
    const RawInput& own = supply.arrays[array];
    offsets_[array] = own.origin;
    const std::int64_t bytes =
        own.element_bytes > 0 ? std::abs(own.shape.span()) * own.element_bytes : INT64_MAX;
    if (reads(supply, array) && bytes >= most) {
      lead_ = array;
      most = bytes;
    }
  }
  for (std::size_t operand = 0; operand < buffers_.size(); ++operand) {
    // The spare elements keep many buffers from sharing their sets in the cache.
    buffers_[operand] = scratch.allocate(capacity + 16, supply.bytes[operand]);
  }
}

Gather::JointDims Gather::joint(Dims Shape::* part) const {
  JointDims all;
  for (std::size_t array = 0; array < count_; ++array) {
    if (reads(supply_, array)) {
      all.periods.add(supply_.arrays[array].shape.*part);
    }
  }
  all.steps = cleared<std::int64_t>(scratch_, all.periods.count * count_);
  for (std::size_t array = 0; array < count_; ++array) {
    const Dim* dim = (supply_.arrays[array].shape.*part).dims.data();
    std::int64_t period = 1;
    for (int level = 0; level + 1 < all.periods.count && reads(supply_, array); ++level) {
      if (level > 0 && all.periods.values[level] == period * dim->extent) {
        period *= dim++->extent;
      }
      all.steps[level * count_ + array] = dim->stride * (all.periods.values[level] / period);
      all.moves |= dim->stride != 0;
    }
  }
  return all;
}

void Gather::run(Range outputs, Range indices) {
  outputs.first = repeats_across() ? 0 : outputs.first;
  indices.first = repeats_along() ? 0 : indices.first;
  if (outputs == held_[0] && indices == held_[1]) {
    return;
  }
  held_[0] = outputs;
  held_[1] = indices;
  for_each_box(kept_, outputs, 0, [&](std::int64_t outer) {
    for_each_box(reduced_, indices, outer, [&](std::int64_t to) { take_box(to); });
  });
}

void Gather::run(std::int64_t output, Range indices, Drain& drain) {
  drain_ = &drain;
  held_[0] = {};
  run({output, 1, 0}, indices);
  held_[0] = {};
  drain_ = nullptr;
}

/// Cuts a range into boxes, each of which is whole along all of its axes but the slowest.
template <class Take>
void Gather::for_each_box(const JointDims& dims, const Range& range, std::int64_t to,
                          const Take& take) {
  const std::int64_t* const periods = dims.periods.values;
  const int levels = dims.periods.count - 1;
  const int outer_rank = rank_;
  for (std::int64_t done = 0; done < range.count; rank_ = outer_rank) {
    std::int64_t index[max_rank];
    std::int64_t rest = range.first + done;
    for (int level = levels - 1; level >= 0; --level) {
      index[level] = level > 0 ? rest / periods[level] : rest;
      rest -= index[level] * periods[level];
      move(dims.steps + level * count_, index[level]);
    }
    const std::int64_t left = range.count - done;
    int top = 0;
    while (top + 1 < levels && index[top] == 0 && periods[top + 1] <= left) {
      ++top;
    }
    const std::int64_t taken =
        top == 0 ? std::min(left, periods[1] - index[0])
                 : std::min(left, periods[top + 1] - index[top] * periods[top]) / periods[top];
    for (int level = 0; level <= top; ++level) {
      const auto extent = static_cast<int>(level < top ? dims.periods.extent(level) : taken);
      if (extent > 1) {
        axes_[rank_++] = {extent, range.to_step * periods[level], dims.steps + level * count_};
      }
    }
    take(to + done * range.to_step);
    for (int level = 0; level < levels; ++level) {
      move(dims.steps + level * count_, -index[level]);
    }
    done += taken * periods[top];
  }
}

void Gather::move(const std::int64_t* steps, std::int64_t count) {
  for (std::size_t array = 0; array < count_; ++array) {
    offsets_[array] += steps[array] * count;
  }
}

/// Whether the two axes are one in every array.
bool Gather::continues(const Axis& inner, const Axis& outer) const {
  return std::equal(inner.steps, inner.steps + count_, outer.steps,
                    [&](std::int64_t a, std::int64_t b) { return a * inner.extent == b; });
}

/// Chooses the two axes of a plane. The others are walked one plane at a time.
void Gather::take_box(std::int64_t to) {
  Axis axes[2 * max_rank + 2];
  int count = 0;
  for (int number = 0; number < rank_; ++number) {
    int place = count++;
    for (; place > 0 && axes[place - 1].to_step > axes_[number].to_step; --place) {
      axes[place] = axes[place - 1];
    }
    axes[place] = axes_[number];
  }
  for (int inner = count - 2; inner >= 0; --inner) {
    const Axis& outer = axes[inner + 1];
    if (outer.to_step == axes[inner].to_step * axes[inner].extent &&
        continues(axes[inner], outer)) {
      axes[inner].extent *= outer.extent;
      std::copy(axes + inner + 2, axes + count--, axes + inner + 1);
    }
  }
  for (; count < 2; ++count) {
    axes[count] = {1, count == 0 ? 1 : 0, zeros_};
  }
  // The first is the fastest in the buffers. The second is the fastest in the lead, if that is
  // another one, and otherwise the first that makes the plane large enough.
  Axis* second = std::find_if(axes + 1, axes + count,
                              [&](const Axis& axis) { return axis.steps[lead_] == 1; });
  if (second == axes + count || second->extent * axes[0].extent < min_length * min_length) {
    second = axes[0].extent * axes[1].extent >= min_length * min_length
                 ? axes + 1
                 : std::ranges::max_element(axes + 1, axes + count, {}, &Axis::extent);
  }
  std::rotate(axes + 1, second, second + 1);
  take_planes(axes, count, to);
}

void Gather::take_planes(const Axis* axes, int count, std::int64_t to) {
  if (supply_.evaluate != nullptr && count == 3) {
    return evaluate_planes(axes, to);
  }
  if (count > 2) {
    const Axis& outer = axes[count - 1];
    for (int number = 0; number < outer.extent; ++number, move(outer.steps, 1)) {
      take_planes(axes, count - 1, to + number * outer.to_step);
    }
    return move(outer.steps, -outer.extent);
  }

  if (supply_.evaluate != nullptr) {
    evaluate(axes[0], axes[1], to);
    return;
  }
  const int bytes = supply_.bytes[0];
  copy({static_cast<const std::byte*>(supply_.arrays[0].data) + offsets_[0] * bytes,
        axes[0].steps[0], axes[1].steps[0], buffers_[0][to], axes[0].to_step, axes[1].to_step,
        axes[1].extent, axes[0].extent},
       bytes);
}

/// Small planes cost more to set up than to work out, so one set-up serves as many as it can.
void Gather::evaluate_planes(const Axis* axes, std::int64_t to) {
  const Axis& outer = axes[2];
  std::optional<Plane> plane;
  for (int number = 0; number < outer.extent; ++number, to += outer.to_step) {
    if (!plane) {
      move(outer.steps, number);
      plane = evaluate(axes[0], axes[1], to);
      move(outer.steps, -number);
      continue;
    }
    for (std::size_t array = 0; array < count_; ++array) {
      sources_[array].offset += outer.steps[array];
    }
    for (std::size_t operand = 0; operand < buffers_.size(); ++operand) {
      targets_[operand] = buffers_[operand][drain_ != nullptr ? 0 : to];
    }
    supply_.evaluate(supply_.formula, *plane);
  }
}

/// Rows follow the lead if they are long enough. An array whose elements are not adjacent along
/// them is copied first, and results that are not go through a copy too.
std::optional<Plane> Gather::evaluate(Axis along, Axis down, std::int64_t to) {
  const bool follows_lead = along.steps[lead_] != 1 && down.steps[lead_] == 1 &&
                            (down.extent >= min_length || continues(down, along));
  const auto repeats = [&](const Axis& axis) {
    return axis.extent > 1 && std::equal(axis.steps, axis.steps + count_, zeros_);
  };
  if (!repeats(down) &&
      (follows_lead || repeats(along) ||
       (along.extent < min_length && along.extent < down.extent && !continues(along, down)))) {
    std::swap(along, down);
  }
  // Equal rows are worked out once.
  const int rows = repeats(down) && drain_ == nullptr ? 1 : down.extent;
  const bool is_direct = drain_ != nullptr || (along.to_step == 1 && rows == down.extent);
  to = drain_ != nullptr ? 0 : to;
  const bool is_one_row = !is_direct && continues(along, down);
  Plane plane{sources_,
              targets_,
              is_direct ? down.to_step : along.extent,
              is_one_row ? 1 : rows,
              along.extent * (is_one_row ? rows : 1),
              drain_};
  bool has_copies = !is_direct;
  for (std::size_t array = 0; array < count_; ++array) {
    const RawInput& own = supply_.arrays[array];
    Plane::Source& source = sources_[array];
    source = {own.data, offsets_[array], along.steps[array], down.steps[array]};
    if (own.element_bytes > 0 && source.step != 1 && plane.length > 1 && reads(supply_, array)) {
      std::byte* const adjacent = spare(array, own.element_bytes);
      copy({static_cast<const std::byte*>(own.data) + source.offset * own.element_bytes,
            source.step, source.spacing, adjacent, 1, plane.length,
            source.spacing != 0 ? plane.rows : 1, plane.length},
           own.element_bytes);
      has_copies = true;
      source = {adjacent, 0, 1, source.spacing != 0 ? plane.length : 0};
    } else if (own.element_bytes == 1 && reads(supply_, array)) {
      // The next plane of a mask can arrive while this one's values are reduced.
      const std::int64_t ahead = plane.rows > 1 ? plane.rows * source.spacing : plane.length;
      for (int row = 0; row < plane.rows; ++row) {
        prefetch(own.data, source.offset + row * source.spacing + ahead, plane.length);
      }
    }
  }
  for (std::size_t operand = 0; operand < buffers_.size(); ++operand) {
    targets_[operand] =
        is_direct ? buffers_[operand][to] : spare(count_ + operand, supply_.bytes[operand]);
  }
  supply_.evaluate(supply_.formula, plane);
  for (std::size_t operand = 0; operand < buffers_.size() && !is_direct; ++operand) {
    copy({plane.to[operand], 1, rows > 1 ? along.extent : 0, buffers_[operand][to], along.to_step,
          down.to_step, down.extent, along.extent},
         supply_.bytes[operand]);
  }
  return has_copies ? std::nullopt : std::optional(plane);
}

std::byte* Gather::spare(std::size_t number, std::int64_t bytes) {
  if (spares_[number] == nullptr) {
    spares_[number] = scratch_.allocate(capacity_, bytes).data;
  }
  return spares_[number];
}

} // namespace truefold::detail::kokkos
