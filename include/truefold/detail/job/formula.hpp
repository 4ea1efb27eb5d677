// Inputs that are never stored, as the kernels see them. A kernel either reads all the arrays and
// applies the formula, or reads only the primary, as it does a plain input. The reducer then
// fetches the same elements of the others, its secondaries.
#pragma once

#include <truefold/detail/job/input.hpp>
#include <truefold/detail/numeric/compound.hpp>
#include <truefold/detail/reducer/reducer.hpp>
#include <truefold/detail/utility/tuple.hpp>

namespace truefold::detail {

// A formula is a tree of these. `operands` is a Tuple of pointers to each array's loaded elements.

/// A formula's `slots` has this for each array that it reads.
constexpr std::uint64_t bit_of_slot(std::size_t slot) {
  return std::uint64_t{1} << (slot < 63 ? slot : 63);
}

template <std::size_t Slot> struct Operand {
  static constexpr std::uint64_t slots = bit_of_slot(Slot);
  static constexpr bool masks = false;
  static constexpr bool calls_user = false;

  template <class Operands> TRUEFOLD_FUNCTION auto value(const Operands& operands, int i) const {
    return (*at<Slot>(operands))[i];
  }
  template <class Operands>
  TRUEFOLD_FUNCTION bool present(const Operands& /*operands*/, int /*i*/) const {
    return true;
  }
};

/// The formula of a plain array.
template <class F> inline constexpr bool is_plain = std::is_same_v<F, Operand<0>>;

struct ApplyMask {
  template <class T, class Flag>
  TRUEFOLD_FUNCTION T operator()(const T& element, const Flag& /*flag*/) const {
    return element;
  }
};

struct PairFactors {
  template <class X, class Y>
  TRUEFOLD_FUNCTION Factors<Plain<X>, Plain<Y>> operator()(const X& x, const Y& y) const {
    return {plain(x), plain(y)};
  }
};

struct AttachWeight {
  template <class T, class W>
  TRUEFOLD_FUNCTION Weighted<Plain<T>, Plain<W>> operator()(const T& value, const W& weight) const {
    return {plain(value), plain(weight)};
  }
};

struct Zip {
  template <class... Ts>
  TRUEFOLD_FUNCTION Values<Plain<Ts>...> operator()(const Ts&... elements) const {
    return {{{plain(elements)}...}};
  }
};

/// What the user's function gets for an element.
template <class T> TRUEFOLD_FUNCTION auto as_argument(const T& element) {
  if constexpr (Stored<T>) {
    return plain(element);
  } else {
    return element.value;
  }
}
template <class T> using AsArgument = decltype(detail::as_argument(std::declval<const T&>()));

template <class Function, class Result> struct Call {
  Function function;
  template <class... Ts> TRUEFOLD_FUNCTION Result operator()(const Ts&... elements) const {
    return function(as_argument(elements)...);
  }
};

template <class Step> inline constexpr bool is_call = false;
template <class Function, class Result>
inline constexpr bool is_call<Call<Function, Result>> = true;

/// The library's own functions may be called for an absent element too.
template <class Step>
concept UsersCall = is_call<Step> && !requires(Step step) { step.function.takes_any_value; };

template <class Step, class Children> struct Formula;
template <class Step, std::size_t... I, class... Children>
struct Formula<Step, Items<std::index_sequence<I...>, Children...>> {
  static constexpr std::uint64_t slots = (Children::slots | ...);
  static constexpr bool masks = std::is_same_v<Step, ApplyMask> || (Children::masks || ...);
  static constexpr bool calls_user = UsersCall<Step> || (Children::calls_user || ...);
  Step step;
  Tuple<Children...> children;

  template <class Operands> TRUEFOLD_FUNCTION auto value(const Operands& operands, int i) const {
    return step(at<I>(children).value(operands, i)...);
  }
  template <class Operands> TRUEFOLD_FUNCTION bool present(const Operands& operands, int i) const {
    if constexpr (std::is_same_v<Step, ApplyMask>) {
      // The mask comes first, so that it guards any function inside the masked input.
      return at<1>(children).present(operands, i) &&
             !is_zero(plain(at<1>(children).value(operands, i))) &&
             at<0>(children).present(operands, i);
    } else {
      return (at<I>(children).present(operands, i) && ...);
    }
  }
};

/// Works out an element each time that it is asked for, absent or not.
template <class F, class Batch, class Operands> struct FormulaBatch : BatchView<Batch> {
  const F& formula;
  Operands operands;

  TRUEFOLD_FUNCTION auto operator[](int i) const { return formula.value(operands, i); }
  TRUEFOLD_FUNCTION bool present(int i) const {
    if constexpr (word_bytes_of<Batch> > 0) {
      return both(this->batch.present(i), formula.present(operands, i));
    } else {
      return this->batch.present(i) && formula.present(operands, i);
    }
  }
};

/// Asks a batch once for each present element, and never for an absent one.
template <class Batch, bool Masks> struct KeptBatch : BatchView<Batch> {
  using Value = decltype(std::declval<const Batch&>()[0]);
  Value values[Batch::size];
  bool presence[Batch::size];

  TRUEFOLD_FUNCTION explicit KeptBatch(const Batch& source) : BatchView<Batch>{source} {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      presence[i] = source.present(i);
      values[i] = presence[i] ? source[i] : Value{};
    }
  }
  TRUEFOLD_FUNCTION Value operator[](int i) const { return values[i]; }
  TRUEFOLD_FUNCTION bool present(int i) const {
    return Masks ? presence[i] : this->batch.present(i);
  }
};

template <class R> struct AccumulateInto {
  const R& reducer;
  typename R::State& state;
  template <class Batch> TRUEFOLD_FUNCTION void operator()(const Batch& batch) const {
    reducer.accumulate(state, batch);
  }
};

/// A GPU's registers have no room for a batch of many values.
template <class Consume, class Value> inline constexpr bool takes_singly = false;
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
template <class R, class Value>
  requires is_values<Plain<Value>>
inline constexpr bool takes_singly<AccumulateInto<R>, Value> = std::tuple_size_v<Plain<Value>> > 2;
#endif

/// Calls `consume` with the formula's elements at a batch's places. It does not call the user's
/// function for absent ones.
template <class F, class Places, class Operands, class Consume>
TRUEFOLD_FUNCTION void apply_at(const F& formula, const Places& places, const Operands& operands,
                                const Consume& consume) {
  using Lazy = FormulaBatch<F, Places, Operands>;
  const Lazy lazy{{places}, formula, operands};
  if constexpr (F::calls_user && takes_singly<Consume, decltype(lazy[0])>) {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Places::size; ++i) {
      if (lazy.present(i)) {
        consume(batch_of_one(lazy[i], 0, lazy.index(i)));
      }
    }
  } else if constexpr (F::calls_user) {
    consume(KeptBatch<Lazy, F::masks>(lazy));
  } else {
    consume(lazy);
  }
}

/// The same, given the elements of each array.
template <class F, class Consume, class Batch, class... Others>
TRUEFOLD_FUNCTION void apply_formula([[maybe_unused]] const F& formula, const Consume& consume,
                                     const Batch& batch, const Others&... others) {
  if constexpr (is_plain<F>) {
    consume(batch);
  } else {
    apply_at(formula, batch, Tuple<const Batch*, const Others*...>{{&batch}, {&others}...},
             consume);
  }
}

/// A reducer of the primary's elements, which fetches those of the secondaries by itself.
template <class F, class R, class Secondaries> struct Evaluating;
template <class F, class R, std::size_t... I, class... Ts>
struct Evaluating<F, R, Items<std::index_sequence<I...>, Input<Ts>...>> : R {
  using Core = R;
  static constexpr std::size_t array_count = 1 + sizeof...(Ts);
  static constexpr bool has_counters = (!Stored<Ts> || ...);
  static constexpr int secondary_bytes = (0 + ... + static_cast<int>(sizeof(Ts)));
  F formula;
  Tuple<Input<Ts>...> secondaries;

  template <class Consume, class Batch>
  TRUEFOLD_FUNCTION void evaluate(const Consume& consume, const Batch& batch) const {
    apply_formula(formula, consume, batch, alongside(batch, at<I>(secondaries))...);
  }

  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(typename R::State& state, const Batch& batch) const {
    evaluate(AccumulateInto<R>{*this, state}, batch);
  }
};

template <class R>
concept HasFormula = requires { typename R::Core; };

template <class R> inline constexpr std::size_t array_count_of = 1;
template <HasFormula R> inline constexpr std::size_t array_count_of<R> = R::array_count;

template <class R> inline constexpr int secondary_bytes_of = 0;
template <class R>
  requires requires { R::secondary_bytes; }
inline constexpr int secondary_bytes_of<R> = R::secondary_bytes;

/// The reducer behind a formula, which takes batches that `evaluate` has made.
template <class R> TRUEFOLD_FUNCTION const auto& core_of(const R& reducer) {
  if constexpr (HasFormula<R>) {
    return static_cast<const typename R::Core&>(reducer);
  } else {
    return reducer;
  }
}

template <class R> using CoreOf = std::decay_t<decltype(detail::core_of(std::declval<const R&>()))>;

template <class R, class Consume, class Batch>
TRUEFOLD_FUNCTION void evaluate([[maybe_unused]] const R& reducer, const Consume& consume,
                                const Batch& batch) {
  if constexpr (HasFormula<R>) {
    reducer.evaluate(consume, batch);
  } else {
    consume(batch);
  }
}

} // namespace truefold::detail
