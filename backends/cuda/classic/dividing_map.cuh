#pragma once

#include <truefold/detail/shape/shape.hpp>
#include <truefold/macros.hpp>

#include <algorithm>

namespace truefold::detail::cuda::classic {

/// Does IndexMap's job the textbook way: a 64-bit division and a remainder for each dimension.
class DividingMap {
public:
  explicit DividingMap(const Dims& dims) : rank_(dims.rank) {
    std::copy(dims.dims.begin(), dims.dims.end(), dims_);
  }

  // It takes none of the kernel's short cuts.
  TRUEFOLD_FUNCTION bool is_linear() const { return false; }
  TRUEFOLD_FUNCTION bool is_narrow() const { return false; }
  TRUEFOLD_FUNCTION std::int64_t stride() const { return dims_[0].stride; }

  template <class Offset, int Count>
  TRUEFOLD_FUNCTION void offsets(std::int64_t first, std::int64_t step,
                                 Offset (&result)[Count]) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      std::int64_t number = first + i * step;
      std::int64_t offset = 0;
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (int level = 0; level < rank_; ++level) {
        offset += number % dims_[level].extent * dims_[level].stride;
        number /= dims_[level].extent;
      }
      result[i] = static_cast<Offset>(offset);
    }
  }

private:
  int rank_;
  Dim dims_[max_rank];
};

} // namespace truefold::detail::cuda::classic
