// Brings a Supply's elements side by side, whatever the strides of its arrays.
#pragma once

#include <truefold/backends/kokkos/host/loops/supply.hpp>
#include <truefold/backends/kokkos/host/steps/scratch.hpp>

#include <optional>

namespace truefold::detail::kokkos {

/// Some outputs, or some indices along the reduction, which go `to_step` elements apart.
struct Range {
  std::int64_t first;
  int count;
  int to_step;

  bool operator==(const Range&) const = default;
};

/// The numbers at which a dimension of any of several arrays ends, from 1 up to their size.
struct Periods {
  int count = 1;
  std::int64_t values[max_rank + 2] = {1};

  void add(const Dims& dims);
  std::int64_t extent(int level) const { return values[level + 1] / values[level]; }
};

class Gather {
public:
  /// No call asks for more than `capacity` elements.
  Gather(const Supply& supply, Scratch& scratch, std::int64_t capacity);

  /// Whether the elements are the same for all outputs, and for all indices.
  bool repeats_across() const { return !kept_.moves; }
  bool repeats_along() const { return !reduced_.moves; }

  /// Fills each operand's buffer, unless it has these elements already.
  void run(Range outputs, Range indices);
  /// Hands one output's elements to the drain, in any order.
  void run(std::int64_t output, Range indices, Drain& drain);
  std::byte* buffer(int operand) const { return buffers_[operand].data; }

private:
  /// A dimension in all the arrays, and in the buffers.
  struct Axis {
    int extent;
    std::int64_t to_step;
    const std::int64_t* steps;
  };
  /// The kept or the reduced dimensions, merged only where every array allows it.
  struct JointDims {
    Periods periods;
    /// For each level, one for each array.
    std::int64_t* steps;
    bool moves = false;
  };

  JointDims joint(Dims Shape::* part) const;
  template <class Take>
  void for_each_box(const JointDims& dims, const Range& range, std::int64_t to, const Take& take);
  void move(const std::int64_t* steps, std::int64_t count);
  bool continues(const Axis& inner, const Axis& outer) const;
  void take_box(std::int64_t to);
  void take_planes(const Axis* axes, int count, std::int64_t to);
  void evaluate_planes(const Axis* axes, std::int64_t to);
  /// Gives the plane, if its arrays and results needed no copies.
  std::optional<Plane> evaluate(Axis along, Axis down, std::int64_t to);
  std::byte* spare(std::size_t number, std::int64_t bytes);

  const Supply& supply_;
  Scratch& scratch_;
  std::int64_t capacity_;
  std::size_t count_;
  /// The array that is read fastest where its step is 1.
  std::size_t lead_ = 0;
  JointDims kept_;
  JointDims reduced_;
  /// Of the current box, and in each array, of its first element.
  Axis axes_[2 * max_rank];
  int rank_ = 0;
  std::int64_t* offsets_;
  const std::int64_t* zeros_;
  Plane::Source* sources_;
  std::span<Untyped> buffers_;
  /// Where the current plane writes each operand.
  void** targets_;
  /// One for each array, and then one for each operand. They are allocated when they are needed.
  std::byte** spares_;
  Range held_[2] = {};
  Drain* drain_ = nullptr;
};

} // namespace truefold::detail::kokkos
