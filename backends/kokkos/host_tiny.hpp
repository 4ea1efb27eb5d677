// Rows of two to four elements without gaps, on a CPU. With their length as a constant, one pass
// of vector instructions takes them from the input to their results.
#pragma once

#include <truefold/backends/kokkos/plan.hpp>
#include <truefold/detail/drafts.hpp>
#include <truefold/detail/vector_unit.hpp>

namespace truefold::detail::portable {

template <class R> bool suits_tiny_rows(const R& reducer) {
  return Drafts<R, 1>::suits(reducer) && finalizes_in_vectors(reducer) && has_vector_unit();
}

template <int Length, class R, class T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a copy stays in registers.
TRUEFOLD_DETAIL_VECTORISED void finish_tiny_rows(const R reducer, const T* __restrict rows,
                                                 std::int64_t count,
                                                 typename R::Result* __restrict results) {
  // GCC would not move a test out of so long a loop.
  if (!finalizes_in_vectors(reducer)) {
    __builtin_unreachable();
  }
  for (std::int64_t row = 0; row < count; ++row) {
    SlotBatch<T, TinyBatch<T, Length>::size> batch{{.first = 0, .step = 1, .count = Length}};
    for (int i = 0; i < Length; ++i) {
      batch.packs[i].values[0] = rows[row * Length + i];
    }
    Drafts<R, 1> draft;
    draft.start(reducer, 0, batch[0]);
    draft.add(reducer, 0, batch, 0);
    results[row] = reducer.finalize(draft.state(reducer, 0, {0, 1, Length}), Length);
  }
}

template <class R, class T>
void finish_tiny_rows(const R& reducer, const T* rows, int length, int count,
                      typename R::Result* results) {
  static_assert(max_tiny_length == 4);
  if (length == 2) {
    finish_tiny_rows<2>(reducer, rows, count, results);
  } else if (length == 3) {
    finish_tiny_rows<3>(reducer, rows, count, results);
  } else {
    finish_tiny_rows<4>(reducer, rows, count, results);
  }
}

} // namespace truefold::detail::portable
