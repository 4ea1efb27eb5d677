#include <truefold/detail/arch/traps.hpp>
#include <truefold/detail/call/checks.hpp>
#include <truefold/detail/numeric/bins.hpp>

#include <bit>
#include <limits>
#include <sstream>

namespace truefold::detail {

template <class Edge>
EvenBins<Edge>::EvenBins(const char* call, double low, double high, std::int64_t count)
    : low_(low), last_(static_cast<std::int32_t>(count - 1)) {
  static const volatile std::uint64_t unknown = 0;
  zero_ = unknown;
  const auto refuse = [&](const char* reason) {
    std::ostringstream text;
    text.precision(std::numeric_limits<double>::digits10);
    text << count << " bins from " << low << " to " << high << reason;
    reject(call, text.str());
  };
  without_traps([&] {
    if (count < 1 || count > max_groups) {
      refuse(": there must be from 1 to 2^31 - 1");
    }
    least_ = static_cast<Edge>(low);
    greatest_ = static_cast<Edge>(high);
    if (!is_finite(least_) || !is_finite(greatest_) || !is_finite(high - low)) {
      refuse(": the range must be finite");
    }
    if (high <= low) {
      refuse(": the edges must rise");
    }
    step_ = (high - low) / static_cast<double>(count);
    scale_ = static_cast<double>(count) / (high - low);

    // Only bins as narrow as a few roundings can be empty, or lie over one away from the guess.
    using Limits = std::numeric_limits<Edge>;
    const double rounding = Limits::epsilon() * std::max(-low, high) + Limits::min();
    bool is_sound = is_finite(scale_);
    for (std::int32_t bin = 0; is_sound && step_ < 8 * rounding && bin <= last_; ++bin) {
      const Edge end = bin < last_ ? edge(bin + 1) : greatest_;
      is_sound = edge(bin) < end && (*this)(edge(bin)) == bin &&
                 (*this)(std::nextafter(end, edge(bin))) == bin;
    }
    if (!is_sound) {
      refuse(": the values' type cannot tell their edges apart");
    }
    // Neither factor of the rough place may overflow or be flushed.
    const int point = 30 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count)));
    const double unit = std::ldexp(1.0, point);
    const double margin = 8 * rounding * scale_ + 2 / unit;
    if (const double root = std::sqrt(Limits::max());
        high - low < root && scale_ < root && margin < 0.25) {
      const auto bits = static_cast<std::uint32_t>(margin * 0x1p32);
      rough_ = {static_cast<Edge>(scale_ * unit),
                static_cast<Edge>(-0.5 * unit),
                static_cast<Edge>((static_cast<double>(count) + 0.5) * unit),
                point,
                1U << (32 - point),
                bits,
                0 - 2 * bits};
    }
  });
}

template class EvenBins<float>;
template class EvenBins<double>;

void check_edges(const char* call, std::span<const double> edges) {
  if (edges.size() < 2) {
    reject(call, "bins need two or more edges, but there are " + std::to_string(edges.size()));
  }
  check_groups(call, std::ssize(edges) - 1);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (is_nan(edges[i - 1]) || is_nan(edges[i]) || edges[i] <= edges[i - 1]) {
      std::ostringstream text;
      text.precision(std::numeric_limits<double>::digits10);
      text << "the edges must rise, but edge " << i - 1 << " is " << edges[i - 1] << " and edge "
           << i << " is " << edges[i];
      reject(call, text.str());
    }
  }
}

} // namespace truefold::detail
