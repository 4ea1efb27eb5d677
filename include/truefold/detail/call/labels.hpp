// From a call by label to a job of the form that job/labels.hpp describes.
#pragma once

#include <truefold/detail/call/allocate.hpp>
#include <truefold/detail/call/bins.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/backends/kokkos/device/labels.hpp>
#include <truefold/backends/kokkos/host/by_label.hpp>
#endif
#if TRUEFOLD_BACKEND_CUDA && defined(__CUDACC__)
#include <truefold/backends/cuda/labels.cuh>
#endif

namespace truefold::detail {

/// Stands for a list of all the axes.
inline constexpr struct AllAxes {
} all_axes;

template <class Labels> auto in_groups(const Labels& labels, const AxisValues& groups) {
  if constexpr (Integer<ElementOf<Labels>>) {
    return Bins<Labels, 1>{labels, groups};
  } else {
    static_assert(
        never<Labels>,
        "truefold: labels are integers. For bins of real numbers, write binned(x, edges)");
    const auto in_its_place = applied(EvenBins<double>{}, labels);
    return Bins<std::decay_t<decltype(in_its_place)>, 1>{in_its_place, groups};
  }
}

/// Plain labels have as many groups as the output has room for.
template <class Labels, class Out> decltype(auto) fitted_to(const Labels& labels, const Out& out) {
  if constexpr (is_bins<Labels>) {
    return labels;
  } else {
    return in_groups(labels, groups_of(lower(std::get<0>(leaves_of(out)))));
  }
}

/// A call's source. The bins and the axes must outlive it.
template <class X, class Labels, int GroupRank, class Axes> struct Grouped {
  /// Negative if the types do not tell.
  static constexpr int rank = static_rank<Leaves<std::tuple<X, Labels>>>;
  using Counters = CounterArray<(rank < 0 ? -1 : rank + GroupRank)>;
  /// A type that tells how many axes the output lacks.
  using Dropped =
      std::conditional_t<std::is_same_v<Axes, AllAxes>, std::array<int, std::max(rank, 0)>, Axes>;

  Expression<ApplyMask, X, Expression<InGroup, Labels, Counters>> source;
  const Bins<Labels, GroupRank>& bins;
  const Axes& axes;

  Grouped(const X& x, const Bins<Labels, GroupRank>& own_bins, const Axes& own_axes)
      : source{{}, {x, {{}, {own_bins.labels, Counters(nullptr)}}}}, bins(own_bins),
        axes(own_axes) {}

  /// Where labels are followed by their number, bins would take the same argument for an axis.
  static constexpr void check_new_output() {
    static_assert(
        !std::is_integral_v<Axes> || !requires(Labels own) { own.step.function.takes_any_value; },
        "truefold: bins know their number, so leave it out. For one axis, write {axis}");
  }

  /// It may throw.
  Grouping grouping() const {
    if constexpr (std::is_same_v<Axes, AllAxes>) {
      return {{}, bins.groups, bins.edges};
    } else {
      return {axis_list(axes), bins.groups, bins.edges};
    }
  }
};

/// `make_out(input, axes)` gives the output.
template <class Strategy, class Exec, class Source, class Op, class MakeOut>
auto reduce_groups(const char* call, const Exec& exec, const Source& source,
                   const Grouping& grouping, const Op& op, const MakeOut& make_out) {
  Operands<Source> operands = checked_input(call, exec, source);
  const AxisSet axes = add_group_axes(call, operands, grouping);
  auto out = make_out(operands[0].layout, axes);
  if (checked_outputs(call, exec, operands, operands[0], axes, out)[0].layout.size() > 0) {
    const Traversal traversal = traversal_of<Exec, Source, Op>(operands, axes);
    BackendFor<Exec, Strategy>(call, exec, operands[0])
        .run(job_of<false, Exec>(source, operands, traversal, op, results_of(out, traversal)));
  }
  return out;
}

template <class Strategy, class Exec, class Call, class Out, class Op>
void reduce_groups_into(const char* call, const Exec& exec, const Call& grouped, const Out& out,
                        const Op& op) {
  reduce_groups<Strategy>(call, exec, grouped.source, grouped.grouping(), op,
                          [&](const Layout& /*input*/, AxisSet /*axes*/) { return out; });
}

template <class Strategy, class Exec, class Call, class Op>
auto reduce_groups_to_new(const char* call, const Exec& exec, const Call& grouped, const Op& op) {
  Call::check_new_output();
  auto out = reduce_groups<Strategy>(
      call, exec, grouped.source, grouped.grouping(), op, [&](const Layout& input, AxisSet axes) {
        BackendFor<Exec>::check_may_block(call, exec);
        return new_output<typename Call::Dropped, Op>(call, exec, grouped.source, input, axes);
      });
  BackendFor<Exec>::wait(call, exec);
  return out;
}

/// That of the first array, in the input or else in the labels.
template <class X, class Labels> auto default_exec_by_label(const char* call) {
  if constexpr (is_bins<Labels>) {
    return default_exec<std::tuple<X, decltype(Labels::labels)>>(call);
  } else {
    return default_exec<std::tuple<X, Labels>>(call);
  }
}

} // namespace truefold::detail
