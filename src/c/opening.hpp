// Every call over ranks from C or Fortran opens with the same collective: a sum of this many words
// and a Status. So a rank can report an error without knowing which operator the others have, and
// ranks that disagree on the operator find that out. A flat exact sum of real numbers sends its
// digits in those words, and needs no other collective.
#pragma once

#include "request.hpp"

#include <truefold/detail/exact/wide_sum.hpp>
#include <truefold/detail/mpi/attempt.hpp>

namespace truefold::detail::c {

inline constexpr std::size_t opening_words = WideSum<TermFormat<double, 1>>::size;

/// For a request that has a communicator, before it is lowered. Throws if any rank has failed.
void open_exchange(const Request& request, const ranks::Attempt& attempt);

} // namespace truefold::detail::c
