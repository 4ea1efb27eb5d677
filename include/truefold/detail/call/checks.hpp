// The checks on a call's arguments. Each throws before anything is written.
#pragma once

#include <truefold/detail/shape/argument.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace truefold::detail {

/// Throws std::logic_error unless Kokkos is running.
void check_kokkos_is_running(const char* call);

// These throw std::invalid_argument.
void check_pointer(const char* call, const char* role, const Argument& array);
/// Also broadcasts the arrays to their common shape.
void check_inputs(const char* call, std::span<Argument> inputs);
AxisSet check_axes(const char* call, const Argument& input, const AxisValues& axes);
void check_output_shape(const char* call, const Argument& input, AxisSet axes,
                        const Argument& output);
/// That each output has memory, which it shares with no input and no other output.
void check_output_memory(const char* call, std::span<const Argument> inputs,
                         std::span<const Argument> outputs);
/// That the array has rank 1, and this many elements unless `size` is negative. `why` explains it.
void check_vector(const char* call, const char* role, const Argument& array, std::int64_t size = -1,
                  const char* why = "");
void check_scalar(const char* call, const char* role, const Argument& array);

/// Those of some bins, or the two ends of bins of one width.
using Edges = std::shared_ptr<const std::vector<double>>;

/// What a reduction by label has in the place of axes.
struct Grouping {
  /// None stands for all of them.
  std::optional<AxisValues> axes;
  /// The extents of the groups, whose labels count through them in row-major order.
  AxisValues groups;
  /// For the ranks to compare.
  std::span<const Edges> edges;
  std::int64_t first_label = 0;
};

/// The last extent of an output, if it has one.
AxisValues groups_of(const Argument& output);
void check_groups(const char* call, const AxisValues& groups);
/// Gives checked inputs the form of job/labels.hpp. The last becomes the groups' labels.
AxisSet add_group_axes(const char* call, std::span<Argument> operands, const Grouping& grouping);
/// Throws unless there are two or more, and they rise.
void check_edges(const char* call, std::span<const double> edges);

} // namespace truefold::detail
