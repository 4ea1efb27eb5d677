// From a call's arguments to what the kernels read and write.
#pragma once

#include <truefold/concepts.hpp>
#include <truefold/detail/call/backends.hpp>
#include <truefold/detail/call/source.hpp>
#include <truefold/detail/job/exact_operators.hpp>

namespace truefold::detail {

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
                "truefold: the execution space cannot reach the output's memory. Pass an output "
                "beside the input, or none, and the call returns its result");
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

template <Side Where, class Source, class Slots> struct InputsFor;
template <Side Where, class Source, std::size_t... Slot>
struct InputsFor<Where, Source, std::index_sequence<Slot...>>
    : std::type_identity<Inputs<Where, ElementOf<Source>, FormulaOf<Where, Source>,
                                ValueOf<ArrayIn<Slot, Source>>...>> {};
template <class Exec, class Source>
using InputsOf =
    typename InputsFor<side_of<Exec>, Source, std::make_index_sequence<leaf_count<Source>>>::type;

/// `Out` is the element type of the caller's output, if there is one.
template <class Exec, class Source, class Op, class Out = void> struct Binding {
  using Reducer = BoundReducer<InputsOf<Exec, Source>, Op, Out>;
  using Result = typename Reducer::Result;

  static_assert(has_small_state<Reducer, (exact_count<Op> > 0)>());
  static_assert(std::is_void_v<Out> || holds_all<Out, Result>,
                "truefold: the output's element type cannot hold the operator's result: it must "
                "be the result's type, or a wider one of the same kind. Sums of integers and "
                "positions have 64 bits, and fuse() takes a std::tuple of outputs");
};

template <class Exec, class Source, class Op>
using ResultOf = typename Binding<Exec, Source, Op>::Result;

template <class Exec, class Source, class Op>
Traversal traversal_of(std::span<const Argument> operands, AxisSet axes) {
  return {leading_layout(operands), axes, Ordered<typename Binding<Exec, Source, Op>::Reducer>};
}

/// `Whole` says that every axis is reduced.
template <bool Whole, class Exec, class Source, class Op, class Out>
auto job_of(const Source& source, std::span<const Argument> operands, const Traversal& traversal,
            const Op& op, const Results<Out>& results) {
  [[maybe_unused]] const Binding<Exec, Source, Op, Out> checks{};
  return dense_job<Whole, InputsOf<Exec, Source>>(formula_of<side_of<Exec>, Source, 0>(source),
                                                  operands, traversal,
                                                  spelled_out<ElementOf<Source>>(op), results);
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
