// The integers in which a tally is kept. Integer additions and maxima commute, so atomics give the
// same bits on every run. Each slot has 64-bit cells in the device's memory, and a team may first
// gather its elements in 32-bit words of its own. Both start as zeros.
//
// `Atomics` has `add`, `raise` and `set_bits`, and `add` returns what was there before.
#pragma once

#include <truefold/backends/gpu/labels/plan.hpp>

namespace truefold::detail::gpu {

using Cell = unsigned long long;

/// Adds to digit `cell[0]` of a number whose digits lie `pitch` apart. They are signed, and each is
/// worth 2^32 of the one below it. So one that wraps round carries to the next but one. Returns
/// whether it was zero.
template <class Atomics>
TRUEFOLD_FUNCTION bool add_to_cell(Cell* cell, std::int64_t pitch, std::int64_t value) {
  const Cell before = Atomics::add(cell, static_cast<Cell>(value));
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (Cell old = before, term = value;
       static_cast<std::int64_t>(~(old ^ term) & (old ^ (old + term))) < 0;) {
    term = static_cast<std::int64_t>(term) < 0 ? ~Cell{0} : 1;
    cell += 2 * pitch;
    old = Atomics::add(cell, term);
  }
  return before == 0;
}

/// A slot's cells, once all elements are in.
struct Cells {
  const Cell* first;
  std::int64_t pitch;

  TRUEFOLD_FUNCTION Cell operator[](int number) const { return first[number * pitch]; }
};

/// The tables, as one thread sees those of its column.
template <class AtomicsOf> struct Table {
  using Atomics = AtomicsOf;
  /// Of the first group. The next has the slot that is `group_pitch` further.
  Cell* cells;
  std::int64_t group_pitch;
  std::int64_t cell_pitch;
  /// The team's words, this thread's place in a row for the first group, and the way to the next.
  unsigned* words;
  int place;
  int step;
  int pitch;
  int copies;

  TRUEFOLD_FUNCTION bool has_words() const { return pitch > 0; }
  TRUEFOLD_FUNCTION Cell* cell(int number, std::int32_t group) const {
    return cells + (number * cell_pitch + group * group_pitch);
  }
  /// A Word of 64 bits takes an even row and the next.
  template <class Word = unsigned> TRUEFOLD_FUNCTION Word* word(int row, std::int32_t group) const {
    return reinterpret_cast<Word*>(words + row * pitch) + (place + group * step);
  }
};

/// The rows and the cells that the parts of a tally have taken so far.
struct TallyLayout {
  /// As in TallyPlan.
  int window;
  TallySize size = {};

  int next_row() const { return size.words + size.windows * window; }
  int take_cells(int count) { return std::exchange(size.cells, size.cells + count); }
  int take_rows(int count) {
    // With room for an even start.
    const int row = count == 2 ? next_row() + next_row() % 2 : next_row();
    size.words += count == 2 ? 3 : count;
    return row;
  }
};

/// A long integer, to which terms of `Count` neighbouring digits are added. The team keeps a window
/// of its digits, round those of a term near 1. Other terms go straight to the cells.
template <int Count> class Digits {
public:
  Digits() = default;
  /// It has the digits from `lowest` up to `end`, of the number that starts in cell `cell`.
  Digits(TallyLayout& layout, int cell, int lowest, int end, int usual)
      : cell_(cell), row_(layout.next_row()), kept_(std::min(layout.window, end - lowest)),
        base_(std::clamp(usual - (kept_ - Count - 1) / 2, lowest, end - kept_)) {
    layout.size.windows += 1;
    layout.size.least_window = std::max(layout.size.least_window, Count + 2);
    layout.size.most_window = std::max({layout.size.most_window, end - lowest, Count + 2});
  }

  /// Returns true at least for the first term that changes the slot's words, or its cells.
  template <class AnyTable>
  TRUEFOLD_FUNCTION bool add(const AnyTable& table, std::int32_t group, int digit,
                             const Pack<std::int64_t, Count>& term) const {
    using Atomics = typename AnyTable::Atomics;
    if (digit < base_ || digit + Count >= base_ + kept_) {
      return add_to_cells<Atomics>(table.cell(cell_ + digit, group), table.cell_pitch, term);
    }
    unsigned* word = table.word(row_ + digit - base_, group);
    std::int64_t rest = 0;
    // A word is signed too, so that a sum near zero carries nothing.
    const auto step = [&] {
      const auto old = static_cast<std::int32_t>(Atomics::add(word, static_cast<unsigned>(rest)));
      rest = (rest + old + (std::int64_t{1} << 31)) >> 32;
      word += table.pitch;
      return old == 0;
    };
    bool is_first = false;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      rest += term.values[i];
      const bool was_zero = step();
      is_first = i == 0 ? was_zero : is_first;
    }
    if (rest != 0) {
      step();
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (digit += Count + 1; rest != 0; ++digit) {
      if (digit == base_ + kept_) {
        add_to_cells<Atomics>(table.cell(cell_ + digit, group), table.cell_pitch,
                              Pack<std::int64_t, 1>{{rest}});
        break;
      }
      step();
    }
    return is_first;
  }

  /// Moves a slot's words, in all their copies, to its cells.
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int shares) const {
    for (int i = share; i < kept_; i += shares) {
      std::int64_t sum = 0;
      for (int copy = 0; copy < table.copies; ++copy) {
        sum += static_cast<std::int32_t>(table.word(row_ + i, group)[copy]);
      }
      if (sum != 0) {
        add_to_cell<typename AnyTable::Atomics>(table.cell(cell_ + base_ + i, group),
                                                table.cell_pitch, sum);
      }
    }
  }

private:
  /// A batch would otherwise have this code for each of its elements.
  template <class Atomics, int Size>
  TRUEFOLD_DETAIL_RARE_FUNCTION static bool add_to_cells(Cell* cell, std::int64_t pitch,
                                                         Pack<std::int64_t, Size> term) {
    bool is_first = true;
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (term.values[i] != 0 && !add_to_cell<Atomics>(cell + i * pitch, pitch, term.values[i])) {
        is_first = false;
      }
    }
    return is_first;
  }

  int cell_ = 0;
  int row_ = 0;
  int kept_ = 0;
  int base_ = 0;
};

} // namespace truefold::detail::gpu
