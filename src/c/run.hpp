// Runs a call from C or Fortran, and turns its exceptions into a status and a message.
#pragma once

#include "invocation.hpp"

#include <functional>

namespace truefold::detail::c {

/// `complete` fills in the rest of an invocation that starts as `header`, and may throw. Other
/// ranks learn of that too.
void run(const Header& header, const std::function<void(Invocation&)>& complete);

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
