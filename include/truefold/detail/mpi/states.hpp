// What ranks exchange for an operator: a WideSum for each exact operator in it, which MPI_SUM
// merges, and one state for all the others, which the host's reducer combines.
#pragma once

#include <truefold/detail/dispatch.hpp>
#include <truefold/detail/exact/operator_tree.hpp>
#include <truefold/detail/mpi/operation.hpp>
#include <truefold/detail/mpi/portion.hpp>

namespace truefold::detail::ranks {

struct Blank {};
template <class State> inline constexpr bool is_blank = std::is_same_v<State, Blank>;
template <class Indices, class... States>
inline constexpr bool is_blank<Items<Indices, States...>> = (is_blank<States> && ...);

/// Keeps an exact operator's place among the others.
template <class Task> struct BlankReducer {
  using State = Blank;
  using Result = typename Task::Result;

  TRUEFOLD_FUNCTION State identity() const { return {}; }
  template <class Batch>
  TRUEFOLD_FUNCTION void accumulate(State& /*state*/, const Batch& /*batch*/) const {}
  TRUEFOLD_FUNCTION State combine(State /*a*/, State /*b*/) const { return {}; }
  TRUEFOLD_FUNCTION Result finalize(State /*state*/, std::int64_t /*count*/) const {
    return convert<Result>(0);
  }
};

/// Its result is the state of `counted(R)`.
template <class R> struct Unfinished : R {
  using Result = typename decltype(counted(std::declval<const R&>()))::State;

  TRUEFOLD_FUNCTION Result finalize(const typename R::State& state,
                                    [[maybe_unused]] std::int64_t count) const {
    if constexpr (UsesCount<R>) {
      return {state, count};
    } else {
      return state;
    }
  }
};

/// `Out` is the element type of the caller's output, or void.
template <class Op, class Out> struct StateOf {
  Op op;
};

template <class Op, class Out, class T, Site Where, class Own>
auto make_reducer(const StateOf<Op, Out>& wanted, Context<T, Where, Own> /*context*/) {
  const auto inner = reducer_for<T, Where, Out>(wanted.op);
  return Unfinished<std::remove_const_t<decltype(inner)>>{inner};
}

template <class State> struct StateInOrder {
  State inner;
  /// It begins at -1 if two states have met in the wrong order.
  Interval interval;
};

template <class R>
concept ChoosesAsItRuns = requires(const R& reducer) { reducer.gives_positions; };

/// The host's side of the operators that are not exact.
template <class Source, class Out, class Op> class Merger {
  using Inexact = decltype(with_reducer<BlankReducer>(std::declval<const Op&>()));
  using R = decltype(counted(
      reducer_for<ElementOf<Source>, Site::host, Out>(std::declval<const Inexact&>())));
  using Own = typename R::State;

public:
  using State = std::conditional_t<Ordered<R>, StateInOrder<Own>, Own>;
  using Result = typename R::Result;
  static constexpr bool is_needed = !is_blank<Own>;
  static constexpr bool uses_positions = UsesPositions<R>;

  explicit Merger(const Op& op)
      : local_{with_reducer<BlankReducer>(op)},
        reducer_(counted(reducer_for<ElementOf<Source>, Site::host, Out>(local_.op))) {}

  /// A reducer that stands for several operators knows that only as it runs.
  bool needs_positions() const {
    if constexpr (ChoosesAsItRuns<R>) {
      return reducer_.gives_positions;
    } else {
      return uses_positions;
    }
  }

  /// What a rank runs on its own input.
  const StateOf<Inexact, Out>& local_op() const { return local_; }

  State identity() const { return placed(reducer_.identity(), {}); }
  static State placed(const Own& own, [[maybe_unused]] const Interval& interval) {
    if constexpr (Ordered<R>) {
      return {own, interval};
    } else {
      return own;
    }
  }

  State operator()(const State& a, const State& b) const {
    if constexpr (Ordered<R>) {
      const bool in_order = a.interval.end <= b.interval.begin;
      return {reducer_.combine(a.inner, b.inner),
              {in_order ? std::min(a.interval.begin, b.interval.begin) : -1,
               std::max(a.interval.end, b.interval.end)}};
    } else {
      return reducer_.combine(a, b);
    }
  }

  Result finalize([[maybe_unused]] const char* call, const State& state) const {
    if constexpr (Ordered<R>) {
      if (state.interval.begin < 0) {
        reject(call, "the operator is not commutative, so each rank's elements must come after "
                     "those of all lower ranks, in row-major order: the blocks are not like that");
      }
      return reducer_.finalize(state.inner, 0);
    } else {
      return reducer_.finalize(state, 0);
    }
  }

private:
  StateOf<Inexact, Out> local_;
  R reducer_;
};

/// One of an operator's exact sums, whose rounded `Value` lies at `place` in the first result.
template <class Source, class Exact, class Value> struct ExactLeaf {
  Exact exact;
  Value* place;

  auto local_op() const {
    return replace_exact(exact, [](const auto& /*op*/) { return Unrounded{}; });
  }
  using R = decltype(reducer_for<ElementOf<Source>, Site::host>(exact));
  using Sums = WideSums<typename R::Format, R::parts>;

  template <class Result> void round(Sums& sums, std::int64_t output) const {
    *reinterpret_cast<Value*>(reinterpret_cast<char*>(place) + output * sizeof(Result)) =
        sums.template round<Value, R::is_mean>();
  }
};

/// Calls `visit` with each ExactLeaf.
template <class Source, class Op, class Result, class Visit>
void for_each_leaf(const Op& op, Result* results, const Visit& visit) {
  for_each_exact(
      op, Results<Result>{results, {}},
      [&]<class Exact, class Value>([[maybe_unused]] const Exact& exact,
                                    [[maybe_unused]] const Results<Value>& its) {
        if constexpr (ExactReducer<decltype(reducer_for<ElementOf<Source>, Site::host>(exact))>) {
          visit(ExactLeaf<Source, Exact, Value>{exact, its.data});
        }
      });
}

template <class Exec, class Source, class Op>
MakeReduction<Exec, Source> local_maker(const Source& source, const Operands<Source>& operands,
                                        const Portion& portion, const Op& op) {
  auto make_job = reduction_maker<Exec>(source, operands, portion.axes(), op);
  make_job.traversal.number_by(portion.numbering());
  return make_job;
}

} // namespace truefold::detail::ranks
