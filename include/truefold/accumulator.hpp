#pragma once

#include <truefold/detail/call/dispatch.hpp>
#include <truefold/detail/store/format.hpp>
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
    total_.add(value);
  }

  template <concepts::Number X, concepts::Number Y>
  TRUEFOLD_FUNCTION void add_product(const X& x, const Y& y) {
    static_assert(!detail::Integer<X> || !detail::Integer<Y>,
                  "truefold: an exact product needs a floating-point factor");
    total_.add(detail::Factors<X, Y>{x, y});
  }

  /// Adds all the elements of an input of `reduce_1d`. Waits for `exec` alone.
  template <concepts::Executor Exec, concepts::Input Source>
  void add(const Exec& exec, const Source& input) {
    using namespace detail;
    if constexpr (!is_weighted<ElementOf<Source>> && HasSummands<ElementOf<Source>>) {
      total_.merge(reduce_to_state(add_name, exec, input, ExactMean{}));
    } else {
      static_assert(never<Source>, "truefold: an ExactAccumulator takes numbers, and products that "
                                   "have a floating-point factor");
    }
  }
  template <concepts::Input Source> void add(const Source& input) {
    add(detail::default_exec<Source>(add_name), input);
  }

  TRUEFOLD_FUNCTION void merge(const ExactAccumulator& other) { total_.merge(other.total_); }
  /// Takes the other's sum from this one's, and its count from this one's.
  TRUEFOLD_FUNCTION void subtract(const ExactAccumulator& other) { total_.subtract(other.total_); }

  /// What ExactSum and ExactMean would give for all that has been added.
  TRUEFOLD_FUNCTION T sum() const { return total_.template result<T, false>(); }
  TRUEFOLD_FUNCTION T mean() const { return total_.template result<T, true>(); }
  TRUEFOLD_FUNCTION std::int64_t count() const { return total_.count(); }

  /// Bytes for a restart file. docs/format.md specifies them.
  std::vector<std::byte> save() const {
    return detail::save_total("truefold::ExactAccumulator::save", total_);
  }
  /// Throws std::invalid_argument for any other bytes than those.
  [[nodiscard]] static ExactAccumulator load(std::span<const std::byte> saved) {
    ExactAccumulator loaded;
    loaded.total_ = detail::load_total<parts>("truefold::ExactAccumulator::load", saved);
    return loaded;
  }

private:
  friend struct detail::AccumulatorAccess;
  static constexpr const char* add_name = "truefold::ExactAccumulator::add";
  static constexpr int parts = detail::Complex<T> ? 2 : 1;

  detail::ExactTotal<parts> total_{};
};

namespace detail {
struct AccumulatorAccess {
  template <class T> static auto& total_of(ExactAccumulator<T>& accumulator) {
    return accumulator.total_;
  }
};
} // namespace detail

} // namespace truefold
