// A tuple that a kernel can use and that can be copied as bytes, neither of which std::tuple is.
#pragma once

#include <truefold/macros.hpp>

#include <cstddef>
#include <utility>

namespace truefold::detail {

template <std::size_t Index, class T> struct Item {
  T item;
};

/// A function that takes this form gets the indices as a pack.
template <class Indices, class... Ts> struct Items;
template <std::size_t... Index, class... Ts>
struct Items<std::index_sequence<Index...>, Ts...> : Item<Index, Ts>... {};

template <class... Ts> using Tuple = Items<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t Index, class T> TRUEFOLD_FUNCTION T& at(Item<Index, T>& tuple) {
  return tuple.item;
}
template <std::size_t Index, class T> TRUEFOLD_FUNCTION const T& at(const Item<Index, T>& tuple) {
  return tuple.item;
}

template <class... Ts> TRUEFOLD_FUNCTION Tuple<Ts...> tuple_of(const Ts&... items) {
  return {{items}...};
}

} // namespace truefold::detail
