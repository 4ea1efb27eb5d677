// A ledger holds 32 exact sums in shared memory, one in each bank. Such a column has two unsigned
// numbers of 32-bit words, for the positive and for the negative terms. A term adds to a few words
// and carries at once, so a column never fills up, and all warps can share it through atomics.
#pragma once

#include <truefold/backends/cuda/exact/plan.hpp>
#include <truefold/backends/cuda/lanes.cuh>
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

  __device__ __forceinline__ unsigned marks() const { return infinities | (signs ^ 1U) * plus_sign; }
};

/// A column that the block's warps share, or else one thread's own.
template <class Format, bool Shared> class Column {
public:
  /// A shared column has more rows, for the other cells of a WideSum.
  static constexpr int rows = ledger_rows(Format::words, Shared);
  static constexpr int ledger_words = 2 * rows * warp_size;

  /// The one in this thread's bank.
  __device__ __forceinline__ Column()
      : words_(shared_memory<std::uint32_t>() + threadIdx.x % warp_size +
               (Shared ? 0 : threadIdx.x / warp_size * ledger_words)) {}

  __device__ __forceinline__ std::uint32_t& at(unsigned sign, unsigned row) const {
    return words_[(sign * rows + row) * warp_size];
  }

  /// Returns the carry out of the last word, which is rare, and which `ripple` must get.
  template <int Count>
  __device__ __forceinline__ unsigned add(unsigned sign, unsigned first,
                                          const std::uint32_t (&words)[Count]) const {
    std::uint32_t* const own = &at(sign, first);
    unsigned carry = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const std::uint32_t old = fetch_add(own[i * warp_size], words[i] + carry);
      carry = static_cast<unsigned>((std::uint64_t{old} + words[i] + carry) >> 32U);
    }
    return carry;
  }

  __device__ __forceinline__ void ripple(unsigned sign, unsigned row, unsigned carry) const {
    // A loop that an atomic ends looks like a lock to nvcc, and the warp then stays split for good.
#pragma unroll 1
    for (; row < Format::words && (Shared || carry != 0); ++row) {
      carry &= fetch_add(at(sign, row), carry) == ~0U ? 1U : 0U;
    }
  }

private:
  __device__ __forceinline__ static std::uint32_t fetch_add(std::uint32_t& word, std::uint32_t more) {
    if constexpr (Shared) {
      return atomicAdd(&word, more);
    } else {
      const std::uint32_t old = word;
      word = old + more;
      return old;
    }
  }

  std::uint32_t* words_;
};

/// The words in one of a Tally's groups.
template <class Format>
inline constexpr int group_words =
    std::bit_ceil(unsigned{Format::factors * Format::Binary::top_field / 32 / 32 + 1});

/// Takes the place of a reducer in a kernel's walk, and adds one part of each element to a Column.
template <class Task, bool Shared> struct Depositor : Task {
  using Format = typename Task::Format;
  using State = Tally;
  int part = 0;

  __device__ __forceinline__ Tally identity() const { return {}; }

  template <class Batch>
  __device__ __forceinline__ void accumulate(Tally& tally, const Batch& batch) const {
    const Column<Format, Shared> column;
    const auto deposit = [&](const Summand<Format>& summand) {
      const Term<Format> term = term_of(summand);
      tally.signs &= term.sign;
      tally.groups |= 1U << term.first / group_words<Format>;
      const unsigned carry = column.add(term.sign, term.first, term.words);
      if (carry != 0 || !term.finite) {
        tally.infinities |= term.finite ? 0 : infinities_of(summand, term.sign);
        if (carry != 0) {
          column.ripple(term.sign, term.first + Format::term_words, carry);
        }
      }
    };
    tally.count += count_present(batch);
#pragma unroll
    for (int i = 0; i < Batch::size; ++i) {
      if (batch.present(i)) {
        Task::visit(batch[i], Task::parts > 1 ? part : 0, deposit);
      }
    }
  }

  // Tallies meet in the ledger, and the kernel rounds. These only complete the reducer's form.
  Tally combine(const Tally&, const Tally&) const;
  typename Task::Result finalize(const Tally&, std::int64_t) const;
};

template <bool Shared> struct InLedgers {
  template <class Task> Depositor<Task, Shared> reducer() const { return {}; }
};

} // namespace truefold::detail::cuda
