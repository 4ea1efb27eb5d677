// The last kernel of a ragged job. One team joins the pieces that the others left.
#pragma once

#include <truefold/backends/gpu/load/instructions.hpp>
#include <truefold/backends/kokkos/device/runtime/launch.hpp>
#include <truefold/backends/kokkos/device/runtime/scratch.hpp>
#include <truefold/detail/job/ragged.hpp>

namespace truefold::detail::kokkos {

template <class Sink> struct JoinKernel {
  using OwnPiece = Piece<typename Sink::State>;
  static constexpr int threads = gpu::fitting(16 << 10, sizeof(OwnPiece), 256);
  static constexpr int bytes = scratch_bytes<OwnPiece>(threads);
  /// A thread joins this many between two barriers.
  static constexpr int group = 16;

  Sink sink;
  Signal wanted;
  const OwnPiece* pieces;
  std::int64_t count;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    if (!wanted.is_raised()) {
      return;
    }
    OwnPiece* const joined = team.template scratch<OwnPiece>(threads);
    const std::int64_t stretch = (count + threads - 1) / threads;
    const auto busy = static_cast<int>((count + stretch - 1) / stretch);
    team.together(busy, [&](int thread) {
      const std::int64_t first = thread * stretch;
      joined[thread] = joined_pieces(sink, pieces, first, 1, gpu::lesser(first + stretch, count));
    });
    team.together((busy + group - 1) / group, [&](int number) {
      const int first = number * group;
      joined[first] = joined_pieces(sink, joined, first, 1, gpu::lesser(first + group, busy));
    });
    team.lastly(1,
                [&](int /*thread*/) { sink.finish(joined_pieces(sink, joined, 0, group, busy)); });
  }
};

} // namespace truefold::detail::kokkos
