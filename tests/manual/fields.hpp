// The Views that the manual's code speaks of.
#pragma once

#include <harness/views.hpp>

namespace tests {

template <class Data> using View = Right<Data, OnDefaultSpace>;

/// With these elements in memory order.
template <class Data, class... Extents>
View<Data> view_of(const std::vector<typename View<Data>::value_type>& values, Extents... extents) {
  const View<Data> view("view", extents...);
  const auto mirror = Kokkos::create_mirror_view(view);
  std::copy(values.begin(), values.end(), mirror.data());
  Kokkos::deep_copy(view, mirror);
  return view;
}

using Longs = std::vector<std::int64_t>;

} // namespace tests
