// The checks on a call's arguments. Each throws before anything is written.
#pragma once

#include <truefold/detail/layout.hpp>

#include <string>

namespace truefold::detail {

/// An array argument, without its type.
struct Argument {
  const void* data;
  int element_bytes;
  Layout layout;
  /// A View's label is fetched only for a message, since fetching it allocates.
  const void* view = nullptr;
  std::string (*label_of)(const void* view) = nullptr;
};

/// Throws std::logic_error unless Kokkos is running.
void check_kokkos_is_running(const char* call);

// These throw std::invalid_argument.
void check_input(const char* call, const Argument& input);
AxisSet check_axes(const char* call, const Argument& input, const AxisValues& axes);
void check_output(const char* call, const Argument& input, AxisSet axes, const Argument& output);

} // namespace truefold::detail
