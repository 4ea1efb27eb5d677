// Views for the tests that call the public interface themselves.
#pragma once

#include "harness.hpp"

#include <truefold/truefold.hpp>

#include <numeric>

namespace tests {

namespace tf = truefold;
using Doubles = std::vector<double>;

template <class T, class Op>
using ResultFor = decltype(tf::reduce_1d(std::declval<tf::HostArray<const T>>(), Op{}));

/// A View that holds 0, 1, 2, ... in memory order.
template <class View, class... Extents>
View counting(const std::string& label, Extents... extents) {
  const View view(label, extents...);
  const auto mirror = Kokkos::create_mirror_view(view);
  std::iota(mirror.data(), mirror.data() + mirror.span(), typename View::value_type{0});
  Kokkos::deep_copy(view, mirror);
  return view;
}

/// A contiguous View's elements in memory order.
template <class View> std::vector<typename View::non_const_value_type> contents(const View& view) {
  const auto mirror = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return {mirror.data(), mirror.data() + mirror.span()};
}

/// The default space is a GPU's where Kokkos has one.
struct OnDefaultSpace {
  using Exec = Kokkos::DefaultExecutionSpace;
};
struct OnHostSpace {
  using Exec = Kokkos::DefaultHostExecutionSpace;
};
#define SPACES OnDefaultSpace, OnHostSpace

template <class Data, class Space>
using Right = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::Exec>;
template <class Data, class Space>
using Left = Kokkos::View<Data, Kokkos::LayoutLeft, typename Space::Exec>;

} // namespace tests
