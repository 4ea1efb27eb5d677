// An array that a call was given, and the errors that name it.
#pragma once

#include <truefold/detail/shape/layout.hpp>

#include <span>
#include <string>

namespace truefold::detail {

/// An array argument, without its type.
struct Argument {
  const void* data;
  /// 0 for an array that is not stored.
  int element_bytes;
  Layout layout;
  /// A View's label is fetched only for a message or a tool, since fetching it allocates.
  const void* view = nullptr;
  std::string (*label_of)(const void* view) = nullptr;
  /// The offset of the element at index zero, in a window of an array.
  std::int64_t start = 0;
  /// In a reduction by label, this many of the last axes number the groups.
  int group_rank = 0;

  /// Without those.
  AxisValues own_extents() const {
    return std::span(layout.extents.begin(), layout.extents.end() - group_rank);
  }
  std::string label() const { return label_of != nullptr ? label_of(view) : ""; }
};

/// Such as `input "wind" of shape (3, 4)`.
std::string describe(const char* role, const Argument& array);

/// Throws std::invalid_argument.
[[noreturn]] void reject(const char* call, const std::string& reason);

} // namespace truefold::detail
