// From a value to the number of its bin, or to -1. The bins are NumPy's: each is closed on the
// left, and the last on the right too.
#pragma once

#include <truefold/detail/numeric/numbers.hpp>

namespace truefold::detail {

/// A label has 32 bits once it is known to name a group.
inline constexpr std::int64_t max_groups = std::numeric_limits<std::int32_t>::max();

/// One that does not fit becomes -1.
template <Integer Label> TRUEFOLD_FUNCTION std::int32_t narrow_label(Label label) {
  if constexpr (sizeof(label) <= sizeof(std::int32_t)) {
    return static_cast<std::int32_t>(label); // NOLINT(bugprone-signed-char-misuse)
  } else {
    return static_cast<std::uint64_t>(label) >> 31U == 0 ? static_cast<std::int32_t>(label) : -1;
  }
}

/// Bins of one width. Their edges are worked out in double, and then rounded to an Edge.
template <class Edge> class EvenBins {
public:
  static constexpr bool takes_any_value = true;

  EvenBins() = default;
  /// Throws std::invalid_argument unless the edges rise.
  EvenBins(const char* call, double low, double high, std::int64_t count);

  template <class T> TRUEFOLD_FUNCTION std::int32_t operator()(const T& element) const {
    const auto value = convert<Edge>(element);
    // Few values lie so near an edge that it must be worked out.
    const auto rough = static_cast<std::int32_t>(clamped((value - least_) * rough_.scale));
    if (__builtin_expect(static_cast<std::uint32_t>(rough) * rough_.count_up - rough_.margin <
                             rough_.clear,
                         true)) {
      return rough >> rough_.point > last_ ? -1 : rough >> rough_.point;
    }
    if (is_nan(value) || value < least_ || value > greatest_) {
      return -1;
    }
    const double place = (value - low_) * scale_;
    const std::int32_t guess =
        place < last_ ? (place > 0 ? static_cast<std::int32_t>(place) : 0) : last_;
    return value < edge(guess) ? guess - 1
                               : guess + (guess < last_ && value >= edge(guess + 1) ? 1 : 0);
  }

private:
  /// A value's place in bins, with `point` bits behind the binary point. Times `count_up`, those
  /// fill a word. No rounding can have changed the bin if that lies `margin` or more from both
  /// ends.
  struct Rough {
    Edge scale;
    Edge before;
    Edge beyond;
    int point;
    std::uint32_t count_up;
    std::uint32_t margin;
    std::uint32_t clear;
  };

  /// NaN gets a place outside too.
  TRUEFOLD_FUNCTION Edge clamped(Edge place) const {
#ifdef __CUDA_ARCH__
    return fmin(fmax(place, rough_.before), rough_.beyond);
#else
    place = place > rough_.before ? place : rough_.before;
    return place < rough_.beyond ? place : rough_.beyond;
#endif
  }

  /// A fused multiplication would move some edges, so the compiler is not shown the product.
  TRUEFOLD_FUNCTION Edge edge(std::int32_t number) const {
    const auto distance = from_bits<double>(from_bits<std::uint64_t>(number * step_) ^ zero_);
    return static_cast<Edge>(distance + low_);
  }

  double low_;
  double step_;
  double scale_;
  Edge least_;
  Edge greatest_;
  Rough rough_ = {};
  std::int32_t last_;
  std::uint64_t zero_;
};

/// Bins between `count + 1` edges that rise.
struct BinsBetween {
  static constexpr bool takes_any_value = true;
  const double* edges;
  std::int32_t count;

  std::int64_t edge_count() const { return std::int64_t{count} + 1; }

  template <class T> TRUEFOLD_FUNCTION std::int32_t operator()(const T& element) const {
    const auto value = convert<double>(element);
    std::int32_t bin = 0;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (std::int32_t left = count; left > 1; left -= left / 2) {
      bin = narrowed(bin, left, value);
    }
    return unless_outside(bin, value);
  }

  /// One step of the search, which has `left` bins left from `bin` on.
  TRUEFOLD_FUNCTION std::int32_t narrowed(std::int32_t bin, std::int32_t left, double value) const {
    return bin + (left / 2 & -int{edges[bin + left / 2] <= value});
  }
  TRUEFOLD_FUNCTION std::int32_t unless_outside(std::int32_t bin, double value) const {
    return bin | (int{both(!is_nan(value), both(value >= edges[0], value <= edges[count]))} - 1);
  }
};

/// Numbers the pairs of two bins in row-major order.
struct JointBin {
  static constexpr bool takes_any_value = true;
  std::int32_t inner_count;

  TRUEFOLD_FUNCTION std::int32_t operator()(std::int32_t outer, std::int32_t inner) const {
    return (outer | inner) < 0 ? -1 : outer * inner_count + inner;
  }
};

} // namespace truefold::detail
