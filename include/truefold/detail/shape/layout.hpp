#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace truefold::detail {

inline constexpr int max_rank = 8;

template <class Range>
concept IntegerRange =
    std::integral<std::remove_cvref_t<decltype(*std::begin(std::declval<Range&>()))>>;

/// One integer for each of some axes, given as one number, a braced list or a container.
class AxisValues {
public:
  AxisValues() = default;
  template <std::integral... Values> AxisValues(Values... values) {
    (push_back(static_cast<std::int64_t>(values)), ...);
  }
  template <IntegerRange Range> AxisValues(const Range& values) {
    for (const auto value : values) {
      push_back(static_cast<std::int64_t>(value));
    }
  }

  void push_back(std::int64_t value) {
    if (size_ == max_rank) {
      throw_too_many();
    }
    values_[size_++] = value;
  }
  int size() const { return size_; }
  std::int64_t operator[](int axis) const { return values_[axis]; }
  std::int64_t& operator[](int axis) { return values_[axis]; }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + size_; }

private:
  [[noreturn]] static void throw_too_many();

  std::array<std::int64_t, max_rank> values_{};
  int size_ = 0;
};

/// Where an array's elements lie. Strides count elements, and may be zero or negative.
struct Layout {
  AxisValues extents;
  AxisValues strides;

  int rank() const { return extents.size(); }
  /// Counted from 0. Throws std::invalid_argument if there is no such axis.
  int checked_axis(int axis) const;
  std::int64_t size() const {
    std::int64_t product = 1;
    for (const std::int64_t extent : extents) {
      product *= extent;
    }
    return product;
  }
};

/// Both throw std::invalid_argument for extents and strides that describe no array.
Layout row_major_layout(const AxisValues& extents);
Layout strided_layout(const AxisValues& extents, const AxisValues& strides);

/// Bit `a` is set when axis `a` is reduced.
struct AxisSet {
  unsigned bits;

  bool contains(int axis) const { return ((bits >> axis) & 1U) != 0; }
  static AxisSet all(int rank) { return {(1U << rank) - 1}; }
};

/// The extents that a reduction over `axes` leaves, with or without a 1 for each of those axes.
AxisValues result_extents(const Layout& input, AxisSet axes, bool keep_axes);

} // namespace truefold::detail
