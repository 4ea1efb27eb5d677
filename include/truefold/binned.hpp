// Labels from the bins that values fall in. The bins are NumPy's: each is closed on the left, the
// last on both sides, and NaN is in none.
#pragma once

#include <truefold/detail/call/bins.hpp>

namespace truefold {
namespace detail {
inline constexpr const char* binned_name = "truefold::binned";
}

namespace concepts {

/// What `binned` returns.
template <class T>
concept Bins = detail::is_bins<T>;

/// An input of integers, or bins.
template <class T>
concept Labels = Input<T> || Bins<T>;

/// A vector in any memory, or a container.
template <class T>
concept Edges = Array<T> || requires(const T& edges) { std::begin(edges); };

} // namespace concepts

/// `count` bins of one width, from `low` to `high`.
template <concepts::Input X> auto binned(const X& x, double low, double high, std::int64_t count) {
  using namespace detail;
  check_binnable<X>();
  const EvenBins<Scalar<Plain<ElementOf<X>>>> bins(binned_name, low, high, count);
  return Bins<decltype(applied(bins, x)), 1>{
      applied(bins, x),
      count,
      {std::make_shared<const std::vector<double>>(std::vector{low, high})}};
}

/// The bins between rising edges, which it copies.
template <concepts::Input X, concepts::Edges Edges = std::initializer_list<double>>
auto binned(const X& x, const Edges& edges) {
  using namespace detail;
  check_binnable<X>();
  const auto own = std::make_shared<const std::vector<double>>(checked_edges(binned_name, edges));
  const BinsBetween bins{own->data(), static_cast<std::int32_t>(own->size() - 1)};
  return Bins<decltype(applied(bins, x)), 1>{applied(bins, x), bins.count, {own}};
}

/// Bins in several dimensions. The output has an axis for each.
template <concepts::Bins First, concepts::Bins Second, concepts::Bins... Rest>
auto binned(const First& first, const Second& second, const Rest&... rest) {
  using namespace detail;
  if constexpr (sizeof...(Rest) > 0) {
    return binned(binned(first, second), rest...);
  } else {
    const JointBin joint{static_cast<std::int32_t>(Layout{second.groups, {}}.size())};
    Bins<decltype(applied(joint, first.labels, second.labels)), First::rank + Second::rank> both{
        applied(joint, first.labels, second.labels), first.groups, first.edges};
    for (const std::int64_t extent : second.groups) {
      both.groups.push_back(extent);
    }
    check_groups(binned_name, both.groups);
    both.edges.insert(both.edges.end(), second.edges.begin(), second.edges.end());
    return both;
  }
}

} // namespace truefold
