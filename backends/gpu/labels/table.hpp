// The integers in which a tally is kept. Integer additions and maxima commute, so atomics give the
// same bits on every run. Each slot has 64-bit cells in the device's memory, and a team may first
// gather its elements in 32-bit words of its own. Both start as zeros.
//
// `Atomics` has `add`, `raise` and `set_bits`, and `add` returns what was there before.
#pragma once

#include <truefold/backends/gpu/labels/plan.hpp>
#include <truefold/backends/gpu/load/instructions.hpp>

namespace truefold::detail::gpu {

using Cell = unsigned long long;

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
  /// This thread's word in the team's first row for the first group, its place in that row, and
  /// the way to the next group's.
  unsigned* words;
  int place;
  int step;
  int pitch;
  int copies;

  TRUEFOLD_FUNCTION bool has_words() const { return pitch > 0; }
  TRUEFOLD_FUNCTION Cell* cell(int number, std::int32_t group) const {
    return cells + (number * cell_pitch + group * group_pitch);
  }
  /// A Word of 64 bits takes two rows.
  template <class Word = unsigned> TRUEFOLD_FUNCTION Word* word(int row, std::int32_t group) const {
    unsigned* const first = opaque_shared(words + (row * pitch + (sizeof(Word) > 4 ? place : 0)));
    return reinterpret_cast<Word*>(first) + group * step;
  }
};

/// In the place of an array of groups, for a batch whose elements all have the same.
struct OneGroup {
  std::int32_t group;

  TRUEFOLD_FUNCTION std::int32_t operator[](int /*i*/) const { return group; }
};

/// The rows and the cells that the parts of a tally have taken so far.
struct TallyLayout {
  /// As in TallyPlan.
  int window;
  TallySize size = {};

  int next_row() const { return size.words + size.windows * window; }
  int take_cells(int count) { return std::exchange(size.cells, size.cells + count); }
  int take_rows(int count) {
    const int row = next_row();
    size.words += count;
    return row;
  }
};

/// A count, or a set of bits, which never outgrows a team's word.
template <bool Counts> class SmallTotal {
public:
  SmallTotal() = default;
  explicit SmallTotal(TallyLayout& layout)
      : cell_(layout.take_cells(1)), row_(layout.take_rows(1)) {}

  template <class AnyTable>
  TRUEFOLD_FUNCTION unsigned* word(const AnyTable& table, std::int32_t group) const {
    return table.word(row_, group);
  }
  template <class AnyTable>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, std::int32_t group, unsigned value) const {
    table.has_words() ? put<AnyTable>(table.word(row_, group), value)
                      : put<AnyTable>(table.cell(cell_, group), Cell{value});
  }
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int /*shares*/) const {
    Cell total = 0;
    for (int copy = 0; copy < table.copies && share == 0; ++copy) {
      const unsigned word = table.word(row_, group)[copy];
      total = Counts ? total + word : total | word;
    }
    if (total != 0) {
      put<AnyTable>(table.cell(cell_, group), total);
    }
  }
  TRUEFOLD_FUNCTION std::int64_t state(const Cells& cells) const {
    return static_cast<std::int64_t>(cells[cell_]);
  }

private:
  template <class AnyTable, class Word> TRUEFOLD_FUNCTION static void put(Word* to, Word value) {
    if constexpr (Counts) {
      AnyTable::Atomics::add(to, value);
    } else {
      AnyTable::Atomics::set_bits(to, value);
    }
  }

  int cell_ = 0;
  int row_ = 0;
};

} // namespace truefold::detail::gpu
