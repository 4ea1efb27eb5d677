#include <truefold/backends/gpu/plan/limits.hpp>
#include <truefold/backends/gpu/plan/nest.hpp>

#include <cstdlib>

namespace truefold::detail::gpu {
namespace {

/// The first number beyond `unit` at which one of the dimensions wraps round.
std::int64_t next_wrap(const Dims& dims, std::int64_t unit) {
  std::int64_t period = 1;
  for (int level = 0; level < dims.rank && period <= unit; ++level) {
    period *= dims.dims[level].extent;
  }
  return period;
}

} // namespace

Nest::Nest(std::span<const RawInput> arrays, const Shape& lead, ShapeSide side) : side_(side) {
  std::int64_t unit = 1;
  do {
    std::int64_t end = next_wrap(lead.*side, unit);
    for (const RawInput& array : arrays) {
      end = std::min(end, next_wrap(array.shape.*side, unit));
    }
    Loop& loop = loops_[size_++] = {end / unit, unit, std::abs(offset(lead, unit))};
    for (std::size_t array = 0; array < arrays.size(); ++array) {
      const std::int64_t stride = std::abs(offset(arrays[array].shape, unit));
      loop.most_stride = std::max(loop.most_stride, stride);
      loop.still |= std::uint64_t{stride == 0} << array;
    }
    unit = end;
  } while (unit < (lead.*side).size);
}

std::int64_t Nest::offset(const Shape& shape, std::int64_t number) const {
  const Dims& dims = shape.*side_;
  std::int64_t sum = 0;
  for (int level = 0; number > 0 && number < dims.size; ++level) {
    sum += number % dims.dims[level].extent * dims.dims[level].stride;
    number /= dims.dims[level].extent;
  }
  return sum;
}

int Nest::faster_than(const Loop& other) const {
  int count = 0;
  // One that does not move is the slowest.
  while (loops_[count].lead_stride != 0 &&
         (other.lead_stride == 0 || loops_[count].lead_stride < other.lead_stride)) {
    ++count;
  }
  return count;
}

std::int64_t Batching::places(const Nest& nest, int loops) const {
  std::int64_t product = 1;
  for (int level = 0; level < std::min(loops, nest.size()); ++level) {
    product *= level == along ? spacing * rounds(nest) : nest[level].extent;
  }
  return product;
}

Batching Batching::dealt_to(const Nest& nest, std::int64_t threads) const {
  Batching dealt = *this;
  const std::int64_t faster = places(nest, along);
  if (size > 1 && nest[along].extent > 1 && faster < warp_size) {
    dealt.spacing = static_cast<int>(divide_up(threads, faster));
    // As close as the same number of rounds allows, so that few places stay empty.
    dealt.spacing = static_cast<int>(divide_up(nest[along].extent, dealt.rounds(nest) * size));
  }
  return dealt;
}

} // namespace truefold::detail::gpu
