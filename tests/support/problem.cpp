#include "problem.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace support {
namespace {

bool contains(const Integers& axes, std::size_t axis) {
  return std::ranges::find(axes, static_cast<std::int64_t>(axis)) != axes.end();
}

Layout reversed(Layout layout) {
  std::ranges::reverse(layout.extents);
  std::ranges::reverse(layout.strides);
  return layout;
}

bool is_row_major(const Layout& layout) {
  return layout.strides == row_major(layout.extents).strides;
}

std::optional<DenseForm> row_major_form(const Problem& problem) {
  if (!is_row_major(problem.input) || !is_row_major(problem.output)) {
    return {};
  }
  DenseForm form{1, 1, 1};
  for (std::size_t axis = 0; axis < problem.input.extents.size(); ++axis) {
    const std::int64_t extent = problem.input.extents[axis];
    if (!contains(problem.axes, axis)) {
      (form.length == 1 ? form.outer : form.inner) *= extent;
    } else if (form.inner == 1) {
      form.length *= extent;
    } else {
      return {};
    }
  }
  return form;
}

} // namespace

std::int64_t Layout::size() const {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::int64_t Layout::offset(std::int64_t position) const {
  std::int64_t sum = 0;
  for (std::size_t axis = extents.size(); axis-- > 0 && position > 0; position /= extents[axis]) {
    sum += position % extents[axis] * strides[axis];
  }
  return sum;
}

std::int64_t Layout::first_offset() const {
  std::int64_t sum = 0;
  for (std::size_t axis = 0; axis < extents.size() && size() > 0; ++axis) {
    sum += (extents[axis] - 1) * std::min<std::int64_t>(strides[axis], 0);
  }
  return sum;
}

std::int64_t Layout::last_offset() const {
  return size() == 0 ? -1 : offset(size() - 1) - first_offset();
}

Layout row_major(const Integers& extents) {
  Layout layout{extents, extents};
  std::int64_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    layout.strides[axis] = stride;
    stride *= std::max<std::int64_t>(extents[axis], 1);
  }
  return layout;
}

Layout column_major(const Integers& extents) {
  return reversed(row_major({extents.rbegin(), extents.rend()}));
}

Layout Problem::part(bool reduced) const {
  Layout layout;
  for (std::size_t axis = 0; axis < input.extents.size(); ++axis) {
    if (contains(axes, axis) == reduced) {
      layout.extents.push_back(input.extents[axis]);
      layout.strides.push_back(input.strides[axis]);
    }
  }
  return layout;
}

Problem make_problem(Type type, Op op, const Layout& input, const Integers& axes) {
  Problem problem{type, op, input, axes, {}};
  problem.output = row_major(problem.kept().extents);
  return problem;
}

std::optional<DenseForm> dense_form(const Problem& problem) {
  if (const auto form = row_major_form(problem)) {
    return form;
  }
  // Column-major is row-major with the axes reversed, except for positions over several axes.
  if (problem.axes.size() > 1 && (problem.op == Op::argmin || problem.op == Op::argmax)) {
    return {};
  }
  Problem mirror{problem.type, problem.op, reversed(problem.input), problem.axes,
                 reversed(problem.output)};
  for (std::int64_t& axis : mirror.axes) {
    axis = std::ssize(problem.input.extents) - 1 - axis;
  }
  return row_major_form(mirror);
}

std::string to_text(const Integers& values) {
  std::string text = "(";
  for (const std::int64_t value : values) {
    text += text.size() > 1 ? ", " : "";
    text += std::to_string(value);
  }
  return text + ")";
}

std::string to_text(const Problem& problem) {
  return name_of(problem.op) + " of " + name_of(problem.type) + " " +
         to_text(problem.input.extents) + ", strides " + to_text(problem.input.strides) +
         ", over " + to_text(problem.axes);
}

} // namespace support
