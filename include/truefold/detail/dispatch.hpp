// From a call's arguments to a backend.
#pragma once

#include <truefold/detail/backends.hpp>
#include <truefold/detail/precompiled.hpp>

namespace truefold::detail {

#define TRUEFOLD_DETAIL_EXTERN_HOST(Op, T) extern TRUEFOLD_DETAIL_HOST_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_HOST)
#if TRUEFOLD_BACKEND_CUDA && defined(__CUDACC__)
#define TRUEFOLD_DETAIL_EXTERN_CUDA(Op, T) extern TRUEFOLD_DETAIL_CUDA_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_CUDA)
#endif

/// Tells an operator from the other arguments that may stand in its place.
template <class Op>
concept MaybeOperator =
    std::is_class_v<Op> && !AnyArray<Op> && !AnyStrategy<Op> && !IntegerRange<Op>;

template <class T, class Op> auto bind(const Op& op) {
  static_assert(OperatorOn<Op, T>, "truefold: this is not an operator on the input's element type");
  return make_reducer(op, Element<T>{});
}

template <class Op, class Array>
using ResultOf = typename decltype(bind<ValueOf<Array>>(std::declval<const Op&>()))::Result;

/// Whether every value of `From` is a value of `To`.
template <class To, class From> constexpr bool holds_all() {
  if constexpr (Integer<To> && Integer<From>) {
    return std::numeric_limits<To>::digits >= std::numeric_limits<From>::digits &&
           (std::is_signed_v<To> || !std::is_signed_v<From>);
  } else {
    return std::is_same_v<To, From> ||
           (Floating<To> && Floating<From> && sizeof(To) > sizeof(From));
  }
}

/// A wider floating-point output gets its full precision, not a rounded result converted.
template <class T, class Out, class Op> auto bind_for_output(const Op& op) {
  using Result = typename decltype(bind<T>(op))::Result;
  static_assert(holds_all<Out, Result>(),
                "truefold: the output's element type cannot hold the operator's result. Sums of "
                "integers and positions have 64 bits");
  if constexpr (Floating<Out> && sizeof(Out) > sizeof(Result)) {
    return bind<T>(widened<Out>(op));
  } else {
    return bind<T>(op);
  }
}

template <class Exec, class Array> Argument checked_input(const char* call, const Array& array) {
  static_assert(Traits<Array>::template reachable_from<Exec>,
                "truefold: the execution space cannot reach the input's memory");
  check_kokkos_is_running(call);
  const Argument input = lower(array);
  check_input(call, input);
  check_location(call, "input", array);
  return input;
}

template <class T, class Out, class R>
Reduction<PositionedIfNeeded<R>, T, Out> make_reduction(const R& reducer, const Argument& input,
                                                        AxisSet axes, Out* output,
                                                        const Layout& output_layout) {
  const Traversal traversal(input.layout, axes);
  const Shape shape = traversal.shape();
  const Dims results = traversal.output(output_layout);
  return {shape,
          with_positions(reducer, traversal),
          {static_cast<const T*>(input.data) + (shape.kept.start + shape.reduced.start),
           IndexMap(shape.kept), IndexMap(shape.reduced)},
          {output + results.start, shape.length(), IndexMap(results)}};
}

template <class T, class Strategy, class Exec, class OutArray, class Op>
void reduce_into(const char* call, const Exec& exec, const Argument& input, AxisSet axes,
                 const OutArray& out, const Op& op) {
  static_assert(Traits<OutArray>::template reachable_from<Exec>,
                "truefold: the execution space cannot reach the output's memory");
  static_assert(!std::is_const_v<typename Traits<OutArray>::Value>,
                "truefold: the output's elements are const");
  const Argument output = lower(out);
  check_output(call, input, axes, output);
  if (output.layout.size() > 0) {
    check_location(call, "output", out);
    const auto reducer = bind_for_output<T, ValueOf<OutArray>>(op);
    BackendFor<Exec, Strategy>(call, exec)
        .run(make_reduction<T>(reducer, input, axes, out.data(), output.layout));
  }
}

template <class T, class Strategy, class Exec, class Op>
auto reduce_to_host(const char* call, const Exec& exec, const Argument& input, const Op& op) {
  const auto reducer = bind<T>(op);
  typename decltype(reducer)::Result result{};
  BackendFor<Exec, Strategy> backend(call, exec);
  backend.run(make_reduction<T>(reducer, input, AxisSet::all(input.layout.rank()),
                                backend.result_slot(&result), {}));
  backend.finish(&result);
  return result;
}

template <class T, class Exec, class Op>
std::string plan_of(const char* call, const Exec& exec, const Argument& input, AxisSet axes,
                    const Op& op) {
  const Shape shape = Traversal(input.layout, axes).shape();
  const T* const first =
      static_cast<const T*>(input.data) + (shape.kept.start + shape.reduced.start);
  const Footprint footprint{sizeof(T), sizeof(typename decltype(bind<T>(op))::State),
                            reinterpret_cast<std::uintptr_t>(first)};
  return BackendFor<Exec, strategy::Automatic>::plan(call, exec, shape, footprint);
}

} // namespace truefold::detail
