// Runs a call from C or Fortran, and turns its exceptions into a status and a message.
#pragma once

#include "../table/table.hpp"
#include "invocation.hpp"

#include <functional>

namespace truefold::detail::c {

using Complete = std::function<void(Invocation&)>;

/// `complete` fills in the rest of an invocation that starts as `header`, and may throw. Other
/// ranks learn of that too.
void run(const Header& header, const Complete& complete);

/// Not for a complex one.
table::Type type_of(truefold_type type);
const table::Entry& entry_for(const table::Roles& roles, truefold_operator op, bool on_device);

/// Only inside a catch block. Keeps the message for truefold_error_message.
truefold_status status_of_exception() noexcept;

template <class Work> truefold_status status_of(const Work& work) noexcept {
  try {
    work();
    return TRUEFOLD_SUCCESS;
  } catch (...) {
    return status_of_exception();
  }
}

} // namespace truefold::detail::c
