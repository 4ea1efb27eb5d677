// Reads the values and the labels of a reduction by label.
#pragma once

#include <truefold/backends/gpu/labels/plan.hpp>
#include <truefold/backends/gpu/load/packs.hpp>
#include <truefold/detail/numeric/bins.hpp>

namespace truefold::detail::gpu {

/// Where a batch's elements lie: in packs of `Width` indices, `step` apart, as far as the next
/// `left` indices go.
template <int Size, int Width = 1> struct Stride {
  static constexpr int size = Size;
  std::int64_t output;
  std::int64_t first;
  int step;
  int left;

  TRUEFOLD_FUNCTION int distance(int i) const { return i / Width * step + i % Width; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return first + distance(i); }
  TRUEFOLD_FUNCTION bool present(int i) const { return distance(i) < left; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }

  /// The array's element at index 0, if these places and the later ones can take wide loads.
  template <class T>
  TRUEFOLD_FUNCTION const T* packs_in([[maybe_unused]] const Input<T>& input) const {
    if constexpr (has_packs<T>) {
      const T* const row = input.data + input.kept(output);
      return input.reduced.is_linear() && input.reduced.stride() == 1 && is_aligned<Width>(row)
                 ? row
                 : nullptr;
    } else {
      return nullptr;
    }
  }

  template <class T>
  TRUEFOLD_FUNCTION Gathered<T, Size> load(const Input<T>& input,
                                           [[maybe_unused]] const T* packs) const {
    if constexpr (has_packs<T>) {
      if (packs != nullptr && present(Size - 1)) {
        Pack<T, Width> loaded[Size / Width];
        TRUEFOLD_DETAIL_UNROLL
        for (int i = 0; i < Size / Width; ++i) {
          loaded[i] = load_pack<Width>(packs + first + i * step);
        }
        return from_bits<Gathered<T, Size>>(loaded);
      }
    }
    return alongside(*this, input);
  }

private:
  template <class T>
  static constexpr bool has_packs = Stored<T> && fills_alignment<T> && sizeof(T) <= pack_bytes;
};

/// Such places, less those whose element is in none of the groups. Those have the group -1.
template <class Places> struct InGroups {
  static constexpr int size = Places::size;
  const Places& places;
  std::int32_t groups[size];

  TRUEFOLD_FUNCTION bool present(int i) const { return groups[i] >= 0; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return places.index(i); }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

/// Adjacent places, of which only those from number `begin` up to `end` are present.
template <int Size> struct Between {
  static constexpr int size = Size;
  std::int64_t first;
  unsigned presence;

  TRUEFOLD_FUNCTION Between(std::int64_t own_first, int begin, int end)
      : first(own_first), presence((1U << end) - (1U << begin)) {}
  TRUEFOLD_FUNCTION bool present(int i) const { return (presence >> i & 1U) != 0; }
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return first + i; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

/// `count` labels from `first` on. None is negative, or above 2^31 - 1.
struct LabelRange {
  std::int64_t first;
  std::int64_t count;

  template <class Label> TRUEFOLD_FUNCTION std::int32_t group_of(Label label) const {
    const auto group =
        static_cast<std::uint32_t>(narrow_label(label)) - static_cast<std::uint32_t>(first);
    return group < static_cast<std::uint32_t>(count) ? static_cast<std::int32_t>(group) : -1;
  }
};

template <class Source, class Labels, class Arrays> struct LabelledInput;

/// Each function loads from all the arrays, and the compiler drops the loads that it does not use.
template <class Source, class Labels, std::size_t... I, class... Ts>
struct LabelledInput<Source, Labels, Items<std::index_sequence<I...>, Ts...>> {
  static constexpr int element_bytes = (0 + ... + (Stored<Ts> ? int{sizeof(Ts)} : 0));
  static constexpr int value_bytes =
      (0 + ... + (Stored<Ts> && (Source::slots & bit_of_slot(I)) != 0 ? int{sizeof(Ts)} : 0));
  /// Such a batch of what the user's function returns still fits the registers.
  static constexpr int most_kept =
      Source::calls_user ? fitting(128,
                                   sizeof(decltype(std::declval<Source>().value(
                                       std::declval<Tuple<const Gathered<Ts, 1>*...>>(), 0))),
                                   16)
                         : 16;
  Source values;
  Labels labels;
  Tuple<Input<Ts>...> arrays;

  template <class Places>
  TRUEFOLD_FUNCTION Tuple<const Ts*...> packs_at(const Places& places) const {
    return tuple_of(places.packs_in(at<I>(arrays))...);
  }

  /// Calls `consume(groups, batch)`.
  template <class Places, class Consume>
  TRUEFOLD_FUNCTION void read(const Places& places, const Tuple<const Ts*...>& packs,
                              const LabelRange& range, const Consume& consume) const {
    const auto loaded = tuple_of(places.load(at<I>(arrays), at<I>(packs))...);
    const auto operands = tuple_of(&at<I>(loaded)...);
    InGroups<Places> own{places, {}};
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Places::size; ++i) {
      const bool is_present = places.present(i) && labels.present(operands, i);
      const std::int32_t group =
          is_present || !Labels::calls_user ? range.group_of(plain(labels.value(operands, i))) : -1;
      own.groups[i] = is_present ? group : -1;
    }
    apply_at(values, own, operands, [&](const auto& batch) { consume(own.groups, batch); });
  }

  /// The same for adjacent places. It takes those from number `begin` up to `end`, which have one
  /// label, and calls `consume(group, batch)`.
  template <class Places, class Consume>
  TRUEFOLD_FUNCTION void read_alike(const Places& places, const Tuple<const Ts*...>& packs,
                                    const LabelRange& range, int begin, int end,
                                    const Consume& consume) const {
    const auto loaded = tuple_of(places.load(at<I>(arrays), at<I>(packs))...);
    const std::int32_t group = group_at(range, places.output, places.first + begin);
    if (group >= 0) {
      apply_at(values, Between<Places::size>(places.first, begin, end), tuple_of(&at<I>(loaded)...),
               [&](const auto& batch) { consume(group, batch); });
    }
  }

  TRUEFOLD_FUNCTION std::int32_t group_at(const LabelShape& shape, std::int64_t column,
                                          std::int64_t index) const {
    return group_at({shape.first_label, shape.groups}, shape.output(column, 0), index);
  }

  using Rows = Tuple<Address<Ts>...>;
  template <int Size> using Loaded = Tuple<Gathered<Ts, Size>...>;

  /// Where each array has that output's element of index 0.
  TRUEFOLD_FUNCTION Rows rows_of(std::int64_t output) const {
    return tuple_of((at<I>(arrays).data + at<I>(arrays).kept(output))...);
  }

  /// Element `i` of each output's batch.
  template <int Width, int Size>
  TRUEFOLD_FUNCTION void load(const Rows (&rows)[Width], std::int64_t index, int i,
                              Loaded<Size> (&loaded)[Width]) const {
    const std::int64_t offsets[] = {at<I>(arrays).reduced(index)...};
    TRUEFOLD_DETAIL_UNROLL
    for (int output = 0; output < Width; ++output) {
      ((at<I>(loaded[output]).values[i] = at<I>(rows[output])[offsets[I]]), ...);
    }
  }

  TRUEFOLD_FUNCTION Loaded<1> load(std::int64_t output, std::int64_t index) const {
    return {{{{at<I>(arrays)(output, index)}}}...};
  }

  /// Whatever their labels are.
  template <class R, class Places>
  TRUEFOLD_FUNCTION void accumulate(const R& reducer, typename R::State& state,
                                    const Places& places,
                                    const Loaded<Places::size>& loaded) const {
    apply_at(values, places, tuple_of(&at<I>(loaded)...), AccumulateInto<R>{reducer, state});
  }

private:
  TRUEFOLD_FUNCTION std::int32_t group_at(const LabelRange& range, std::int64_t output,
                                          std::int64_t index) const {
    const auto loaded = load(output, index);
    const auto operands = tuple_of(&at<I>(loaded)...);
    return labels.present(operands, 0) ? range.group_of(plain(labels.value(operands, 0))) : -1;
  }
};

template <Side Where, class Value, class F, class... Ts, std::size_t... I>
auto labelled_input(const Inputs<Where, Value, F, Ts...>& inputs,
                    std::index_sequence<I...> /*all but the groups*/) {
  using Types = std::tuple<Ts...>;
  return LabelledInput<std::decay_t<decltype(values_of(inputs.formula))>,
                       std::decay_t<decltype(labels_of(inputs.formula))>,
                       Tuple<std::tuple_element_t<I, Types>...>>{
      values_of(inputs.formula), labels_of(inputs.formula),
      tuple_of(inputs.arrays[I].template typed<std::tuple_element_t<I, Types>>()...)};
}

/// Where the outputs' states go: to `states`, or if that is null, to their results.
template <class R, class Out> struct Ending {
  R reducer;
  Output<Out> output;
  typename R::State* states;

  TRUEFOLD_FUNCTION void operator()(std::int64_t number, const typename R::State& state) const {
    if (states != nullptr) {
      states[number] = state;
    } else {
      output.store(reducer, number, state);
    }
  }
};

} // namespace truefold::detail::gpu
