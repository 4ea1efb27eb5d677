#include <truefold/detail/store/running_states.hpp>
#include <truefold/detail/utility/host_memory.hpp>

#include "text.hpp"

#include <algorithm>
#include <stdexcept>

namespace truefold::detail {
namespace {

/// With the same order of the axes in memory, but without gaps.
Layout packed(const Layout& field) {
  Layout order = row_major_layout(field.extents);
  std::int64_t stride = 1;
  for (const AxisRange& range : Traversal(field, AxisSet{0}).axes(false)) {
    order.strides[range.axis] =
        std::exchange(stride, stride * std::max<std::int64_t>(range.extent, 1));
  }
  return order;
}

/// Calls `visit(number)` in row-major order for a box that lies at these offsets in the field, with
/// -1 outside it.
void for_each_state(const Layout& order, const AxisValues& box, const AxisValues& offsets,
                    FunctionRef<std::int64_t> visit) {
  std::array<std::int64_t, max_rank> index{};
  for (int axis = std::ranges::count(box, 0) > 0 ? -1 : 0; axis >= 0;) {
    std::int64_t number = 0;
    for (axis = 0; axis < box.size() && number >= 0; ++axis) {
      const std::int64_t own = index.at(axis) + offsets[axis];
      number = own >= 0 && own < order.extents[axis] ? number + own * order.strides[axis] : -1;
    }
    visit(number);
    for (axis = box.size() - 1; axis >= 0 && ++index.at(axis) == box[axis]; --axis) {
      index.at(axis) = 0;
    }
  }
}

/// Whether the saved block replaces only some of the states. Throws unless it suits the field.
bool check_block(const char* call, const AxisValues& field, const AxisValues& block,
                 const Placement& placement) {
  const auto text = [&](const AxisValues& values, std::int64_t origin = 0) {
    AxisValues shown;
    for (int axis = 0; axis < values.size(); ++axis) {
      shown.push_back(placement.is_fortran ? values[values.size() - 1 - axis] + origin
                                           : values[axis]);
    }
    return to_text(shown);
  };
  if (!placement.offsets) {
    if (!std::ranges::equal(block, field)) {
      reject(call, "the saved bytes have the shape " + text(block) + ", not " + text(field));
    }
    return false;
  }
  const AxisValues& offsets = *placement.offsets;
  const auto refuse = [&](const char* what) {
    reject(call, "saved bytes of shape " + text(block) +
                     (placement.is_fortran ? " that start at " : " at the offsets ") +
                     text(offsets, 1) + what + text(field));
  };
  if (offsets.size() != field.size() || block.size() != field.size() ||
      std::ranges::any_of(offsets, [](std::int64_t own) { return own > INT64_MAX / 2; })) {
    refuse(" do not suit the shape ");
  }
  const bool is_empty = std::ranges::count(block, 0) + std::ranges::count(field, 0) > 0;
  bool is_partial = false;
  for (int axis = 0; axis < field.size(); ++axis) {
    if (!is_empty && (offsets[axis] >= field[axis] || offsets[axis] + block[axis] <= 0)) {
      refuse(" lie wholly outside the shape ");
    }
    is_partial = is_partial || offsets[axis] > 0 || offsets[axis] + block[axis] < field[axis];
  }
  return is_partial;
}

} // namespace

RunningStates::RunningStates(const RunningPlace& place, const Layout& field, const Kind& kind)
    : order_(packed(field)), held_(make(place, kind)) {}

const RunningStates::Kind& RunningStates::kind(const char* call) const {
  if (held_.kind == nullptr) {
    throw std::logic_error(std::string(call) + ": this running reduction has been moved from");
  }
  return held_.kind;
}

RunningStates::Held RunningStates::make(const RunningPlace& place, const Kind& kind) const {
  const std::size_t blocks = divide_up(order_.size(), running_slots);
  if (blocks > (std::size_t{1} << 62U) / kind->block_bytes) {
    reject(place.call, "a field of shape " + to_text(order_.extents) +
                           " has too many elements for a state each");
  }
  const std::size_t bytes = sizeof(Steps) + blocks * kind->block_bytes;
  Held held{kind, place.allocate(bytes), bytes};
  place.with_backend({nullptr, 1, order_}, [&](void* backend) {
    kind->reset(backend, {held.memory.get(), order_.size()});
  });
  return held;
}

RunningStates::Held RunningStates::held_for(const RunningPlace& place, const Kind& wanted) const {
  const Kind& own = kind(place.call);
  if (own == wanted || own->description == wanted->description) {
    return held_;
  }
  if (is_settled_) {
    reject(place.call, "the running reduction holds " + own->description + ", and cannot take " +
                           wanted->description +
                           ": its first add, or a captured call, has settled its elements, and "
                           "whether they have weights");
  }
  return make(place, wanted);
}

void RunningStates::settle(Held held) {
  held_ = std::move(held);
  is_settled_ = true;
}

void RunningStates::check_shape(const char* call, const char* role, const Argument& other) const {
  if (!std::ranges::equal(other.layout.extents, order_.extents)) {
    reject(call, describe(role, other) + " does not fit the running reduction's shape " +
                     to_text(order_.extents));
  }
}

void RunningStates::add(const RunningPlace& place, const Argument& input, const Kind& wanted,
                        FunctionRef<void*> add) {
  check_shape(place.call, "input", input);
  settle(held_for(place, wanted));
  place.with_backend(input, add);
}

void RunningStates::use(const RunningPlace& place, FunctionRef<void*> work) const {
  // A graph keeps the states' address.
  is_settled_ = is_settled_ || place.is_captured();
  place.with_backend(field(), work);
}

void RunningStates::reset(const RunningPlace& place) {
  const Kind& own = kind(place.call);
  use(place, [&](void* backend) { own->reset(backend, memory()); });
}

void RunningStates::merge(const RunningPlace& place, const RunningStates& other) {
  check_shape(place.call, "the other one", other.field());
  const Kind& wanted = other.kind(place.call);
  other.is_settled_ = other.is_settled_ || place.is_captured();
  if (other.is_settled_) {
    settle(held_for(place, wanted));
    use(place, [&](void* backend) {
      held_.kind->merge(backend, memory(), other.memory(), traversal().output(other.order_));
    });
  }
}

std::shared_ptr<void> RunningStates::copy_on_host(const RunningPlace& place,
                                                  const Held& held) const {
  std::shared_ptr<void> copy = allocate_on_host(place.call, held.bytes);
  place.download(copy.get(), held.memory.get(), held.bytes);
  return copy;
}

std::vector<std::byte> RunningStates::save(const RunningPlace& place) const {
  const Kind& own = kind(place.call);
  const std::shared_ptr<void> copy = copy_on_host(place, held_);
  std::vector<std::byte> saved;
  naming_bad_alloc(place.call, [&] {
    SavedWriter writer(
        {own->description, order_.extents, static_cast<const Steps*>(copy.get())->all});
    for_each_state(order_, order_.extents, {}, [&](std::int64_t number) {
      own->write(writer, {copy.get(), order_.size()}, number);
    });
    saved = std::move(writer).finish();
  });
  return saved;
}

void RunningStates::load(const RunningPlace& place, std::span<const std::byte> saved,
                         std::span<const Kind> kinds, const Placement& placement) {
  SavedReader reader(place.call, saved);
  const Heading& heading = reader.heading();
  const auto found = std::ranges::find(kinds, heading.description, &RunningKind::description);
  const Kind wanted = found != kinds.end() ? *found : kind(place.call);
  reader.expect(wanted->description);
  const bool is_partial = check_block(place.call, order_.extents, heading.extents, placement);
  Held held = held_for(place, wanted);
  const std::shared_ptr<void> copy = copy_on_host(place, held);
  for_each_state(
      order_, heading.extents, placement.offsets.value_or(AxisValues{}),
      [&](std::int64_t number) { held.kind->read(reader, {copy.get(), order_.size()}, number); });
  reader.finish();
  if (is_partial && std::ranges::count(heading.extents, 0) > 0) {
    return;
  }
  const std::int64_t steps = std::exchange(static_cast<Steps*>(copy.get())->all, heading.steps);
  if (is_partial && steps != 0 && steps != heading.steps) {
    reject(place.call, "the saved block is from step " + std::to_string(heading.steps) +
                           ", but the other states are from step " + std::to_string(steps));
  }
  place.upload(held.memory.get(), copy.get(), held.bytes);
  // Bytes from before the first add leave it open whether there are weights.
  if (heading.steps > 0 || held.memory != held_.memory) {
    settle(std::move(held));
  }
}

} // namespace truefold::detail
