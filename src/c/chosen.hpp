// One reducer for all the operators that are not exact. The kernels are then compiled once for each
// element type, and not for each of 20 operators too.
#pragma once

#include "request.hpp"
#include "steps.hpp"

namespace truefold::detail::c {

/// The positions of a batch's elements from `first` on, or of those that `places` lists from there.
template <class Batch> struct PositionsIn {
  const Batch& batch;
  int first;
  const std::uint8_t* places = nullptr;

  TRUEFOLD_FUNCTION std::int64_t operator()(int i) const {
    return batch.index(places != nullptr ? places[first + i] : first + i);
  }
};

template <class T, Site Where> struct ChosenReducer {
  using State = AnyState;
  using Result = RawNumber;
  static constexpr bool uses_count = true;
  static constexpr bool uses_positions = true;
  Chosen chosen;
  AnyState empty = Steps<T>::identity(chosen);
  bool gives_positions = is_positional(chosen.op);

  TRUEFOLD_FUNCTION State identity() const { return empty; }

  TRUEFOLD_DETAIL_HOST_ONLY
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    if constexpr (Where == Site::host && Batch::size >= min_dealt_size) {
      add_large(state, batch);
    } else {
      constexpr int size = Batch::size < Group<T>::size ? Batch::size : Group<T>::size;
      TRUEFOLD_DETAIL_UNROLL
      for (int first = 0; first < Batch::size; first += size) {
        Group<T> group{};
        TRUEFOLD_DETAIL_UNROLL
        for (int i = 0; i < size; ++i) {
          group.values[i] = batch[first + i];
          group.presence |= (batch.present(first + i) ? 1U : 0U) << i;
        }
        add_group(state, group, batch.rising(), PositionsIn<Batch>{batch, first});
      }
    }
  }
  TRUEFOLD_FUNCTION State combine(const State& a, const State& b) const {
    return Steps<T>::combine(chosen, a, b);
  }
  TRUEFOLD_FUNCTION Result finalize(const State& state, std::int64_t count) const {
    return Steps<T>::finalize(chosen, state, count);
  }

private:
  /// Adds a state whose position, if it has one, is the number of one of a few elements.
  template <class PositionOf>
  TRUEFOLD_FUNCTION void add_part(State& state, State part, const PositionOf& position_of) const {
    if (gives_positions) {
      auto best = unpacked<ReducerFor<ArgMax, T>>(part);
      best.position = position_of(static_cast<int>(best.position));
      part = packed(best);
    }
    state = combine(state, part);
  }

  /// Where positions do not rise, the first of equal elements may lie anywhere in the group.
  template <class PositionOf>
  TRUEFOLD_FUNCTION void add_group(State& state, Group<T> group, bool rising,
                                   const PositionOf& position_of) const {
    if (!gives_positions) {
      state = Steps<T>::add(chosen, state, group);
      return;
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (unsigned left = group.presence; left != 0; left ^= group.presence) {
      group.presence = rising ? left : 1U << lowest_set_bit(left);
      add_part(state, Steps<T>::add(chosen, empty, group), position_of);
    }
  }

  /// Packs the present elements together, so that an irregular mask costs a CPU no branches.
  template <class Batch> void add_large(State& state, const Batch& batch) const {
    T values[Batch::size + Group<T>::size];
    std::uint8_t places[Batch::size];
    int count = 0;
    for (int i = 0; i < Batch::size; ++i) {
      values[count] = batch[i];
      places[count] = static_cast<std::uint8_t>(i);
      count += batch.present(i) ? 1 : 0;
    }
    std::fill_n(values + count, Group<T>::size, T{});

    const bool rising = batch.rising();
    int first = gives_positions && !rising ? 0 : count / min_dealt_size * min_dealt_size;
    State total = empty;
    if (first > 0) {
      add_part(total, Steps<T>::fold(chosen, values, first), PositionsIn<Batch>{batch, 0, places});
    }
    for (; first < count; first += Group<T>::size) {
      Group<T> group{{}, (1U << std::min(count - first, Group<T>::size)) - 1};
      std::copy_n(values + first, Group<T>::size, group.values);
      add_group(total, group, rising, PositionsIn<Batch>{batch, first, places});
    }
    state = combine(state, total);
  }
};

template <Real T, Site Where, class Out>
ChosenReducer<T, Where> make_reducer(Chosen chosen, Context<T, Where, Out> /*context*/) {
  return {chosen};
}

} // namespace truefold::detail::c
