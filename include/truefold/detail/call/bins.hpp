// What `binned` returns.
#pragma once

#include <truefold/detail/call/lowering.hpp>
#include <truefold/detail/numeric/bins.hpp>

#include <vector>

namespace truefold::detail {

/// Labels that know their groups, which lie along `Rank` axes. It is no input by itself, since only
/// a reduction by label brings edges to a device.
template <class Source, int Rank> struct Bins {
  static constexpr int rank = Rank;
  Source labels;
  AxisValues groups;
  /// `labels` may point to these.
  std::vector<Edges> edges = {};
};

template <class T> inline constexpr bool is_bins = false;
template <class Source, int Rank> inline constexpr bool is_bins<Bins<Source, Rank>> = true;

template <class Function, class... Sources>
Expression<Apply<Function>, Sources...> applied(const Function& function,
                                                const Sources&... sources) {
  return {{function}, {sources...}};
}

template <class X> constexpr void check_binnable() {
  static_assert(Real<Plain<ElementOf<X>>> && !is_weighted<ElementOf<X>>,
                "truefold: bins take real numbers. For a histogram with weights, write "
                "reduce_by_label(weights, binned(x, ...))");
}

/// A copy of a vector's elements, wherever they lie.
template <AnyArray Array> auto elements_of(const char* call, const Array& array) {
  const Argument vector = lower(array);
  check_vector(call, "edges", vector);
  check_pointer(call, "edges", vector);
  const std::int64_t size = vector.layout.size();
  const std::int64_t stride = vector.layout.strides[0];
  const ValueOf<Array>* first = array.data();
  std::vector<ValueOf<Array>> span;
  if constexpr (!Traits<Array>::template reachable_from<KokkosHost>) {
    if (size > 0) {
      const auto exec = default_exec<Array>(call);
      check_location(call, exec, "edges", array);
      const std::int64_t lowest = std::min<std::int64_t>((size - 1) * stride, 0);
      span.resize((size - 1) * std::abs(stride) + 1);
      BackendFor<std::decay_t<decltype(exec)>>::download(call, exec, span.data(), first + lowest,
                                                         span.size() * sizeof(*first));
      first = span.data() - lowest;
    }
  }
  std::vector<ValueOf<Array>> elements(size);
  for (std::int64_t i = 0; i < size; ++i) {
    elements[i] = first[i * stride];
  }
  return elements;
}

/// From an array or a container.
template <class List> std::vector<double> checked_edges(const char* call, const List& edges) {
  if constexpr (AnyArray<List>) {
    return checked_edges(call, elements_of(call, edges));
  } else {
    std::vector<double> own;
    for (const auto edge : edges) {
      static_assert(Real<std::decay_t<decltype(edge)>>, "truefold: edges are real numbers");
      own.push_back(convert<double>(edge));
      if (std::is_integral_v<decltype(edge)> && std::abs(own.back()) >= 0x1p53) {
        reject(call, "an integer edge must be less than 2^53 in magnitude, or it would be rounded");
      }
    }
    check_edges(call, own);
    return own;
  }
}

} // namespace truefold::detail
