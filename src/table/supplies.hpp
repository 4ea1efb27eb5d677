// The operands of a CPU's entry, from the arrays of a run-time call.
#pragma once

#include "roles.hpp"

#include <truefold/backends/kokkos/host/loops/supply.hpp>

namespace truefold::detail::table {

class Supplies {
public:
  /// `roles` must outlive this.
  Supplies(const Roles& roles, std::span<const Argument> inputs, const Traversal& traversal);
  Supplies(const Supplies&) = delete;
  Supplies& operator=(const Supplies&) = delete;
  ~Supplies() = default;

  std::span<const kokkos::Supply> all() const { return {supplies_, count_}; }
  /// Only for a reduction by label.
  const kokkos::Supply& labels() const { return labels_; }

private:
  union {
    /// Only the call's own are constructed.
    RawInput arrays_[max_inputs];
  };
  /// The values, the weights and the mask.
  kokkos::Supply supplies_[3];
  kokkos::Supply labels_;
  std::size_t count_ = 0;
};

} // namespace truefold::detail::table
