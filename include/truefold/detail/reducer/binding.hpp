// From an operator and an element type to a reducer. A kernel can do that too, for reduce_in_team.
#pragma once

#include <truefold/detail/arch/side.hpp>
#include <truefold/detail/numeric/compound.hpp>
#include <truefold/detail/reducer/adapters.hpp>

namespace truefold::detail {

/// For operators that need more than the element type: where the call runs, and the type of the
/// output's elements, which is void if the call makes its own output.
template <class T, Side Where, class Out> struct Context : Element<T> {};

/// Stands for the output's element type where each of a fused operator's results has its own array.
template <class... Outs> struct Separate {};

template <class Wide, class Op> struct Widened {
  Op op;
};
template <class Wide, class Op>
inline constexpr int exact_count<Widened<Wide, Op>> = exact_count<Op>;

template <class Op, class T, Side Where, class Out>
concept Takes = requires(const Op& op) {
  { make_reducer(op, Context<T, Where, Out>{}) } -> ReducerOf<T>;
};

struct ToPlain {
  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& element) const {
    return plain(element);
  }
};

// A call binds its operator more than once. So each check stands in a function that depends on
// neither the side nor the output, and fails only once.
template <class Op, class T> constexpr void explain_refusal() {
  if constexpr (takes_values<Op>) {
    static_assert(never<Op>, "truefold: this operator takes several numbers for each element: "
                             "write zipped(x, y), or return values(a, b) from your function");
  } else if constexpr (is_values<Plain<T>>) {
    static_assert(never<Op>, "truefold: each element has several values: write each(op)");
  } else if constexpr (is_weighted<T>) {
    static_assert(never<Op>, "truefold: this operator has no weighted form");
  } else if constexpr (std::is_invocable_v<const Op&, const T&, const T&>) {
    static_assert(never<Op>, "truefold: a function of two elements is not an operator: write "
                             "Sum{}, or fold(identity, function)");
  } else if constexpr (requires { &Op::operator(); }) {
    static_assert(never<Op>, "truefold: a loop's body is not an operator: write "
                             "reduce_1d(generated(function_of_i, n), Sum{})");
  } else {
    static_assert(never<Op>, "truefold: this is not an operator on the input's element type");
  }
}

/// Takes the place of a reducer that cannot be made, so that one error says all.
template <class Out> struct NoReducer {
  using State = int;
  using Result = std::conditional_t<std::is_void_v<Out>, double, Out>;

  TRUEFOLD_FUNCTION State identity() const { return 0; }
  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(State& /*state*/, const Batch& /*batch*/) const {}
  TRUEFOLD_FUNCTION State combine(State /*a*/, State /*b*/) const { return 0; }
  TRUEFOLD_FUNCTION Result finalize(State /*state*/, std::int64_t /*count*/) const { return {}; }
};

TRUEFOLD_DETAIL_HOST_ONLY
template <class T, Side Where, class Out, class Op>
TRUEFOLD_DETAIL_BINDS auto direct_reducer(const Op& op) {
  if constexpr (Takes<Op, T, Where, Out>) {
    return make_reducer(op, Context<T, Where, Out>{});
  } else if constexpr (is_factors<T> || (is_weighted<T> && ignores_weights<Op>)) {
    return mapped<ToPlain>(direct_reducer<Plain<T>, Where, Out>(op));
  } else {
    explain_refusal<Op, T>();
    return NoReducer<Out>{};
  }
}

template <class Out, class Result> constexpr bool is_more_precise() {
  if constexpr (Numeric<Out> && Numeric<Result> && !Integer<Out> && !Integer<Result>) {
    return Complex<Out> == Complex<Result> && sizeof(Out) > sizeof(Result);
  } else {
    return false;
  }
}

/// A wider floating-point output gets its full precision, not a rounded result converted.
TRUEFOLD_DETAIL_HOST_ONLY
template <class T, Side Where, class Out = void, class Op>
TRUEFOLD_DETAIL_BINDS auto reducer_for(const Op& op) {
  using Result = typename decltype(direct_reducer<T, Where, Out>(op))::Result;
  if constexpr (is_more_precise<std::conditional_t<std::is_void_v<Out>, int, Out>, Result>() &&
                Numeric<Plain<T>> && (is_weighted<T> || !Integer<Plain<T>>)) {
    return direct_reducer<T, Where, void>(Widened<Scalar<Out>, Op>{op});
  } else {
    return direct_reducer<T, Where, Out>(op);
  }
}

} // namespace truefold::detail
