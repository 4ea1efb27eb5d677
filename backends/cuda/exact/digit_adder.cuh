// Adds elements to a digit set: one exact sum, whose words lie in one bank of shared memory.
#pragma once

#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/exact/plan.hpp>
#include <truefold/detail/exact/methods.hpp>

namespace truefold::detail::cuda {

/// What a thread remembers of its elements besides the digits.
struct Tally {
  std::int64_t count = 0;
  unsigned infinities = 0;
  /// 1 while every term was negative.
  unsigned signs = 1;
  /// A bit for each group of words in which a term began.
  unsigned groups = 0;

  __device__ __forceinline__ unsigned marks() const {
    return infinities | (signs ^ 1U) * plus_sign;
  }
};

/// The last word in which a term can begin.
template <class Format>
inline constexpr int last_first_word = Format::factors * Format::Binary::top_field / 32;
template <class Float>
inline constexpr int last_first_word<QuotientFormat<Float>> =
    TermFormat<Float, 2>::words + last_first_word<TermFormat<Float, 1>>;

/// The words in one of a Tally's groups.
template <class Format>
inline constexpr int group_words = std::bit_ceil(unsigned{last_first_word<Format> / 32 + 1});

/// Takes the place of a reducer in a kernel's walk, and adds one part of each element to this
/// thread's `Digits<Format>`. That has:
///
///   add(sign, first, words)   returns whether a carry left the last of those words, which is rare
///   ripple(sign, row)         adds that carry
template <class Task, template <class> class Digits> struct DigitAdder : Task {
  using Format = typename Task::Format;
  using State = Tally;
  int part = 0;

  __device__ __forceinline__ Tally identity() const { return {}; }

  template <class Batch>
  __device__ __forceinline__ void accumulate(Tally& tally, const Batch& batch) const {
    const Digits<Format> digits{};
    const auto add_summand = [&](const Summand<Format>& summand) {
      const Term<Format> term = term_of(summand);
      tally.signs &= term.sign;
      tally.groups |= 1U << term.first / group_words<Format>;
      const bool carries = digits.add(term.sign, term.first, term.words);
      if (carries || !term.finite) {
        tally.infinities |= term.finite ? 0 : infinities_of(summand, term.sign);
        if (carries) {
          digits.ripple(term.sign, term.first + Format::term_words);
        }
      }
    };
    tally.count += count_present(batch);
#pragma unroll
    for (int i = 0; i < Batch::size; ++i) {
      if (batch.present(i)) {
        Task::visit(batch[i], Task::parts > 1 ? part : 0, add_summand);
      }
    }
  }

  // The kernel merges the digit sets and rounds. These only complete the reducer's form.
  Tally combine(const Tally&, const Tally&) const;
  typename Task::Result finalize(const Tally&, std::int64_t) const;
};

} // namespace truefold::detail::cuda
