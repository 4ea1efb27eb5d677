// Reductions over the elements that share a label. docs/labels.md describes them. An output has the
// kept axes, and then those of the groups. Without `axes`, none is kept.
#pragma once

#include <truefold/binned.hpp>
#include <truefold/detail/call/labels.hpp>
#include <truefold/detail/call/mistakes.hpp>

namespace truefold {
namespace detail {
inline constexpr const char* reduce_by_label_name = "truefold::reduce_by_label";
}

// These two queue the reduction on `exec`, into `out`.

template <concepts::Executor Exec, concepts::Input X, concepts::Labels Labels, concepts::Output Out,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
void reduce_by_label(const Exec& exec, const X& x, const Labels& labels, const Out& out,
                     const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  reduce_groups_into<Strategy>(reduce_by_label_name, exec,
                               Grouped(x, fitted_to(labels, out), all_axes), out, op);
}

template <concepts::Executor Exec, concepts::Input X, concepts::Labels Labels, concepts::Output Out,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
void reduce_by_label(const Exec& exec, const X& x, const Labels& labels, const Out& out,
                     const detail::AxisValues& axes, const Op& op = {},
                     Strategy /*strategy*/ = {}) {
  using namespace detail;
  reduce_groups_into<Strategy>(reduce_by_label_name, exec, Grouped(x, fitted_to(labels, out), axes),
                               out, op);
}

// The others allocate the output, and wait for `exec` alone. Bins know their number.

template <concepts::Executor Exec, concepts::Input X, concepts::Bins Bins,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_by_label(const Exec& exec, const X& x, const Bins& bins, const Op& op = {},
                     Strategy /*strategy*/ = {}) {
  using namespace detail;
  return reduce_groups_to_new<Strategy>(reduce_by_label_name, exec, Grouped(x, bins, all_axes), op);
}

template <concepts::Executor Exec, concepts::Input X, concepts::Bins Bins, concepts::Axes Axes,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_by_label(const Exec& exec, const X& x, const Bins& bins, const Axes& axes,
                     const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  return reduce_groups_to_new<Strategy>(reduce_by_label_name, exec, Grouped(x, bins, axes), op);
}

template <concepts::Executor Exec, concepts::Input X, concepts::Bins Bins, std::size_t Count,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_by_label(const Exec& exec, const X& x, const Bins& bins, const int (&axes)[Count],
                     const Op& op = {}, Strategy strategy = {}) {
  return reduce_by_label(exec, x, bins, std::to_array(axes), op, strategy);
}

// Plain labels are followed by the number of groups, and then by the same arguments.

template <concepts::Executor Exec, concepts::Input X, concepts::Input Labels, class... Rest>
auto reduce_by_label(const Exec& exec, const X& x, const Labels& labels, std::integral auto groups,
                     const Rest&... rest) {
  return reduce_by_label(exec, x, detail::in_groups(labels, groups), rest...);
}

template <concepts::Executor Exec, concepts::Input X, concepts::Input Labels, std::size_t Count,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_by_label(const Exec& exec, const X& x, const Labels& labels, std::integral auto groups,
                     const int (&axes)[Count], const Op& op = {}, Strategy strategy = {}) {
  return reduce_by_label(exec, x, labels, groups, std::to_array(axes), op, strategy);
}

// The allocating forms, on the input's default execution space.

template <concepts::Input X, concepts::Labels Labels, class... Rest>
auto reduce_by_label(const X& x, const Labels& labels, const Rest&... rest) {
  using namespace detail;
  static_assert(!(concepts::Output<Rest> || ...),
                "truefold: a call with an output takes an execution space first: write "
                "reduce_by_label(exec, x, labels, out)");
  return reduce_by_label(default_exec_by_label<X, Labels>(reduce_by_label_name), x, labels,
                         rest...);
}

template <concepts::Input X, concepts::Bins Bins, std::size_t Count, concepts::Operator Op = Sum,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_by_label(const X& x, const Bins& bins, const int (&axes)[Count], const Op& op = {},
                     Strategy strategy = {}) {
  return reduce_by_label(x, bins, std::to_array(axes), op, strategy);
}

template <concepts::Input X, concepts::Input Labels, std::size_t Count, concepts::Operator Op = Sum,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_by_label(const X& x, const Labels& labels, std::integral auto groups,
                     const int (&axes)[Count], const Op& op = {}, Strategy strategy = {}) {
  return reduce_by_label(x, labels, groups, std::to_array(axes), op, strategy);
}

// The common mistakes.

template <concepts::Executor Exec, concepts::Input X, concepts::Input Labels,
          concepts::Operator Op = Sum>
detail::Mistaken reduce_by_label(const Exec& /*exec*/, const X& /*x*/, const Labels& /*labels*/,
                                 const Op& /*op*/ = {}) {
  static_assert(detail::never<Labels>, "truefold: labels are followed by the number of groups: "
                                       "write reduce_by_label(x, labels, groups, op)");
  return {};
}

template <concepts::Input X, detail::Container Labels, class... Rest>
detail::Mistaken reduce_by_label(const X& /*x*/, const Labels& /*wrong*/, const Rest&... /*rest*/) {
  return detail::explain<false, Labels>();
}

template <concepts::Executor Exec, concepts::Input X, detail::Container Labels, class... Rest>
detail::Mistaken reduce_by_label(const Exec& /*exec*/, const X& /*x*/, const Labels& /*wrong*/,
                                 const Rest&... /*rest*/) {
  return detail::explain<false, Labels>();
}

} // namespace truefold
