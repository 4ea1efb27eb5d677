#include "temporaries.hpp"

#include "device_code.hpp"
#include "elementwise.hpp"

#include <truefold/detail/call/checks.hpp>

namespace truefold::detail::table {

Temporaries::Temporaries(const DeviceQueue& queue, const Roles& roles, std::span<Argument> inputs) {
  const auto is_ready = [&](const Role& role) {
    return !role.is_given() || role.type == roles.type;
  };
  const bool has_values = is_ready(roles.values) && !roles.factors.is_given();
  const bool has_mask =
      !roles.missing_values.any() && (!roles.mask.is_given() || roles.mask.type == Type::u8);
  const bool has_labels = roles.labellers.empty() || roles.stores_labels();
  // Otherwise the call itself checks them.
  if (!has_values || !is_ready(roles.weights) || !has_mask || !has_labels) {
    check_inputs(queue.call, inputs);
    for (const Argument& input : inputs) {
      if (input.layout.size() > 0 && input.element_bytes > 0) {
        queue.check_pointer("input", input.data);
      }
    }
  }
  const auto written = [&](auto work) {
    work.to = memory_.emplace_back(queue.allocate_zeros(work.count * work.bytes)).get();
    if (work.count > 0) {
      for_each_index(queue, work.count, work);
    }
    return work.to;
  };
  const auto add = [&](bool is_stored, const Role& role, const auto& make) {
    Argument& operand = operands_.at(count_++);
    if (is_stored) {
      operand = inputs[role.slot];
    } else {
      const auto work = make(operand.layout);
      operand.element_bytes = work.bytes;
      operand.data = written(work);
    }
  };
  add(has_values, roles.values, [&](Layout& layout) {
    return write_numbers(inputs, roles.type, roles.values, roles.factors, layout);
  });
  if (roles.weights.is_given()) {
    add(is_ready(roles.weights), roles.weights, [&](Layout& layout) {
      return write_numbers(inputs, roles.type, roles.weights, {}, layout);
    });
  }
  if (roles.selects()) {
    add(has_mask, roles.mask, [&](Layout& layout) { return write_mask(inputs, roles, layout); });
  }
  if (!roles.labellers.empty()) {
    add(has_labels, roles.labellers[0].role, [&](Layout& layout) {
      WriteLabels work = write_labels(inputs, roles, layout);
      for (Labeller& labeller : work.labellers) {
        if (BinsBetween& bins = labeller.between; labeller.kind == Labeller::Kind::edges) {
          memory_.push_back(queue.allocate_zeros(bins.edge_count() * sizeof(double)));
          gpu::move_edges(
              bins, static_cast<double*>(memory_.back().get()),
              [&](std::int64_t count, const auto& write) { for_each_index(queue, count, write); });
        }
      }
      return work;
    });
    ++count_;
  }
}

} // namespace truefold::detail::table
