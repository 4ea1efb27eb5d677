#pragma once

#include <truefold/detail/exact/methods.hpp>
#include <truefold/detail/utility/tuple.hpp>

#include <tuple>

namespace truefold {
namespace detail {

template <class... Ops> struct Fused {
  Tuple<Ops...> ops;
};
template <class... Ops> inline constexpr int exact_count<Fused<Ops...>> = (exact_count<Ops> + ...);

template <class Parts> struct FusedReducer;
template <std::size_t... I, class... Rs>
struct FusedReducer<Items<std::index_sequence<I...>, Rs...>> {
  using State = Tuple<typename Rs::State...>;
  using Result = Tuple<typename Rs::Result...>;
  static constexpr bool uses_count = (UsesCount<Rs> || ...);
  static constexpr bool uses_positions = (UsesPositions<Rs> || ...);
  static constexpr bool holds_exact = (HoldsExact<Rs> || ...);
  static constexpr bool ordered = (Ordered<Rs> || ...);
  Tuple<Rs...> parts;

  TRUEFOLD_FUNCTION State identity() const { return {{at<I>(parts).identity()}...}; }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    (at<I>(parts).accumulate(at<I>(state), batch), ...);
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return {{at<I>(parts).combine(at<I>(a), at<I>(b))}...};
  }
  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t count) const {
    return {{at<I>(parts).finalize(at<I>(state), count)}...};
  }
};

template <class Indices, class... Rs>
inline constexpr bool only_adds<FusedReducer<Items<Indices, Rs...>>> = (only_adds<Rs> && ...);

/// The element type of output number Index, or void if there is no such output.
template <std::size_t Index, class Out> struct PartOf : std::type_identity<void> {};
template <std::size_t Index, class... Outs>
  requires(Index < sizeof...(Outs))
struct PartOf<Index, Separate<Outs...>> : std::tuple_element<Index, std::tuple<Outs...>> {};

TRUEFOLD_DETAIL_HOST_ONLY
template <class T, Side Where, class Out, std::size_t... I, class... Ops>
TRUEFOLD_DETAIL_BINDS auto fused_reducer(const Items<std::index_sequence<I...>, Ops...>& ops) {
  using Parts =
      Tuple<decltype(reducer_for<T, Where, typename PartOf<I, Out>::type>(at<I>(ops)))...>;
  return FusedReducer<Parts>{
      {{reducer_for<T, Where, typename PartOf<I, Out>::type>(at<I>(ops))}...}};
}

TRUEFOLD_DETAIL_HOST_ONLY
template <class... Ops, class T, Side Where, class Out>
TRUEFOLD_DETAIL_BINDS auto make_reducer(const Fused<Ops...>& fused,
                                        Context<T, Where, Out> /*context*/) {
  return fused_reducer<T, Where, Out>(fused.ops);
}

} // namespace detail

/// Several operators in one pass. The result is a std::tuple, and so is an output.
TRUEFOLD_DETAIL_HOST_ONLY
template <class First, class... Rest>
TRUEFOLD_DETAIL_BINDS detail::Fused<First, Rest...> fuse(const First& first, const Rest&... rest) {
  return {{{first}, {rest}...}};
}

} // namespace truefold
