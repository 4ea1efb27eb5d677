// A long integer in table.hpp's words and cells. Each digit is worth 2^32 of the one below it. They
// are signed, so that a sum near zero carries nothing. An atomic addition returns what it found,
// which tells whether it has wrapped round.
#pragma once

#include <truefold/backends/gpu/labels/table.hpp>
#include <truefold/detail/exact/terms.hpp>

namespace truefold::detail::gpu {

/// Beside the Marks: without any, there were no terms.
inline constexpr unsigned minus_zero = 8;

/// What an element adds to `Count` neighbouring digits. The last has up to 56 bits.
template <int Count> struct Addend {
  int digit = 0;
  std::int64_t values[Count] = {};
  bool is_zero = true;
  /// Neither zero, nor any other term that the quick split leaves out.
  bool is_ordinary = false;
  unsigned marks = 0;

  TRUEFOLD_FUNCTION void join(const Addend& other) {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      values[i] += other.values[i];
    }
  }
};

/// A copy of a batch, for a loop that is not unrolled. An index that is not a constant moves an
/// array out of the registers. Small items stay there, and step forward instead; large ones would
/// spill.
template <class Item, int Size> struct Waiting {
  Item items[Size];
  std::int32_t owners[Size];

  /// For each `i` in turn. Number `Size` has no owner.
  TRUEFOLD_FUNCTION Both<Item, std::int32_t> take([[maybe_unused]] int i) {
    if constexpr (sizeof(Item) > word_bytes) {
      return {items[i < Size ? i : 0], i < Size ? owners[i] : -1};
    } else {
      const Both<Item, std::int32_t> first{items[0], owners[0]};
      TRUEFOLD_DETAIL_UNROLL
      for (int place = 1; place < Size; ++place) {
        items[place - 1] = items[place];
        owners[place - 1] = owners[place];
      }
      owners[Size - 1] = -1;
      return first;
    }
  }
};

/// The team keeps a window of the digits, round those of a term near 1. Other terms go straight to
/// the cells. A term that is not finite leaves its marks, and if they are `Signed`, so does a zero
/// and the first term that changes a slot.
template <int Count, bool Signed> class Digits {
public:
  Digits() = default;
  /// It has the digits from `lowest` up to `end`, of the number that starts in cell `cell`.
  Digits(TallyLayout& layout, const SmallTotal<false>& marks, int cell, int lowest, int end,
         int usual)
      : marks_(marks), cell_(cell), row_(layout.next_row()),
        kept_(std::min(layout.window, end - lowest)), starts_(std::max(kept_ - Count - 1, 0)),
        base_(std::clamp(usual - (starts_ - 1) / 2, lowest, end - kept_)) {
    layout.size.windows += 1;
    layout.size.least_window =
        std::max(layout.size.least_window, std::min(Count + 3, end - lowest));
    layout.size.most_window = std::max(layout.size.most_window, end - lowest);
  }

  /// `split(item, is_quick)` gives the Addend of an element of the batch.
  template <class AnyTable, class Owners, class Batch, class Split>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups, const Batch& batch,
                             const Split& split) const {
    static_assert(Batch::size <= 32,
                  "truefold: each element needs a bit, and joined terms must fit");
    const unsigned left = table.has_words() ? add_to_words(table, groups, batch, split) : ~0U;
    if (left == 0) {
      return;
    }
    Waiting<std::decay_t<decltype(batch[0])>, Batch::size> waiting;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      waiting.items[i] = batch[i];
      waiting.owners[i] = (left >> i & 1U) != 0 && batch.present(i) ? groups[i] : -1;
    }
    Addend<Count> held;
    std::int32_t owner = -1;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int i = 0; i <= Batch::size; ++i) {
      const auto [item, next_owner] = waiting.take(i);
      Addend<Count> next = split(item, false);
      if (next_owner == owner && (next.is_zero || next.digit == held.digit)) {
        next.digit = held.digit;
        next.join(held);
        next.marks |= held.marks;
      } else if (owner >= 0) {
        add_to_cells(table, owner, held);
      }
      held = next;
      owner = next_owner;
    }
  }

  /// Moves a share of a slot's words, in all their copies, to its cells.
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int shares) const {
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int i = share; i < kept_; i += shares) {
      std::int64_t sum = 0;
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (int copy = 0; copy < table.copies; ++copy) {
        sum += static_cast<std::int32_t>(table.word(row_ + i, group)[copy]);
      }
      if (sum != 0) {
        add_to_cell(table, table.cell(cell_ + base_ + i, group), sum);
      }
    }
  }

private:
  /// Returns a bit for each element that it has left for the cells.
  template <class AnyTable, class Owners, class Batch, class Split>
  TRUEFOLD_FUNCTION unsigned add_to_words(const AnyTable& table, const Owners& groups,
                                          const Batch& batch, const Split& split) const {
    unsigned* const first = table.word(row_, 0);
    unsigned left = 0;
    Addend<Count> held;
    // Of the word in which it starts, or -1.
    int offset = -1;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i <= Batch::size; ++i) {
      Addend<Count> next;
      int next_offset = -1;
      if (i < Batch::size) {
        next = split(batch[i], true);
        const int row = next.digit - base_;
        next_offset = row * table.pitch + groups[i] * table.step;
        if (!batch.present(i) || !next.is_ordinary ||
            static_cast<unsigned>(row) >= static_cast<unsigned>(starts_)) {
          next_offset = -1;
          left |= batch.present(i) && !next.is_zero ? 1U << i : 0U;
          if (Signed && batch.present(i) && next.is_zero) {
            AnyTable::Atomics::set_bits(marks_.word(table, groups[i]), next.marks);
          }
        }
      }
      const bool joins = next_offset == offset;
      if (!joins && offset >= 0 && add_at(table, first + offset, held) && Signed) {
        AnyTable::Atomics::set_bits(marks_.word(table, groups[i - 1]), unsigned{plus_sign});
      }
      if (joins) {
        next.join(held);
      }
      held = next;
      offset = next_offset;
    }
    return left;
  }

  /// Returns whether the first word was zero. The window's last word gets only carries, which are
  /// too few to fill it.
  template <class AnyTable>
  TRUEFOLD_FUNCTION static bool add_at(const AnyTable& table, unsigned* word,
                                       const Addend<Count>& term) {
    const auto add = [&](std::int64_t value, bool& was_zero) {
      const auto old =
          static_cast<std::int32_t>(AnyTable::Atomics::add(word, static_cast<unsigned>(value)));
      word += table.pitch;
      was_zero = old == 0;
      return static_cast<std::int32_t>((value + old + (std::int64_t{1} << 31)) >> 32);
    };
    bool is_first = false;
    bool ignored = false;
    std::int32_t carry = add(term.values[0], is_first);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 1; i < Count; ++i) {
      carry = add(term.values[i] + carry, ignored);
    }
    carry = add(carry, ignored);
    if (carry != 0) {
      carry = add(carry, ignored);
      // Only the rarest carries come here. A CUDA warp that enters such a loop may stay split.
      TRUEFOLD_DETAIL_KEEP_LOOP
      while (__builtin_expect(carry != 0, false)) {
        carry = add(carry, ignored);
      }
    }
    return is_first;
  }

  template <class AnyTable>
  TRUEFOLD_FUNCTION void add_to_cells(const AnyTable& table, std::int32_t group,
                                      const Addend<Count>& term) const {
    // Only its first addition tells, since another term may overtake the later ones.
    bool has_added = false;
    bool is_first = true;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (term.values[i] != 0) {
        const bool was_zero =
            add_to_cell(table, table.cell(cell_ + term.digit + i, group), term.values[i]);
        is_first = has_added ? is_first : was_zero;
        has_added = true;
      }
    }
    if ((Signed && is_first) || (term.marks & (plus_infinity | minus_infinity)) != 0) {
      marks_.add(table, group, term.marks);
    }
  }

  /// Returns whether it was zero. A cell carries to the next but one.
  template <class AnyTable>
  TRUEFOLD_FUNCTION static bool add_to_cell(const AnyTable& table, Cell* cell, std::int64_t value) {
    const auto carry_of = [](Cell old, Cell term) -> Cell {
      const bool wraps = static_cast<std::int64_t>(~(old ^ term) & (old ^ (old + term))) < 0;
      return wraps ? (static_cast<std::int64_t>(term) < 0 ? ~Cell{0} : 1) : 0;
    };
    const auto pass_on = [&](Cell carry) {
      cell += 2 * table.cell_pitch;
      return carry_of(AnyTable::Atomics::add(cell, carry), carry);
    };
    const Cell before = AnyTable::Atomics::add(cell, static_cast<Cell>(value));
    if (Cell carry = carry_of(before, value); carry != 0) {
      carry = pass_on(carry);
      TRUEFOLD_DETAIL_KEEP_LOOP
      while (__builtin_expect(carry != 0, false)) {
        carry = pass_on(carry);
      }
    }
    return before == 0;
  }

  SmallTotal<false> marks_;
  int cell_ = 0;
  int row_ = 0;
  int kept_ = 0;
  /// The digits in which a term may start there, from `base_` on.
  int starts_ = 0;
  int base_ = 0;
};

} // namespace truefold::detail::gpu
