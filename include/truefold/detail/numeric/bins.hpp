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
  EvenBins() = default;
  /// Throws std::invalid_argument unless the edges rise.
  EvenBins(const char* call, double low, double high, std::int64_t count);

  template <class T> TRUEFOLD_FUNCTION std::int32_t operator()(const T& element) const {
    const auto given = convert<Edge>(element);
    const bool is_inside = both(!is_nan(given), both(given >= least_, given <= greatest_));
    const Edge value = choose(is_inside, given, least_);
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
    // A GPU converts slowly between floats and doubles, and few values lie near an edge.
    const Edge rough = (value - least_) * rough_scale_;
    if (const Edge whole = std::floor(rough); std::abs(rough - whole - Edge{0.5}) < clearance_) {
      return is_inside ? static_cast<std::int32_t>(whole) : -1;
    }
#endif
    const double place = (value - low_) * scale_;
    const auto near = static_cast<std::int32_t>(choose(place < last_, place, 1.0 * last_));
    const std::int32_t guess = near > 0 ? near : 0;
    const std::int32_t bin =
        guess - int{value < edge(guess)} + int{both(value >= edge(guess + 1), guess < last_)};
    return bin | (int{is_inside} - 1);
  }

private:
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
  /// Roundings cannot move a value out of its bin if it lies less than `clearance_` from the
  /// middle.
  Edge rough_scale_ = 0;
  Edge clearance_ = 0;
  std::int32_t last_;
  std::uint64_t zero_;
};

/// Bins between `count + 1` edges that rise.
struct BinsBetween {
  const double* edges;
  std::int32_t count;

  std::int64_t edge_count() const { return std::int64_t{count} + 1; }

  template <class T> TRUEFOLD_FUNCTION std::int32_t operator()(const T& element) const {
    const auto value = convert<double>(element);
    std::int32_t bin = 0;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (std::int32_t left = count; left > 1; left -= left / 2) {
      bin += left / 2 & -int{edges[bin + left / 2] <= value};
    }
    return bin | (int{both(!is_nan(value), both(value >= edges[0], value <= edges[count]))} - 1);
  }
};

/// Numbers the pairs of two bins in row-major order.
struct JointBin {
  std::int32_t inner_count;

  TRUEFOLD_FUNCTION std::int32_t operator()(std::int32_t outer, std::int32_t inner) const {
    return (outer | inner) < 0 ? -1 : outer * inner_count + inner;
  }
};

} // namespace truefold::detail
