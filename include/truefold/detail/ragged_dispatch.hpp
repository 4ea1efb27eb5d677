// What reduce_segments and reduce_by_key share on their way to a backend.
#pragma once

#include <truefold/detail/allocate.hpp>

namespace truefold::detail {

template <class Strategy>
concept RaggedStrategy =
    std::is_same_v<Strategy, strategy::Automatic> || std::is_same_v<Strategy, strategy::Fallback>;

template <class Exec, class Source>
Operands<Source> checked_values(const char* call, const Exec& exec, const Source& values) {
  const Operands<Source> operands = checked_input(call, exec, values);
  check_vector(call, "values", operands[0]);
  return operands;
}

/// The offsets or the keys.
template <class Exec, class Array>
Argument checked_bounds(const char* call, const Exec& exec, const char* role, const Array& array) {
  const Argument bounds = checked_input(call, exec, array)[0];
  check_vector(call, role, bounds);
  return bounds;
}

template <std::size_t Count>
std::array<Argument, Count + 1> joined(const std::array<Argument, Count>& some,
                                       const Argument& last) {
  std::array<Argument, Count + 1> all{};
  std::copy(some.begin(), some.end(), all.begin());
  all.back() = last;
  return all;
}

/// A vector without its last element, and without its first.
template <class Exec, class T> auto neighbours_in(const Argument& vector) {
  const std::int64_t pairs = std::max<std::int64_t>(vector.layout.size() - 1, 0);
  const std::int64_t stride = vector.layout.strides[0];
  const auto* const first = static_cast<const T*>(vector.data);
  return std::pair(PlainArrayOn<Exec, const T>(first, pairs, stride),
                   PlainArrayOn<Exec, const T>(first + (pairs > 0 ? stride : 0), pairs, stride));
}

/// As MakeReduction, for an output of `capacity` entries.
template <class Exec, class Source, class Bounds> struct MakeRagged {
  const Source& values;
  Operands<Source> operands;
  std::int64_t capacity;
  Bounds bounds;

  template <class Op, class Out> auto operator()(const Op& op, const Results<Out>& results) const {
    auto core = counted(reducer_on<Exec, Source, Out>(op));
    const Traversal forwards(operands[0].layout, AxisSet::all(1), true);
    auto reducer = with_formula<Exec>(core, values, operands, forwards);
    return Ragged<decltype(reducer), Leader<Source>, Out, Bounds>{
        reducer,
        input_of<Leader<Source>>(operands[0], forwards.shape()),
        {core, results, capacity},
        bounds};
  }

  template <class Backend, class Op, class Out>
  void run(Backend&& backend, const Op& op, const Out& out) const {
    backend.run(op, results_of(out, Traversal(row_major_layout(capacity), AxisSet{0})), *this);
  }
};

} // namespace truefold::detail
