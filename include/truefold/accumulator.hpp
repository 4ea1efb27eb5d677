#pragma once

#include <truefold/detail/call/dispatch.hpp>
#include <truefold/operators/exact.hpp>

namespace truefold {
namespace detail {
struct AccumulatorAccess;
}

/// An exact sum that grows over many calls, and is rounded to T only when it is read. T is float,
/// double or a Kokkos::complex of them. It takes numbers of any type, and rounds none.
template <class T> class ExactAccumulator {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double> || detail::Complex<T>,
                "truefold: an ExactAccumulator rounds to float, double or Kokkos::complex");

public:
  template <concepts::Number Value> TRUEFOLD_FUNCTION void add(const Value& value) {
    add_element(value);
  }

  template <concepts::Number X, concepts::Number Y>
  TRUEFOLD_FUNCTION void add_product(const X& x, const Y& y) {
    static_assert(!detail::Integer<X> || !detail::Integer<Y>,
                  "truefold: an exact product needs a floating-point factor");
    add_element(detail::Factors<X, Y>{x, y});
  }

  /// Adds all the elements of an input of `reduce_1d`. Waits for `exec` alone.
  template <concepts::Executor Exec, concepts::Input Source>
  void add(const Exec& exec, const Source& input) {
    using namespace detail;
    if constexpr (!is_weighted<ElementOf<Source>> && HasSummands<ElementOf<Source>>) {
      const auto sums = reduce_to_state(add_name, exec, input, ExactMean{});
      check_parts<decltype(sums)::part_count>();
      for (int part = 0; part < sums.part_count; ++part) {
        sums_.parts[part].merge(sums.parts[part]);
      }
    } else {
      static_assert(never<Source>, "truefold: an ExactAccumulator takes numbers, and products that "
                                   "have a floating-point factor");
    }
  }
  template <concepts::Input Source> void add(const Source& input) {
    add(detail::default_exec<Source>(add_name), input);
  }

  TRUEFOLD_FUNCTION void merge(const ExactAccumulator& other) {
    for (int part = 0; part < parts; ++part) {
      sums_.parts[part].merge(other.sums_.parts[part]);
    }
  }

  /// What ExactSum and ExactMean would give for all that has been added.
  TRUEFOLD_FUNCTION T sum() const { return rounded<false>(); }
  TRUEFOLD_FUNCTION T mean() const { return rounded<true>(); }
  TRUEFOLD_FUNCTION std::int64_t count() const { return sums_.parts[0].cells[Part::count]; }

private:
  friend struct detail::AccumulatorAccess;
  static constexpr const char* add_name = "truefold::ExactAccumulator::add";
  /// It holds the terms of every other format.
  using Format = detail::TermFormat<double, 2>;
  using Part = detail::Superaccumulator<Format>;
  static constexpr int parts = detail::Complex<T> ? 2 : 1;

  template <int Given> TRUEFOLD_FUNCTION static void check_parts() {
    static_assert(Given <= parts, "truefold: a real ExactAccumulator takes no complex numbers");
  }

  struct AddSummand {
    Part& part;
    template <class Narrow>
    TRUEFOLD_FUNCTION void operator()(const detail::Summand<Narrow>& summand) const {
      detail::Summand<Format> wide{{1, 1}};
      for (int i = 0; i < Narrow::factors; ++i) {
        wide.factors[i] = detail::exact_part<double>(summand.factors[i]);
      }
      part.add_marks(part.add_digits(wide));
      part.note_load(1);
    }
  };

  template <class Element> TRUEFOLD_FUNCTION void add_element(const Element& element) {
    using Task = detail::ExactTask<detail::Outcome::unrounded, Element>;
    check_parts<Task::parts>();
    for (int part = 0; part < Task::parts; ++part) {
      AddSummand add{sums_.parts[part]};
      Task::visit(element, part, add);
      ++add.part.cells[Part::count];
    }
  }

  template <bool Mean> TRUEFOLD_FUNCTION T rounded() const {
    auto sums = sums_;
    // A real number has an imaginary part of +0.
    if (Part& last = sums.parts[parts - 1]; last.cells[Part::count] < count()) {
      last.cells[Part::count] = count();
      last.add_marks(detail::plus_sign);
    }
    return sums.template rounded<T, Mean>();
  }

  detail::Superaccumulators<Format, parts> sums_{};
};

namespace detail {
struct AccumulatorAccess {
  template <class T> static auto& sums_of(ExactAccumulator<T>& accumulator) {
    return accumulator.sums_;
  }
};
} // namespace detail

} // namespace truefold
