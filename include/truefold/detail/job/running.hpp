// The memory of a running reduction, which has a state for each element of a field, and the work on
// it that is the same for every backend.
#pragma once

#include <truefold/detail/job/job.hpp>
#include <truefold/detail/job/leaves.hpp>
#include <truefold/detail/reducer/apart.hpp>
#include <truefold/operators/arg_min_max.hpp>

namespace truefold::detail {

/// The adds so far. They are counted where the states lie, so that a graph's replays count too.
struct alignas(64) Steps {
  std::int64_t all;
  /// Those without a mask, which thus need not touch each element's count.
  std::int64_t whole;
};

/// It starts with the Steps.
struct RunningMemory {
  void* start;
  std::int64_t size;
};

/// A warp, or a CPU's vector loop, takes a block of so many states.
inline constexpr int running_slots = 32;

/// For the reducer R, which is not yet `counted`.
template <class R> class RunningArrays {
  using Inner = typename R::State;
  /// An add touches little of a large state, and leaves it where it is.
  static constexpr bool in_place = sizeof(Inner) > 64 && !UsesCount<R>;
  struct Whole {
    Inner values[running_slots];
    TRUEFOLD_FUNCTION Inner get(int slot) const { return values[slot]; }
    TRUEFOLD_FUNCTION void set(int slot, const Inner& state) { values[slot] = state; }
  };
  using Block = std::conditional_t<(sizeof(Inner) > 64), Whole, Apart<Inner, running_slots>>;
  static_assert(alignof(Block) <= alignof(Steps),
                "truefold: a running state is aligned to 64 bytes at most");

public:
  /// With its count, if it needs one.
  using State = std::conditional_t<UsesCount<R>, CountedState<Inner>, Inner>;

  /// One block, as an add sees it. Only a masked add has the counts in its states.
  template <bool Masks> struct Adding {
    static constexpr bool has_counts = Masks && UsesCount<R>;
    using Own = std::conditional_t<has_counts, State, Inner>;
    Block* block;
    std::int64_t* counts;

    TRUEFOLD_FUNCTION decltype(auto) get(int slot) const {
      if constexpr (has_counts) {
        return State{block->get(slot), counts[slot]};
      } else if constexpr (in_place) {
        return block->values[slot];
      } else {
        return block->get(slot);
      }
    }
    TRUEFOLD_FUNCTION void set([[maybe_unused]] int slot, [[maybe_unused]] const Own& state) const {
      if constexpr (has_counts) {
        block->set(slot, state.inner);
        counts[slot] = state.count;
      } else if constexpr (!in_place) {
        block->set(slot, state);
      }
    }
  };

  Steps* steps;
  std::int64_t size;

  explicit RunningArrays(const RunningMemory& memory)
      : steps(static_cast<Steps*>(memory.start)), size(memory.size),
        blocks_(reinterpret_cast<Block*>(steps + 1)),
        counts_(reinterpret_cast<std::int64_t*>(blocks_ + divide_up(size, running_slots))) {}

  static constexpr std::size_t block_bytes =
      sizeof(Block) + (UsesCount<R> ? running_slots * sizeof(std::int64_t) : 0);

  template <bool Masks> TRUEFOLD_FUNCTION Adding<Masks> adding(std::int64_t block) const {
    return {blocks_ + block, counts_ + (UsesCount<R> ? block * running_slots : 0)};
  }

  TRUEFOLD_FUNCTION State get(std::int64_t number) const {
    State state = adding<true>(number / running_slots).get(slot_of(number));
    if constexpr (UsesCount<R>) {
      state.count += steps->whole;
    }
    return state;
  }
  /// `whole` is that of the Steps, which a kernel may be about to change.
  TRUEFOLD_FUNCTION void set(std::int64_t number, const State& state,
                             [[maybe_unused]] std::int64_t whole) const {
    if constexpr (UsesCount<R>) {
      blocks_[number / running_slots].set(slot_of(number), state.inner);
      counts_[number] = state.count - whole;
    } else {
      blocks_[number / running_slots].set(slot_of(number), state);
    }
  }

private:
  TRUEFOLD_FUNCTION static int slot_of(std::int64_t number) {
    return static_cast<int>(number % running_slots);
  }

  Block* blocks_;
  std::int64_t* counts_;
};

template <class R> using CountedIfNeeded = decltype(counted(std::declval<const R&>()));

/// One add. `Own` is R, or wraps it.
template <class In, class Own, class R> struct RunningJob {
  static constexpr bool masks = decltype(In::formula)::masks;
  using Reducer = std::conditional_t<masks, CountedIfNeeded<Own>, Own>;

  In inputs;
  Reducer reducer;
  RunningArrays<R> arrays;

  RunningJob(const In& own_inputs, const Own& own, const RunningArrays<R>& own_arrays)
      : inputs(own_inputs), reducer{own}, arrays(own_arrays) {}
};

struct CountStep {
  Steps* steps;
  bool is_whole;

  TRUEFOLD_FUNCTION void operator()(std::int64_t /*zero*/) const {
    ++steps->all;
    steps->whole += is_whole ? 1 : 0;
  }
};

/// It takes one number more than there are states.
template <class R> struct ResetStates {
  CountedIfNeeded<R> reducer;
  RunningArrays<R> arrays;

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    if (number < arrays.size) {
      arrays.set(number, reducer.identity(), 0);
    } else {
      arrays.steps->all = arrays.steps->whole = 0;
    }
  }
};

/// Moves a state's positions behind so many steps.
struct ShiftPositions {
  std::int64_t steps;

  template <class State>
  TRUEFOLD_FUNCTION void operator()(const void* /*reducer*/, State& /*state*/) const {}
  template <class T, Extreme Which, class State>
  TRUEFOLD_FUNCTION void operator()(const ArgExtremeReducer<T, Which>* /*reducer*/,
                                    State& state) const {
    state.position += static_cast<std::int64_t>(state.position) < 0 ? 0 : steps;
  }
};

/// The other's steps come after these. JoinSteps follows.
template <class R> struct MergeStates {
  CountedIfNeeded<R> reducer;
  RunningArrays<R> arrays;
  RunningArrays<R> others;
  IndexMap places;

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    auto later = others.get(places(number));
    for_each_leaf(reducer, later, ShiftPositions{arrays.steps->all});
    arrays.set(number, reducer.combine(arrays.get(number), later), arrays.steps->whole);
  }
};

struct JoinSteps {
  Steps* steps;
  const Steps* others;

  TRUEFOLD_FUNCTION void operator()(std::int64_t /*zero*/) const { steps->all += others->all; }
};

template <class R, class Out> struct FinishStates {
  CountedIfNeeded<R> reducer;
  RunningArrays<R> arrays;
  Results<Out> results;

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    put(results.target(number), reducer.finalize(arrays.get(number), 0));
  }
};

} // namespace truefold::detail
