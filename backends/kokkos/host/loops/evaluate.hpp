// The loops that work out a formula, and the Supplies of a job's inputs.
#pragma once

#include <truefold/backends/kokkos/host/loops/rows.hpp>
#include <truefold/backends/kokkos/host/loops/supply.hpp>

#include <new>

namespace truefold::detail::kokkos {

/// The mask of values of that type.
template <class T>
using MaskFor = MaskOf<std::conditional_t<
    sizeof(T) >= 8, std::int64_t,
    std::conditional_t<sizeof(T) >= 4, std::int32_t,
                       std::conditional_t<sizeof(T) >= 2, std::int16_t, std::int8_t>>>>;

template <class Types, class Last>
using Appended = decltype(std::tuple_cat(std::declval<Types>(), std::declval<std::tuple<Last>>()));
template <class T> using OrInt = std::conditional_t<std::is_void_v<T>, int, T>;

/// A formula's value as the operands of a loop, and the formula that puts those together again.
template <class Value> struct Fields {
  using Types = std::tuple<Value>;
  using Joined = Operand<0>;
  static void store(void* const* to, std::int64_t place, const Value& value) {
    new (static_cast<Value*>(to[0]) + place) Value(value);
  }
};
template <class X, class Y> struct Fields<Factors<X, Y>> {
  using Types = std::tuple<X, Y>;
  using Joined = Formula<PairFactors, Tuple<Operand<0>, Operand<1>>>;
  static void store(void* const* to, std::int64_t place, const Factors<X, Y>& value) {
    Fields<X>::store(to, place, value.x);
    Fields<Y>::store(to + 1, place, value.y);
  }
};
template <class T, class W> struct Fields<Weighted<T, W>> {
  static constexpr std::size_t last = std::tuple_size_v<typename Fields<T>::Types>;
  using Types = Appended<typename Fields<T>::Types, W>;
  using Joined = Formula<AttachWeight, Tuple<typename Fields<T>::Joined, Operand<last>>>;
  static void store(void* const* to, std::int64_t place, const Weighted<T, W>& value) {
    Fields<T>::store(to, place, value.value);
    Fields<W>::store(to + last, place, value.weight);
  }
};
template <class Parts> struct ZippedFields;
template <std::size_t... I, class... Ts>
struct ZippedFields<Items<std::index_sequence<I...>, Ts...>> {
  using Types = std::tuple<Ts...>;
  using Joined = Formula<Zip, Tuple<Operand<I>...>>;
  __attribute__((always_inline)) static void store(void* const* to, std::int64_t place,
                                                   const Values<Ts...>& value) {
    (new (static_cast<Ts*>(to[I]) + place) Ts(at<I>(value)), ...);
  }
};
template <class... Ts> struct Fields<Values<Ts...>> : ZippedFields<Tuple<Ts...>> {};

template <class Types> struct Buffers;
template <class... Ts> struct Buffers<std::tuple<Ts...>> {
  static constexpr bool hold_them = ((CopyableAsBytes<Ts> && sizeof(Ts) <= 64) && ...);
  static constexpr std::span<const int> bytes = sizes_of<Ts...>;
};

/// The types of a Supply's operands. Either may be void.
template <class Value, class Mask>
using OperandTypes = std::conditional_t<
    std::is_void_v<Value>, std::tuple<Mask>,
    std::conditional_t<std::is_void_v<Mask>, typename Fields<OrInt<Value>>::Types,
                       Appended<typename Fields<OrInt<Value>>::Types, OrInt<Mask>>>>;

/// The HostReducer of those operands.
template <class R, class Value, bool Masks, class Types = typename Fields<Value>::Types>
struct Supplied;
template <class R, class Value, class... Ts> struct Supplied<R, Value, false, std::tuple<Ts...>> {
  using type = HostReducer<R, typename Fields<Value>::Joined, Ts...>;
};
template <class R, class Value, class T, class... Others>
struct Supplied<R, Value, true, std::tuple<T, Others...>> {
  using Joined = Tuple<typename Fields<Value>::Joined, Operand<1 + sizeof...(Others)>>;
  using type = HostReducer<R, Formula<ApplyMask, Joined>, T, Others..., MaskFor<T>>;
};

template <class F> inline constexpr bool is_operand = false;
template <std::size_t Slot> inline constexpr bool is_operand<Operand<Slot>> = true;

template <std::size_t... A, std::size_t... B>
std::index_sequence<A..., B...> operator+(std::index_sequence<A...>, std::index_sequence<B...>);

/// `masks` has bits for the arrays that a formula's masks read, and `has_plain_masks` says whether
/// all masks are arrays. `Slots` has those of its value's fields, if all of those are arrays.
template <class F> struct Reads;
template <std::size_t Slot> struct Reads<Operand<Slot>> {
  static constexpr std::uint64_t masks = 0;
  static constexpr bool has_plain_masks = true;
  using Slots = std::index_sequence<Slot>;
};
template <class Step, class Indices, class First, class... Rest>
struct Reads<Formula<Step, Items<Indices, First, Rest...>>> {
  using Left = Reads<First>;
  static constexpr bool is_mask = std::is_same_v<Step, ApplyMask>;
  static constexpr bool keeps_fields =
      !is_call<Step> && ((Reads<Rest>::Slots::size() == 1) && ...) &&
      (Left::Slots::size() == 1 || (Left::Slots::size() > 1 && std::is_same_v<Step, AttachWeight>));
  static constexpr std::uint64_t masks =
      (Left::masks | ... | (is_mask ? Rest::slots : Reads<Rest>::masks));
  static constexpr bool has_plain_masks =
      (Left::has_plain_masks && ... && (is_mask ? is_operand<Rest> : Reads<Rest>::has_plain_masks));
  using Slots = std::conditional_t<
      is_mask, typename Left::Slots,
      std::conditional_t<keeps_fields,
                         decltype((typename Left::Slots{} + ... + typename Reads<Rest>::Slots{})),
                         std::index_sequence<>>>;
};

/// One row of an array. A Counter's step is `Step`, unless that is negative.
template <class T, int Step> struct SourceRow {
  const T* data;
  TRUEFOLD_FUNCTION SourceRow(const Plane::Source& source, int row)
      : data(static_cast<const T*>(source.data) + (source.offset + row * source.spacing)) {}
  TRUEFOLD_FUNCTION T operator[](std::int64_t i) const { return element_at(data, i); }
};
template <int Step> struct SourceRow<Counter, Step> {
  std::int64_t first;
  std::int64_t step;
  TRUEFOLD_FUNCTION SourceRow(const Plane::Source& source, int row)
      : first(source.offset + row * source.spacing), step(source.step) {}
  TRUEFOLD_FUNCTION Counter operator[](std::int64_t i) const {
    return {first + i * (Step < 0 ? step : Step)};
  }
};

template <class F, class Value>
inline constexpr bool drains = F::calls_user && !std::is_void_v<Value>;

template <class Types> inline constexpr bool are_doubles = false;
template <class... Ts>
inline constexpr bool are_doubles<std::tuple<Ts...>> = (std::is_same_v<Ts, double> && ...);

/// Works out F's values unless Value is void, and its mask unless Mask is.
template <class F, class Value, class Mask, bool Adds, class Indices, class... Ts> struct Evaluator;
template <class F, class Value, class Mask, bool Adds, std::size_t... I, class... Ts>
struct Evaluator<F, Value, Mask, Adds, std::index_sequence<I...>, Ts...> {
  static void evaluate(const void* formula, const Plane& plane) {
    // Along the last axis of `generated`, only its last index moves. A compiler that knows that
    // finds the addresses in the user's function once for each row.
    constexpr bool counts[] = {(!Stored<Ts> && (F::slots & bit_of_slot(I)) != 0)..., false};
    constexpr int steps[] = {(counts[I + 1] ? 0 : 1)...};
    if (has_vector_unit() && ((!counts[I] || plane.sources[I].step == steps[I]) && ...)) {
      return in_vectors<steps[I]...>(*static_cast<const F*>(formula), plane);
    }
    run<(int{I} * 0 - 1)...>(*static_cast<const F*>(formula), plane);
  }

private:
  template <int... Steps>
  TRUEFOLD_DETAIL_VECTORISED static void in_vectors(const F& formula, const Plane& plane) {
    run<Steps...>(formula, plane);
  }

  template <int... Steps>
  __attribute__((always_inline)) static void run(const F& formula, const Plane& plane) {
    const Plane::Source sources[] = {plane.sources[I]...};
    void* to[std::tuple_size_v<OperandTypes<Value, Mask>>];
    std::copy_n(plane.to, std::size(to), to);
    const int rows = plane.rows;
    const int length = plane.length;
    const std::int64_t to_spacing = plane.to_spacing;
    if constexpr (drains<F, Value>) {
      if (Drain* const drain = plane.drain; drain != nullptr) {
        for (int row = 0; row < rows; ++row) {
          drain_row(formula, length, to, *drain, SourceRow<Ts, Steps>(sources[I], row)...);
        }
        return;
      }
    }
    for (int row = 0; row < rows; ++row) {
      [&](const SourceRow<Ts, Steps>... lines) __attribute__((always_inline)) {
        const auto operands = tuple_of(&lines...);
        TRUEFOLD_DETAIL_INDEPENDENT
        for (int i = 0; i < length; ++i) {
          write(formula, operands, i, to, row * to_spacing + i);
        }
      }({sources[I], row}...);
    }
  }

  template <class... Lines>
  __attribute__((always_inline)) static void
  drain_row(const F& formula, int length, void* const* to, Drain& drain, const Lines... lines) {
    const auto operands = tuple_of(&lines...);
    for (int begin = 0, end = 0; begin < length; drain.advance(end - begin), begin = end) {
      const std::int64_t offset = drain.filled - begin;
      end = std::min(length, begin + drain.room - drain.filled);
      TRUEFOLD_DETAIL_INDEPENDENT
      for (int i = begin; i < end; ++i) {
        if constexpr (Adds) {
          add(to, offset + i, formula.value(operands, i));
        } else {
          write(formula, operands, i, to, offset + i);
        }
      }
    }
  }

  __attribute__((always_inline)) static void add(void* const* to, std::int64_t place,
                                                 double value) {
    static_cast<double*>(to[0])[place] += value;
  }
  template <std::size_t... J, class... Parts>
  __attribute__((always_inline)) static void
  add(void* const* to, std::int64_t place,
      const Items<std::index_sequence<J...>, Parts...>& values) {
    (add(to + J, place, at<J>(values)), ...);
  }

  template <class Operands>
  __attribute__((always_inline)) static void write(const F& formula, const Operands& operands,
                                                   int i, void* const* to, std::int64_t place) {
    const bool is_present = formula.present(operands, i);
    if constexpr (std::is_void_v<Value>) {
      static_cast<Mask*>(to[0])[place] = is_present ? -1 : 0;
    } else if constexpr (std::is_void_v<Mask>) {
      Fields<Value>::store(to, place, formula.value(operands, i));
    } else {
      Fields<Value>::store(to, place,
                           is_present || !F::calls_user ? formula.value(operands, i) : Value{});
      static_cast<Mask*>(to[std::tuple_size_v<typename Fields<Value>::Types>])[place] =
          is_present ? -1 : 0;
    }
  }
};

/// The Supply of a formula's values, of its mask, or of both.
template <class Value, class Mask, class... Ts, class F, bool Adds = false>
Supply evaluated(const F& formula, std::span<const RawInput> arrays, std::uint64_t reads,
                 std::bool_constant<Adds> /*adds*/ = {}) {
  return {arrays,
          reads,
          Evaluator<F, Value, Mask, Adds, std::index_sequence_for<Ts...>, Ts...>::evaluate,
          &formula,
          Buffers<OperandTypes<Value, Mask>>::bytes,
          drains<F, Value>,
          Adds};
}

/// The Supply of an array of Counters.
inline Supply counters(const RawInput& array) {
  static constexpr Operand<0> itself;
  return evaluated<Counter, void, Counter>(itself, {&array, 1}, 1);
}

/// The loops read one array of bytes or of Flags by themselves. Any other mask is worked out.
template <class... Ts, class F> Supply mask_of(const F& formula, std::span<const RawInput> arrays) {
  constexpr std::size_t slot = std::countr_zero(Reads<F>::masks);
  using Mask = std::tuple_element_t<slot, std::tuple<Ts...>>;
  if constexpr (Reads<F>::has_plain_masks && std::has_single_bit(Reads<F>::masks) && slot < 63 &&
                ((std::is_integral_v<Mask> && sizeof(Mask) == 1) || std::is_same_v<Mask, Flag> ||
                 std::is_same_v<Mask, std::uint32_t>)) {
    return Supply::of(arrays[slot]);
  } else {
    return evaluated<void, Flag, Ts...>(formula, arrays, Reads<F>::masks);
  }
}

/// Calls `use(supplies, host_reducer)` for a reducer of the inputs' values.
template <class R, Side Where, class Value, class F, class... Ts, class Use>
void with_supplies(const R& reducer, const Inputs<Where, Value, F, Ts...>& inputs, const Use& use) {
  using Types = typename Fields<Value>::Types;
  using Own = typename Supplied<R, Value, F::masks>::type;
  if constexpr (Reads<F>::Slots::size() == std::tuple_size_v<Types>) {
    [&]<std::size_t... Slot>(std::index_sequence<Slot...> /*fields*/) {
      Supply supplies[sizeof...(Slot) + (F::masks ? 1 : 0)] = {Supply::of(inputs.arrays[Slot])...};
      if constexpr (F::masks) {
        supplies[sizeof...(Slot)] = mask_of<Ts...>(inputs.formula, inputs.arrays);
      }
      use(std::span<const Supply>(supplies), Own{reducer});
    }(typename Reads<F>::Slots{});
  } else if constexpr (Buffers<Types>::hold_them) {
    constexpr bool adds = F::calls_user && !F::masks && only_adds<R> && are_doubles<Types>;
    const Supply supply = evaluated<Value, std::conditional_t<F::masks, Flag, void>, Ts...>(
        inputs.formula, inputs.arrays, F::slots, std::bool_constant<adds>{});
    use(std::span(&supply, 1), Own{reducer});
  } else {
    // The loops work such values out.
    [&]<std::size_t... I>(std::index_sequence<I...> /*slots*/) {
      const Supply supplies[] = {(Stored<Ts> ? Supply::of : counters)(inputs.arrays[I])...};
      use(std::span(supplies), HostReducer<R, F, Ts...>{reducer, inputs.formula});
    }(std::index_sequence_for<Ts...>{});
  }
}

} // namespace truefold::detail::kokkos
