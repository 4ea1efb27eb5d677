// Two arrays overlap when an equation `sum of step * count = target` has a solution with each count
// within its bounds. The search takes the largest step first. For subviews of one parent, that
// leaves only a few candidates for each count.
#include "overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace truefold::detail {
namespace {

class Equation {
public:
  /// Adds `step * count` to the left side, for any count from `least` to `most`.
  void add(std::int64_t step, std::int64_t least, std::int64_t most) {
    const std::int64_t size = std::abs(step);
    base_ += step * (step < 0 ? most : least);
    if (size == 0 || least == most) {
      return;
    }
    int place = 0;
    while (place < term_count_ && terms_[place].step > size) {
      ++place;
    }
    if (place == term_count_ || terms_[place].step != size) {
      // Not std::copy_backward, of which g++ 13 warns falsely.
      for (int later = term_count_++; later > place; --later) {
        terms_[later] = terms_[later - 1];
      }
      terms_[place] = {size, 0};
    }
    terms_[place].most += most - least;
  }

  /// Whether the left side can equal any target from `least` to `most`.
  Overlap solve(std::int64_t least, std::int64_t most) {
    merge_multiples();
    for (int level = term_count_ - 1; level >= 0; --level) {
      reach_[level] = reach_[level + 1] + terms_[level].step * terms_[level].most;
    }
    if (most < base_ || least > base_ + reach_[0]) {
      return Overlap::none;
    }
    for (int level = term_count_ - 1; level >= 0; --level) {
      divisor_[level] = std::gcd(divisor_[level + 1], terms_[level].step);
    }
    return search(0, least - base_, most - base_);
  }

private:
  struct Term {
    std::int64_t step;
    std::int64_t most;
  };

  /// A term fills the gaps of a larger one whose step is a multiple within its reach. The two then
  /// are one term, which spares the search a loop over the larger one's counts.
  void merge_multiples() {
    for (int small = term_count_ - 1; small > 0; --small) {
      for (int large = small - 1; large >= 0; --large) {
        const std::int64_t ratio = terms_[large].step / terms_[small].step;
        if (terms_[large].step % terms_[small].step == 0 && ratio <= terms_[small].most + 1) {
          terms_[small].most += ratio * terms_[large].most;
          std::copy(terms_.begin() + large + 1, terms_.begin() + term_count_,
                    terms_.begin() + large);
          --term_count_;
          --small;
        }
      }
    }
  }

  Overlap search(int level, std::int64_t least, std::int64_t most) {
    least = std::max<std::int64_t>(least, 0);
    most = std::min(most, reach_[level]);
    if (least > most) {
      return Overlap::none;
    }
    if (level == term_count_) {
      return Overlap::some;
    }
    if (most - most % divisor_[level] < least) {
      return Overlap::none;
    }
    const Term term = terms_[level];
    for (std::int64_t count = std::min(term.most, most / term.step);
         count >= 0 && count * term.step + reach_[level + 1] >= least; --count) {
      if (--steps_left_ < 0) {
        return Overlap::undecided;
      }
      const Overlap found = search(level + 1, least - count * term.step, most - count * term.step);
      if (found != Overlap::none) {
        return found;
      }
    }
    return Overlap::none;
  }

  static constexpr int max_terms = 2 * max_rank;
  std::array<Term, max_terms> terms_{};
  /// The greatest sum, and the greatest common divisor, of the terms from each level on.
  std::array<std::int64_t, max_terms + 1> reach_{};
  std::array<std::int64_t, max_terms + 1> divisor_{};
  int term_count_ = 0;
  std::int64_t base_ = 0;
  std::int64_t steps_left_ = std::int64_t{1} << 26;
};

void add_axes(Equation& equation, const Argument& array, int sign) {
  for (int axis = 0; axis < array.layout.rank(); ++axis) {
    equation.add(array.layout.strides[axis] * array.element_bytes * sign, 0,
                 array.layout.extents[axis] - 1);
  }
}

} // namespace

Overlap overlap_between(const Argument& first, const Argument& second) {
  if (first.layout.size() == 0 || second.layout.size() == 0) {
    return Overlap::none;
  }
  Equation equation;
  add_axes(equation, first, 1);
  add_axes(equation, second, -1);
  const auto distance = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(second.data) -
                                                  reinterpret_cast<std::uintptr_t>(first.data));
  return equation.solve(distance - (first.element_bytes - 1),
                        distance + (second.element_bytes - 1));
}

Overlap overlap_within(const Layout& layout) {
  if (layout.size() <= 1) {
    return Overlap::none;
  }
  // Two indices differ first on some axis, and may differ in any way on the later ones.
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.extents[axis] == 1) {
      continue;
    }
    Equation equation;
    equation.add(layout.strides[axis], 1, layout.extents[axis] - 1);
    for (int later = axis + 1; later < layout.rank(); ++later) {
      equation.add(layout.strides[later], 1 - layout.extents[later], layout.extents[later] - 1);
    }
    if (const Overlap found = equation.solve(0, 0); found != Overlap::none) {
      return found;
    }
  }
  return Overlap::none;
}

} // namespace truefold::detail
