// The operands of a GPU's entry, from the arrays of a run-time call. One that no array is already
// is written to a temporary, which has no more elements than differ.
#pragma once

#include "device.hpp"
#include "roles.hpp"

#include <truefold/detail/shape/argument.hpp>

#include <memory>
#include <span>
#include <vector>

namespace truefold::detail::table {

class Temporaries {
public:
  /// Checks the inputs, and queues the work on them.
  Temporaries(const DeviceQueue& queue, const Roles& roles, std::span<Argument> inputs);

  /// In the order of a Form. Any labels come next, and then a spare one.
  std::span<Argument> operands() { return {operands_.data(), count_}; }

private:
  std::array<Argument, 5> operands_{};
  std::size_t count_ = 0;
  std::vector<std::shared_ptr<void>> memory_;
};

} // namespace truefold::detail::table
