// The ranks of the MPI tests. Each makes the whole array from one seed, and takes its own block.
#pragma once

#include <harness/exact_places.hpp>

#include <truefold/mpi.hpp>

namespace tests {

int own_rank();
int rank_count();

/// The reductions that this rank has asked MPI for since the last call.
struct Traffic {
  int collectives = 0;
  std::int64_t bytes = 0;
  bool only_integer_sums = true;
};
Traffic take_traffic();

/// This rank's block. Blocks are uneven, and some may be empty.
struct Share {
  /// The ranks' prime factors cut these axes in turn.
  Share(const Integers& whole, const Integers& cut_axes, std::uint64_t seed);

  /// The block's part of a whole array, in row-major order.
  template <class T> std::vector<T> of(const std::vector<T>& values) const {
    const Layout window{extents, row_major(global_extents).strides};
    std::vector<T> part(window.size());
    for (std::int64_t position = 0; position < std::ssize(part); ++position) {
      part[position] = values[start + window.offset(position)];
    }
    return part;
  }

  /// Neighbouring ranks have different layouts.
  template <class Tag, class T> HardField<Tag, T> field(const Doubles& values) const {
    return {own_rank() % 2 == 0 ? row_major(extents) : column_major(extents), of(values),
            own_rank() % 3};
  }
  tf::mpi::Block block() const { return {offsets, global_extents}; }

  Integers global_extents;
  Integers offsets;
  Integers extents;
  std::int64_t start = 0;
};

inline Problem shape_of(const Integers& extents, const Integers& axes) {
  return make_problem(Type::f64, Op::sum, row_major(extents), axes);
}

} // namespace tests
