// How many values fall in each bin, as std::int64_t.
#pragma once

#include <truefold/reduce_by_label.hpp>

namespace truefold {
namespace detail {

inline constexpr const char* histogram_name = "truefold::histogram";

struct Tick {
  TRUEFOLD_FUNCTION bool operator()(std::int64_t /*zero*/) const { return true; }
};

/// An element for each label, which needs no memory.
template <class Bins> auto ticks_in(const Bins& bins) {
  return Grouped(applied(Tick{}, CounterArray<0>(nullptr)), bins, all_axes);
}

} // namespace detail

/// Queues the count on `exec`, into `out`.
template <concepts::Executor Exec, concepts::Bins Bins, concepts::Array Out>
void histogram(const Exec& exec, const Bins& bins, const Out& out) {
  detail::reduce_groups_into<strategy::Automatic>(detail::histogram_name, exec,
                                                  detail::ticks_in(bins), out, Count{});
}

/// Allocates the output and returns it. Waits for `exec` alone.
template <concepts::Executor Exec, concepts::Bins Bins>
auto histogram(const Exec& exec, const Bins& bins) {
  return detail::reduce_groups_to_new<strategy::Automatic>(detail::histogram_name, exec,
                                                           detail::ticks_in(bins), Count{});
}

/// The same, on the values' default execution space.
template <concepts::Bins Bins> auto histogram(const Bins& bins) {
  return histogram(detail::default_exec<decltype(bins.labels)>(detail::histogram_name), bins);
}

// The same two, with the arguments of `binned`.

template <concepts::Executor Exec, concepts::Input X>
auto histogram(const Exec& exec, const X& x, double low, double high, std::int64_t count) {
  return histogram(exec, binned(x, low, high, count));
}

template <concepts::Input X>
auto histogram(const X& x, double low, double high, std::int64_t count) {
  return histogram(binned(x, low, high, count));
}

template <concepts::Executor Exec, concepts::Input X,
          concepts::Edges Edges = std::initializer_list<double>>
auto histogram(const Exec& exec, const X& x, const Edges& edges) {
  return histogram(exec, binned(x, edges));
}

template <concepts::Input X, concepts::Edges Edges = std::initializer_list<double>>
auto histogram(const X& x, const Edges& edges) {
  return histogram(binned(x, edges));
}

} // namespace truefold
