// A reduction by label is a dense job with more kept axes, along which only the last array moves:
// its Counters are the groups' labels. An element is masked out of every group but its own. So all
// that checks, allocates or exchanges a dense job serves it too. Only its kernels differ.
#pragma once

#include <truefold/detail/job/job.hpp>

namespace truefold::detail {

struct InGroup {
  /// A negative label becomes greater than any group's.
  template <class Label> TRUEFOLD_FUNCTION bool operator()(Label label, Counter group) const {
    return static_cast<std::uint64_t>(plain(label)) == static_cast<std::uint64_t>(group.value);
  }
};

template <class F> inline constexpr bool is_by_label = false;
template <class Two, class Source, class Operands>
inline constexpr bool
    is_by_label<Formula<ApplyMask, Items<Two, Source, Formula<InGroup, Operands>>>> = true;

template <class AnyJob>
concept ByLabel = is_by_label<decltype(std::declval<AnyJob>().inputs.formula)>;

/// The formulas of the values and of the labels.
template <class F> const auto& values_of(const F& formula) { return at<0>(formula.children); }
template <class F> const auto& labels_of(const F& formula) {
  return at<0>(at<1>(formula.children).children);
}

/// The labels from `first` on have a group each. A group's output is `inner` numbers after that of
/// the one before it.
struct Groups {
  std::int64_t first;
  std::int64_t count = 1;
  std::int64_t inner = 1;

  explicit Groups(const RawInput& counters);
};

} // namespace truefold::detail
