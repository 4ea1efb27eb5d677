// From a call's arguments to what the kernels read and write.
#pragma once

#include <truefold/detail/backends.hpp>
#include <truefold/detail/binding.hpp>
#include <truefold/detail/source.hpp>

namespace truefold::detail {

/// Tells an operator from the other arguments that may stand in its place.
template <class Op>
concept MaybeOperator =
    std::is_class_v<Op> && !AnySource<Op> && !is_tuple<Op> && !AnyStrategy<Op> && !IntegerRange<Op>;

/// An array, or a std::tuple of them for a fused operator.
template <class Out>
concept AnyOutput = AnyArray<Out> || is_tuple<Out>;

/// A source's arrays by slot, broadcast to one shape.
template <class Source> using Operands = std::array<Argument, leaf_count<Source>>;

template <class Exec, class Array>
Argument lower_input(const char* call, const Exec& exec, const Array& array) {
  static_assert(Traits<Array>::template reachable_from<Exec>,
                "truefold: the execution space cannot reach the input's memory");
  check_location(call, exec, "input", array);
  return lower(array);
}

template <class Exec, class Source>
Operands<Source> checked_input(const char* call, const Exec& exec, const Source& source) {
  if constexpr (!std::is_base_of_v<NeedsNoKokkos, Exec>) {
    check_kokkos_is_running(call);
  }
  auto operands = [&]<std::size_t... Slot>(std::index_sequence<Slot...> /*slots*/) {
    return Operands<Source>{lower_input(call, exec, array_in<Slot>(source))...};
  }(std::make_index_sequence<leaf_count<Source>>{});
  check_inputs(call, operands);
  return operands;
}

template <class Exec, class Array>
Argument lower_output(const char* call, const Exec& exec, const Array& array) {
  static_assert(Traits<Array>::template reachable_from<Exec>,
                "truefold: the execution space cannot reach the output's memory");
  static_assert(!std::is_const_v<typename Traits<Array>::Value>,
                "truefold: the output's elements are const");
  check_location(call, exec, "output", array);
  return lower(array);
}

template <class Exec, class Out>
auto lower_outputs(const char* call, const Exec& exec, const Out& out) {
  return std::apply(
      [&](const auto&... arrays) {
        return std::array<Argument, sizeof...(arrays)>{lower_output(call, exec, arrays)...};
      },
      leaves_of(out));
}

template <class Out> struct OutputElement : std::type_identity<ValueOf<Out>> {};
template <class Out> using ElementOfOutput = typename OutputElement<std::decay_t<Out>>::type;
template <class... Outs>
struct OutputElement<std::tuple<Outs...>> : std::type_identity<Separate<ElementOfOutput<Outs>...>> {
};

/// Whether every value of `From` is a value of `To`.
template <class To, class From>
inline constexpr bool holds_all = std::is_same_v<To, From> || is_more_precise<To, From>();
template <Integer To, Integer From>
inline constexpr bool holds_all<To, From> = holds_integers<To, From>;
template <class... Tos, class Indices, class... Froms>
  requires(sizeof...(Tos) == sizeof...(Froms))
inline constexpr bool holds_all<Separate<Tos...>, Items<Indices, Froms...>> =
    (holds_all<Tos, Froms> && ...);

/// `Out` is the element type of the caller's output, if there is one.
template <class Exec, class Source, class Out = void, class Op> auto reducer_on(const Op& op) {
  auto reducer = reducer_for<ElementOf<Source>, site_of<Exec>, Out>(op);
  if constexpr (exact_count<Op> == 0) {
    check_state_size<decltype(reducer)>();
  }
  if constexpr (!std::is_void_v<Out>) {
    static_assert(holds_all<Out, typename decltype(reducer)::Result>,
                  "truefold: the output's element type cannot hold the operator's result: it must "
                  "be the result's type, or a wider one of the same kind. Sums of integers and "
                  "positions have 64 bits, and fuse() takes a std::tuple of outputs");
  }
  if constexpr (FormulaOf<site_of<Exec>, Source>::masks) {
    return counted(reducer);
  } else {
    return reducer;
  }
}

template <class Exec, class Source, class Op>
using ResultOf = typename decltype(reducer_on<Exec, Source>(std::declval<const Op&>()))::Result;

template <class T> Input<T> input_of(const Argument& array, const Shape& shape) {
  Address<T> origin{};
  if constexpr (Stored<T>) {
    origin = static_cast<const T*>(array.data);
  }
  return {origin + (array.start + shape.kept.start + shape.reduced.start), IndexMap(shape.kept),
          IndexMap(shape.reduced)};
}

/// The element type of the array that the kernels read by themselves.
template <class Source> using Leader = ValueOf<ArrayIn<0, Source>>;

template <class Exec, class Source, class R>
auto with_formula(const R& reducer, [[maybe_unused]] const Source& source,
                  [[maybe_unused]] const Operands<Source>& operands,
                  [[maybe_unused]] const Traversal& traversal) {
  if constexpr (is_expression<Source>) {
    const auto companions = [&]<std::size_t... I>(std::index_sequence<I...> /*others*/) {
      return tuple_of(input_of<ValueOf<ArrayIn<I + 1, Source>>>(
          operands[I + 1], traversal.shape_of(operands[I + 1].layout))...);
    }(std::make_index_sequence<leaf_count<Source> - 1>{});
    using F = FormulaOf<site_of<Exec>, Source>;
    return Evaluating<F, R, std::remove_const_t<decltype(companions)>>{
        reducer, formula_of<site_of<Exec>, Source, 0>(source), companions};
  } else {
    return reducer;
  }
}

template <class Out>
Results<ElementOfOutput<Out>> results_of(const Out& out, const Traversal& traversal) {
  if constexpr (is_tuple<Out>) {
    return {std::apply(
        [&](const auto&... parts) { return tuple_of(results_of(parts, traversal)...); }, out)};
  } else {
    const Dims dims = traversal.output(layout_of(out));
    return {out.data() + dims.start, IndexMap(dims)};
  }
}

/// A fused operator's result becomes a std::tuple.
template <class Result> Result published(const Result& result) { return result; }
template <std::size_t... I, class... Ts>
auto published(const Items<std::index_sequence<I...>, Ts...>& results) {
  return std::make_tuple(published(at<I>(results))...);
}

} // namespace truefold::detail
