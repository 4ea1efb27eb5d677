// Brings the edges of bins to a device. They travel as a kernel's arguments, which neither waits
// nor upsets the capture of a graph.
#pragma once

#include <truefold/detail/job/formula.hpp>
#include <truefold/detail/numeric/bins.hpp>

#include <algorithm>

namespace truefold::detail::gpu {

template <std::size_t Slot, class Visit>
void for_each_bins(Operand<Slot>& /*leaf*/, const Visit& /*visit*/) {}

template <class Step, std::size_t... I, class... Children, class Visit>
void for_each_bins(Formula<Step, Items<std::index_sequence<I...>, Children...>>& formula,
                   const Visit& visit) {
  if constexpr (std::is_same_v<Step, Call<BinsBetween, std::int32_t>>) {
    visit(formula.step.function);
  }
  (for_each_bins(at<I>(formula.children), visit), ...);
}

struct WriteEdges {
  static constexpr int most = 256;
  double* to;
  double edges[most];

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const { to[number] = edges[number]; }
};

/// The bins then point to the copy. `each(count, work)` queues a kernel.
template <class Each> void move_edges(BinsBetween& bins, double* to, const Each& each) {
  for (std::int64_t done = 0; done < bins.edge_count(); done += WriteEdges::most) {
    const std::int64_t count = std::min(bins.edge_count() - done, std::int64_t{WriteEdges::most});
    WriteEdges write{to + done, {}};
    std::copy_n(bins.edges + done, count, write.edges);
    each(count, write);
  }
  bins.edges = to;
}

} // namespace truefold::detail::gpu
