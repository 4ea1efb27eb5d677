#include <truefold/detail/shape/index_map.hpp>

#include <bit>
#include <cstdlib>
#include <limits>

namespace truefold::detail {

// For dividends below 2^N, the multiplier is 2^(N + L) / divisor rounded up, with L the divisor's
// logarithm rounded up. It fits N + 1 bits, and errs by too little to change any quotient.
Divisor::Divisor(std::int64_t divisor) {
  __extension__ using Wide = unsigned __int128;
  const auto value = static_cast<std::uint64_t>(divisor);
  const auto logarithm = static_cast<std::uint32_t>(std::bit_width(value - 1));
  multiplier_ = static_cast<std::uint64_t>(((Wide{1} << (63 + logarithm)) + value - 1) / value);
  narrow_multiplier_ = static_cast<std::uint32_t>(((multiplier_ - 1) >> 32U) + 1);
  shift_ = logarithm - 1;
}

IndexMap::IndexMap(const Dims& dims) : stride_(dims.fastest().stride), wrap_count_(dims.rank - 1) {
  std::int64_t period = 1;
  std::int64_t span = 0;
  for (int level = 0; level < dims.rank; ++level) {
    const Dim& dim = dims.dims[level];
    period *= dim.extent;
    span += (dim.extent - 1) * std::abs(dim.stride);
    if (level < wrap_count_) {
      wraps_[level] = {Divisor(period), dims.dims[level + 1].stride - dim.extent * dim.stride};
    }
  }
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  narrow_ = dims.size <= limit && span <= limit;
}

} // namespace truefold::detail
