#include <truefold/detail/checks.hpp>

#include "overlap.hpp"
#include "text.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <stdexcept>

namespace truefold::detail {
namespace {

[[noreturn]] void reject(const char* call, const std::string& reason) {
  throw std::invalid_argument(std::string(call) + ": " + reason);
}

/// Such as `input "wind" of shape (3, 4)`.
std::string describe(const char* role, const Argument& array) {
  const std::string label = array.label_of != nullptr ? array.label_of(array.view) : "";
  return role + (label.empty() ? "" : " \"" + label + "\"") + " of shape " +
         to_text(array.layout.extents);
}

void check_pointer(const char* call, const char* role, const Argument& array) {
  if (array.data == nullptr && array.layout.size() > 0) {
    reject(call, describe(role, array) + " has no memory: its pointer is null");
  }
}

void check_output_shape(const char* call, const Argument& input, AxisSet axes,
                        const Argument& output) {
  const bool keeps_axes = output.layout.rank() == input.layout.rank();
  const AxisValues expected = result_extents(input.layout, axes, keeps_axes);
  const AxisValues& given = output.layout.extents;
  if (!std::equal(expected.begin(), expected.end(), given.begin(), given.end())) {
    reject(call, describe("output", output) + " does not fit " + describe("input", input) +
                     ": expected " + to_text(result_extents(input.layout, axes, false)) + ", or " +
                     to_text(result_extents(input.layout, axes, true)) + " to keep the axes");
  }
}

const char* verb_for(Overlap overlap) {
  return overlap == Overlap::some ? " shares"
                                  : " has strides too intricate to rule out that it shares";
}

} // namespace

void check_kokkos_is_running(const char* call) {
  if (!Kokkos::is_initialized()) {
    throw std::logic_error(std::string(call) +
                           ": called before Kokkos::initialize or after Kokkos::finalize");
  }
}

void check_input(const char* call, const Argument& input) { check_pointer(call, "input", input); }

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

void check_output(const char* call, const Argument& input, AxisSet axes, const Argument& output) {
  check_output_shape(call, input, axes, output);
  check_pointer(call, "output", output);
  if (const Overlap overlap = overlap_between(input, output); overlap != Overlap::none) {
    reject(call, describe("output", output) + verb_for(overlap) + " elements with " +
                     describe("input", input));
  }
  if (const Overlap overlap = overlap_within(output.layout); overlap != Overlap::none) {
    reject(call, describe("output", output) + verb_for(overlap) +
                     " an element between two results: its strides are " +
                     to_text(output.layout.strides));
  }
}

} // namespace truefold::detail
