#include <truefold/detail/call/checks.hpp>

#include "overlap.hpp"
#include "text.hpp"

#include <algorithm>
#include <stdexcept>

namespace truefold::detail {
namespace {

const char* verb_for(Overlap overlap) {
  return overlap == Overlap::some ? " shares"
                                  : " has strides too intricate to rule out that it shares";
}

void check_apart(const char* call, const Argument& output, const char* role,
                 const Argument& other) {
  if (other.element_bytes == 0) {
    return;
  }
  if (const Overlap overlap = overlap_between(other, output); overlap != Overlap::none) {
    reject(call, describe("output", output) + verb_for(overlap) + " elements with " +
                     describe(role, other));
  }
}

/// Axes are matched from the last, and one that an array lacks has extent 1.
std::int64_t extent_from_end(const Argument& array, int place) {
  return place < array.layout.rank() ? array.layout.extents[array.layout.rank() - 1 - place] : 1;
}

AxisValues common_extents(const char* call, std::span<const Argument> inputs) {
  int rank = 0;
  for (const Argument& input : inputs) {
    rank = std::max(rank, input.layout.rank());
  }
  AxisValues extents;
  for (int place = rank - 1; place >= 0; --place) {
    const Argument* setter = &inputs.front();
    for (const Argument& input : inputs) {
      const std::int64_t extent = extent_from_end(input, place);
      if (extent_from_end(*setter, place) == 1) {
        setter = &input;
      } else if (extent != 1 && extent != extent_from_end(*setter, place)) {
        reject(call, describe("input", input) + " does not broadcast with " +
                         describe("input", *setter) +
                         ": matched from the last axis, extents must be equal or 1");
      }
    }
    extents.push_back(extent_from_end(*setter, place));
  }
  return extents;
}

} // namespace

void reject(const char* call, const std::string& reason) {
  throw std::invalid_argument(std::string(call) + ": " + reason);
}

std::string describe(const char* role, const Argument& array) {
  const std::string label = array.label();
  return role + (label.empty() ? "" : " \"" + label + "\"") + " of shape " +
         to_text(array.own_extents());
}

void check_pointer(const char* call, const char* role, const Argument& array) {
  if (array.data == nullptr && array.element_bytes > 0 && array.layout.size() > 0) {
    reject(call, describe(role, array) + " has no memory: its pointer is null");
  }
}

void check_inputs(const char* call, std::span<Argument> inputs) {
  for (const Argument& input : inputs) {
    check_pointer(call, "input", input);
  }
  if (inputs.size() == 1) {
    return;
  }
  const AxisValues extents = common_extents(call, inputs);
  for (Argument& input : inputs) {
    AxisValues strides;
    for (int place = extents.size() - 1; place >= 0; --place) {
      const bool repeats = extent_from_end(input, place) == 1;
      strides.push_back(repeats ? 0 : input.layout.strides[input.layout.rank() - 1 - place]);
    }
    input.layout = strided_layout(extents, strides);
  }
}

AxisSet check_axes(const char* call, const Argument& input, const AxisValues& axes) {
  const int rank = input.layout.rank();
  AxisSet set{0};
  for (const std::int64_t given : axes) {
    if (given < -rank || given >= rank) {
      reject(call, "axis " + std::to_string(given) + " is out of range for " +
                       describe("input", input) + ", which has rank " + std::to_string(rank));
    }
    const auto axis = static_cast<int>(given < 0 ? given + rank : given);
    if (set.contains(axis)) {
      reject(call, "axis " + std::to_string(axis) + " is repeated in the axes " + to_text(axes) +
                       " of " + describe("input", input));
    }
    set.bits |= 1U << axis;
  }
  return set;
}

void check_output_shape(const char* call, const Argument& input, AxisSet axes,
                        const Argument& output) {
  const bool keeps_axes = output.layout.rank() == input.layout.rank();
  const AxisValues expected = result_extents(input.layout, axes, keeps_axes);
  const AxisValues& given = output.layout.extents;
  if (!std::equal(expected.begin(), expected.end(), given.begin(), given.end())) {
    reject(call, describe("output", output) + " does not fit " + describe("input", input) +
                     ": expected " + to_text(result_extents(input.layout, axes, false)) + ", or " +
                     to_text(result_extents(input.layout, axes, true)) + " to keep the axes" +
                     (input.group_rank > 0 ? ". The groups come last" : ""));
  }
}

void check_output_memory(const char* call, std::span<const Argument> inputs,
                         std::span<const Argument> outputs) {
  for (std::size_t number = 0; number < outputs.size(); ++number) {
    const Argument& output = outputs[number];
    check_pointer(call, "output", output);
    for (const Argument& input : inputs) {
      check_apart(call, output, "input", input);
    }
    for (const Argument& earlier : outputs.first(number)) {
      check_apart(call, output, "output", earlier);
    }
    if (const Overlap overlap = overlap_within(output.layout); overlap != Overlap::none) {
      reject(call, describe("output", output) + verb_for(overlap) +
                       " an element between two results: its strides are " +
                       to_text(output.layout.strides));
    }
  }
}

void check_vector(const char* call, const char* role, const Argument& array, std::int64_t size,
                  const char* why) {
  if (array.layout.rank() != 1) {
    reject(call, describe(role, array) + " must have rank 1");
  }
  if (size >= 0 && array.layout.size() != size) {
    reject(call, describe(role, array) + " must have shape (" + std::to_string(size) + "): " + why);
  }
}

void check_scalar(const char* call, const char* role, const Argument& array) {
  if (array.layout.rank() != 0) {
    reject(call, describe(role, array) + " must have rank 0");
  }
}

} // namespace truefold::detail
