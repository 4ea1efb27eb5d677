// Every call over ranks from C or Fortran opens with the same collective: a sum of some words and a
// Status. So a rank can report an error without knowing which operator the others have, and
// ranks that disagree on the operator find that out. A flat exact sum of real numbers sends its
// digits in those words, and needs no other collective.
#pragma once

#include "../table/table.hpp"
#include "invocation.hpp"

namespace truefold::detail::c {

/// For an invocation that has a communicator, before it is lowered. Throws if any rank has failed.
void open_exchange(const Invocation& invocation, const ranks::Attempt& attempt);

void reduce_over_ranks(const Invocation& invocation, const table::Call& call);

} // namespace truefold::detail::c
