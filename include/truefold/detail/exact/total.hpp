// What an ExactAccumulator holds, for C++ and for C.
#pragma once

#include <truefold/detail/exact/methods.hpp>

namespace truefold::detail {

/// Its format holds the terms of every other.
template <int Parts> struct ExactTotal : Superaccumulators<TermFormat<double, 2>, Parts> {
  using Format = TermFormat<double, 2>;
  using Part = Superaccumulator<Format>;
  using Superaccumulators<Format, Parts>::parts;

  TRUEFOLD_FUNCTION std::int64_t count() const { return parts[0].cells[Part::count]; }

  template <class Element> TRUEFOLD_FUNCTION void add(const Element& element) {
    using Task = ExactTask<Outcome::unrounded, Element>;
    check_parts<Task::parts>();
    for (int part = 0; part < Task::parts; ++part) {
      AddSummand add{parts[part]};
      Task::visit(element, part, add);
      ++add.part.cells[Part::count];
    }
  }

  template <class Narrow, int Given>
  TRUEFOLD_FUNCTION void merge(const Superaccumulators<Narrow, Given>& other) {
    check_parts<Given>();
    for (int part = 0; part < Given; ++part) {
      parts[part].merge(other.parts[part]);
    }
  }

  TRUEFOLD_FUNCTION void subtract(const ExactTotal& other) {
    for (int part = 0; part < Parts; ++part) {
      parts[part].merge(other.parts[part].negated());
    }
  }

  template <class T, bool Mean> TRUEFOLD_FUNCTION T result() const {
    ExactTotal sums = *this;
    // A real number has an imaginary part of +0.
    if (Part& last = sums.parts[Parts - 1]; last.cells[Part::count] != count()) {
      last.cells[Part::count] = count();
      last.add_marks(plus_sign);
    }
    return sums.template rounded<T, Mean>();
  }

private:
  template <int Given> TRUEFOLD_FUNCTION static void check_parts() {
    static_assert(Given <= Parts, "truefold: a real ExactAccumulator takes no complex numbers");
  }

  struct AddSummand {
    Part& part;
    template <class Narrow>
    TRUEFOLD_FUNCTION void operator()(const Summand<Narrow>& summand) const {
      Summand<Format> wide{{1, 1}};
      for (int i = 0; i < Narrow::factors; ++i) {
        wide.factors[i] = exact_part<double>(summand.factors[i]);
      }
      part.add_marks(part.add_digits(wide));
      part.note_load(1);
    }
  };
};

} // namespace truefold::detail
