// Finds the exact operators among those that fuse, each, skip_nan and widened have wrapped.
#pragma once

#include <truefold/detail/job/output.hpp>
#include <truefold/operators/each.hpp>
#include <truefold/operators/exact.hpp>
#include <truefold/operators/skip_nan.hpp>
#include <truefold/operators/widened.hpp>

#include <functional>

namespace truefold::detail {

TRUEFOLD_DETAIL_HOST_ONLY
template <class Op, class Inner>
TRUEFOLD_DETAIL_BINDS SkipNan<Inner> rewrapped(const SkipNan<Op>& /*was*/, const Inner& op) {
  return {op};
}
TRUEFOLD_DETAIL_HOST_ONLY
template <class Wide, class Op, class Inner>
TRUEFOLD_DETAIL_BINDS Widened<Wide, Inner> rewrapped(const Widened<Wide, Op>& /*was*/,
                                                     const Inner& op) {
  return {op};
}
TRUEFOLD_DETAIL_HOST_ONLY
template <int Index, bool Alike, class Op, class Inner>
TRUEFOLD_DETAIL_BINDS OnValue<Index, Alike, Inner> rewrapped(const OnValue<Index, Alike, Op>& was,
                                                             const Inner& op) {
  return {op, was.index};
}

template <class Op> inline constexpr bool is_each = false;
template <class... Ops> inline constexpr bool is_each<Each<Ops...>> = true;

/// Rebuilds an operator with `replace(exact)` in the place of each exact one, from left to right.
/// An `each` that holds one becomes a fusion for the Element's values, so that they can be counted.
template <class Element, class Replace> struct Rebuild {
  const Replace& replace;

  TRUEFOLD_DETAIL_HOST_ONLY
  template <class Op> TRUEFOLD_DETAIL_BINDS auto operator()(const Op& op) const {
    if constexpr (exact_count<Op> == 0 || (is_each<Op> && !is_values<Element>)) {
      return op;
    } else if constexpr (is_each<Op>) {
      return (*this)(as_fused(op, static_cast<const Element*>(nullptr)));
    } else if constexpr (requires { op.ops; }) {
      return fused(op.ops);
    } else if constexpr (requires { op.op; }) {
      return rewrapped(op, (*this)(op.op));
    } else {
      return replace(op);
    }
  }

  TRUEFOLD_DETAIL_HOST_ONLY
  template <std::size_t... I, class... Ops>
  TRUEFOLD_DETAIL_BINDS auto fused(const Items<std::index_sequence<I...>, Ops...>& ops) const {
    return Fused<decltype((*this)(at<I>(ops)))...>{{{(*this)(at<I>(ops))}...}};
  }
};

/// A job's operator has passed through this.
template <class Element, class Op> auto spelled_out(const Op& op) {
  return Rebuild<Plain<Element>, std::identity>{{}}(op);
}

template <class Op, class Replace> auto replace_exact(const Op& op, const Replace& replace) {
  return Rebuild<void, Replace>{replace}(op);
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

/// The exact operators of several values can then share their kernels.
template <class Op> Op without_fixed_index(const Op& op) { return op; }
template <int Index, class Op>
OnValue<-1, true, Op> without_fixed_index(const OnValue<Index, true, Op>& own) {
  return {own.op, own.index};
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
      visit(without_fixed_index(rewrapped(op, exact)), its_results);
    });
  } else {
    visit(op, results);
  }
}

} // namespace truefold::detail
