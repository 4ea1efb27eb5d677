// Finds the exact operators among those that fuse, skip_nan and widened have wrapped.
#pragma once

#include <truefold/detail/job/output.hpp>
#include <truefold/operators/exact.hpp>
#include <truefold/operators/fuse.hpp>
#include <truefold/operators/skip_nan.hpp>
#include <truefold/operators/widened.hpp>

namespace truefold::detail {

template <class Op, class Inner> SkipNan<Inner> rewrapped(const SkipNan<Op>& /*was*/, Inner op) {
  return {op};
}
template <class Wide, class Op, class Inner>
Widened<Wide, Inner> rewrapped(const Widened<Wide, Op>& /*was*/, Inner op) {
  return {op};
}

/// The same operator, with `replace(exact)` in the place of each exact one, from left to right.
template <class Op, class Replace>
auto replace_exact(const Op& op, [[maybe_unused]] const Replace& replace) {
  if constexpr (exact_count<Op> == 0) {
    return op;
  } else if constexpr (requires { op.ops; }) {
    return
        [&]<std::size_t... I, class... Ops>(const Items<std::index_sequence<I...>, Ops...>& ops) {
          return Fused<decltype(replace_exact(at<I>(ops), replace))...>{
              {{replace_exact(at<I>(ops), replace)}...}};
        }(op.ops);
  } else if constexpr (requires { op.op; }) {
    return rewrapped(op, replace_exact(op.op, replace));
  } else {
    return replace(op);
  }
}

template <Outcome Wanted, class Method>
inline constexpr Outcome outcome_of<Exactly<Wanted, Method>> = Wanted;

/// Each exact operator gets the method `next_method()`.
template <class Op, class NextMethod>
auto with_methods(const Op& op, const NextMethod& next_method) {
  return replace_exact(op, [&]<class Exact>(const Exact& /*exact*/) {
    return Exactly<outcome_of<Exact>, decltype(next_method())>{next_method()};
  });
}

template <template <class> class Reducer, class Op> auto with_reducer(const Op& op) {
  return with_methods(op, [] { return By<Reducer>{}; });
}

template <std::size_t I, class... Outs> auto part_of(const Results<Separate<Outs...>>& results) {
  return at<I>(results.parts);
}
/// Only for a single output.
template <std::size_t I, class Indices, class... Ts>
auto part_of(const Results<Items<Indices, Ts...>>& results) {
  auto& part = at<I>(*results.data);
  return Results<std::remove_reference_t<decltype(part)>>{&part, {}};
}

/// Calls `visit(exact, its_results)` for each exact operator, from left to right. It comes inside
/// all of its wrappers but `fuse`.
template <class Op, class Out, class Visit>
void for_each_exact([[maybe_unused]] const Op& op, [[maybe_unused]] const Results<Out>& results,
                    [[maybe_unused]] const Visit& visit) {
  if constexpr (exact_count<Op> == 0) {
    return;
  } else if constexpr (requires { op.ops; }) {
    [&]<std::size_t... I, class... Ops>(const Items<std::index_sequence<I...>, Ops...>& ops) {
      (for_each_exact(at<I>(ops), part_of<I>(results), visit), ...);
    }(op.ops);
  } else if constexpr (requires { op.op; }) {
    for_each_exact(op.op, results, [&](const auto& exact, const auto& its_results) {
      visit(rewrapped(op, exact), its_results);
    });
  } else {
    visit(op, results);
  }
}

} // namespace truefold::detail
