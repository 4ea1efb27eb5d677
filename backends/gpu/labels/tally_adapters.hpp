// The tallies of reducers that are made from others.
#pragma once

#include <truefold/backends/gpu/labels/tallies.hpp>

namespace truefold::detail::gpu {

template <class Parts> struct Together;
template <std::size_t... I, class... Tallies>
struct Together<Items<std::index_sequence<I...>, Tallies...>> {
  Tuple<Tallies...> parts;

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    (at<I>(parts).add(table, groups, batch), ...);
  }
  template <class AnyTable>
  TRUEFOLD_FUNCTION void flush(const AnyTable& table, std::int32_t group, int share,
                               int shares) const {
    (at<I>(parts).flush(table, group, share, shares), ...);
  }
  TRUEFOLD_FUNCTION auto state(const Cells& cells) const {
    return tuple_of(at<I>(parts).state(cells)...);
  }
};

template <std::size_t... I, HasTally... Rs>
struct Tally<FusedReducer<Items<std::index_sequence<I...>, Rs...>>>
    : Together<Tuple<Tally<Rs>...>> {
  Tally(const FusedReducer<Tuple<Rs...>>& reducer, TallyLayout& layout)
      : Together<Tuple<Tally<Rs>...>>{{{Tally<Rs>(at<I>(reducer.parts), layout)}...}} {}
};

template <HasTally R> struct Tally<Counted<R>> : Together<Tuple<Tally<R>, CountTally>> {
  Tally(const R& reducer, TallyLayout& layout)
      : Together<Tuple<Tally<R>, CountTally>>{{{Tally<R>(reducer, layout)}, {CountTally(layout)}}} {
  }

  TRUEFOLD_FUNCTION typename Counted<R>::State state(const Cells& cells) const {
    return {at<0>(this->parts).state(cells), at<1>(this->parts).state(cells)};
  }
};

template <HasTally R> struct Tally<LeanReducer<R>> : Tally<R> {
  Tally(const R& reducer, TallyLayout& layout) : Tally<R>(reducer, layout) {}
};

template <class Map, HasTally R> struct Tally<Mapped<Map, R>> : Tally<R> {
  Tally(const R& reducer, TallyLayout& layout) : Tally<R>(reducer, layout) {}

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    Tally<R>::add(table, groups, MappedBatch<Map, Batch>{{batch}});
  }
};

template <HasTally R, bool ExactProducts>
struct Tally<SkipNanReducer<R, ExactProducts>> : Tally<R> {
  Tally(const R& reducer, TallyLayout& layout) : Tally<R>(reducer, layout) {}

  template <class AnyTable, class Owners, class Batch>
  TRUEFOLD_FUNCTION void add(const AnyTable& table, const Owners& groups,
                             const Batch& batch) const {
    Tally<R>::add(table, groups, BatchWithoutNan<Batch, ExactProducts>{{batch}});
  }
};

template <bool Product> struct WeightedTerm {
  template <class T> TRUEFOLD_FUNCTION auto operator()(const T& element) const {
    if constexpr (Product) {
      return convert<double>(element.value) * convert<double>(element.weight);
    } else {
      return convert<Scalar<decltype(element.weight)>>(element.weight);
    }
  }
};

template <class W>
using WeightedSums = FusedReducer<Tuple<Mapped<WeightedTerm<true>, SumReducer<double>>,
                                        Mapped<WeightedTerm<false>, SumReducer<Scalar<W>>>>>;

template <Real T, class W> struct Tally<WeightedMeanReducer<T, W>> : Tally<WeightedSums<W>> {
  Tally(const WeightedMeanReducer<T, W>& /*reducer*/, TallyLayout& layout)
      : Tally<WeightedSums<W>>({}, layout) {}
};

} // namespace truefold::detail::gpu
