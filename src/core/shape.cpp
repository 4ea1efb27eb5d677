#include <truefold/detail/shape/shape.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <ostream>

namespace truefold::detail {
namespace {

/// How far apart an axis puts its elements. One that does not move at all is walked last.
std::int64_t spacing(std::int64_t stride) {
  return stride == 0 ? std::numeric_limits<std::int64_t>::max() : std::abs(stride);
}

void append(Dims& dims, Dim dim) {
  Dim& last = dims.dims[dims.rank - 1];
  if (last.extent == 1) {
    last = dim;
  } else if (dim.stride == last.extent * last.stride) {
    last.extent *= dim.extent;
  } else {
    dims.dims[dims.rank++] = dim;
  }
  dims.size *= dim.extent;
}

void print(std::ostream& stream, const Dims& dims) {
  for (int level = dims.rank - 1; level >= 0; --level) {
    stream << dims.dims[level].extent << ':' << dims.dims[level].stride << (level > 0 ? " " : "");
  }
}

} // namespace

Traversal::Traversal(const Layout& input, AxisSet axes, bool ordered)
    : input_(input), axes_(axes), ordered_(ordered) {
  // An insertion sort, from the last axis, so that equal strides leave the row-major order.
  for (int count = 0; count < input.rank(); ++count) {
    const int axis = input.rank() - 1 - count;
    int place = count;
    for (; place > 0 && spacing(input.strides[order_[place - 1]]) > spacing(input.strides[axis]);
         --place) {
      order_[place] = order_[place - 1];
    }
    order_[place] = axis;
  }
}

AxisRanges Traversal::axes(bool reduced) const {
  AxisRanges ranges;
  for (int place = 0; place < input_.rank(); ++place) {
    const int axis = reduced && ordered_ ? input_.rank() - 1 - place : order_[place];
    if (axes_.contains(axis) == reduced && input_.extents[axis] != 1) {
      ranges.push_back({axis, input_.extents[axis]});
    }
  }
  return ranges;
}

Dims Traversal::project(const AxisRanges& ranges, const AxisValues& strides, bool upwards) const {
  const bool empty = input_.size() == 0;
  Dims dims;
  for (const AxisRange& range : ranges) {
    if (range.extent == 0) {
      return {.dims = {{{0, 0}}}, .start = 0, .size = 0};
    }
    Dim dim{range.extent, range.step * strides[range.axis]};
    dims.start += range.first * strides[range.axis];
    if (input_.strides[range.axis] < 0 && !empty && upwards) {
      dims.start += (dim.extent - 1) * dim.stride;
      dim.stride = -dim.stride;
    }
    if (dim.extent > 1) {
      append(dims, dim);
    }
  }
  return dims;
}

AxisValues Traversal::strides_of_output(const Layout& layout) const {
  if (layout.rank() == input_.rank()) {
    return layout.strides;
  }
  AxisValues strides;
  for (int axis = 0, next = 0; axis < input_.rank(); ++axis) {
    strides.push_back(axes_.contains(axis) ? 0 : layout.strides[next++]);
  }
  return strides;
}

Numbering row_major_numbering(const AxisValues& extents, AxisSet axes) {
  Numbering numbering{extents};
  std::int64_t stride = 1;
  for (int axis = extents.size() - 1; axis >= 0; --axis) {
    numbering.strides[axis] = axes.contains(axis) ? stride : 0;
    stride *= axes.contains(axis) ? extents[axis] : 1;
  }
  return numbering;
}

Dims Traversal::positions() const {
  const Numbering numbering =
      numbering_ != nullptr ? *numbering_ : row_major_numbering(input_.extents, axes_);
  Dims dims = reduced(numbering.strides);
  dims.start += numbering.start;
  return dims;
}

Dims Dims::slower() const {
  Dims rest{.start = start};
  for (int level = 1; level < rank; ++level) {
    append(rest, dims[level]);
  }
  return rest;
}

std::int64_t Dims::reach() const {
  std::int64_t sum = 0;
  for (int level = 0; level < rank; ++level) {
    sum += (dims[level].extent - 1) * dims[level].stride;
  }
  return sum;
}

std::int64_t Shape::abreast() const {
  std::int64_t count = inner();
  for (int level = 1;
       level < kept.rank && spacing(kept.dims[level].stride) < spacing(reduced.fastest().stride);
       ++level) {
    count *= kept.dims[level].extent;
  }
  return count;
}

bool Shape::across_outputs() const {
  return outputs() > 1 &&
         (length() <= 1 || spacing(kept.fastest().stride) < spacing(reduced.fastest().stride));
}

bool Shape::dense() const {
  const int outer_level = across_outputs() ? 1 : 0;
  const bool inner_is_dense = !across_outputs() || kept.fastest().stride == 1;
  const bool length_is_dense = reduced.rank == 1 && reduced.fastest().stride == inner();
  const bool outer_is_dense =
      outputs() == inner() ||
      (kept.rank == outer_level + 1 && kept.dims[outer_level].stride == length() * inner());
  return inner_is_dense && length_is_dense && outer_is_dense;
}

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  if (shape.dense()) {
    return stream << "(outer " << shape.outputs() / shape.inner() << ", length " << shape.length()
                  << ", inner " << shape.inner() << ')';
  }
  stream << "(extent:stride kept ";
  print(stream, shape.kept);
  stream << ", reduced ";
  print(stream, shape.reduced);
  return stream << ')';
}

} // namespace truefold::detail
