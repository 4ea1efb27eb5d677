// Each operator's state as the fields of the stored format. If a state changes, its fields must
// stay as docs/format.md lists them.
#pragma once

#include <truefold/detail/job/leaves.hpp>
#include <truefold/detail/store/format.hpp>
#include <truefold/operators.hpp>

namespace truefold::detail {

/// A visitor for for_each_leaf. `Stream` is a SavedWriter, or a SavedReader for a state of zeros.
template <class Stream> struct TransferFields {
  Stream& stream;

  template <class State> void operator()(const void* /*reducer*/, State& state) const {
    fields(state);
  }

  void operator()(const CountOf* /*reducer*/, std::int64_t& count) const { stream.count(count); }
  void operator()(const CountReducer* /*reducer*/, std::int64_t& count) const {
    stream.count(count);
  }

  template <class T, Extreme Which, class Key>
  void operator()(const ExtremeReducer<T, Which>* /*reducer*/, Key& key) const {
    T value = ValueRanking<T, Which>{}.value_of(key);
    stream.number(value);
    key = ValueRanking<T, Which>{}.term(value);
  }

  template <class T, Extreme Which, class State>
  void operator()(const ArgExtremeReducer<T, Which>* reducer, State& state) const {
    auto position = static_cast<std::int64_t>(state.position);
    T value = position < 0 ? T{} : TieRanking<T, Which>{}.value_of(state.key);
    stream.number(value);
    stream.count(position);
    state = position < 0
                ? reducer->identity()
                : State{TieRanking<T, Which>{}.term(value), static_cast<std::uint64_t>(position)};
  }

  template <class T, class State>
  void operator()(const IntegerMeanReducer<T>* /*reducer*/, State& state) const {
    stream.number(state.low);
    stream.count(state.high);
  }

  template <class T, class State>
  void operator()(const ScaledNorm2Reducer<T>* /*reducer*/, State& state) const {
    all(state.small, state.middle, state.large);
  }

  template <class T, class State>
  void operator()(const LogSumExpReducer<T>* /*reducer*/, State& state) const {
    all(state.peak, state.tops, state.rest);
  }

  template <class Op, class T, Side Where, class State>
  void operator()(const CustomReducer<Op, T, Where>* /*reducer*/, State& state) const {
    if constexpr (Real<State>) {
      stream.number(state);
    } else {
      stream.bytes(&state, sizeof(state));
    }
  }

private:
  template <class... Ts> void all(Ts&... parts) const { (fields(parts), ...); }

  template <Real T> void fields(T& number) const { stream.number(number); }
  template <class Part> void fields(Cartesian<Part>& z) const { all(z.re, z.im); }
  void fields(IntegerCentre& centre) const { all(centre.value); }
  template <std::size_t... I, class... Ts>
  void fields(Items<std::index_sequence<I...>, Ts...>& parts) const {
    all(at<I>(parts)...);
  }
  template <class Number, class Centre> void fields(Moments<Number, Centre>& moments) const {
    all(moments.centre, moments.deviations, moments.squares, moments.weight);
  }
  template <class Number> void fields(Scaled<Number>& product) const {
    fields(product.significand);
    stream.count(product.exponent);
  }
  template <class Format, int Parts> void fields(Superaccumulators<Format, Parts>& sums) const {
    for (Superaccumulator<Format>& sum : sums.parts) {
      transfer(stream, sum);
    }
  }
};

} // namespace truefold::detail
