// From a C++ call over ranks to the exchange, which knows no types.
#pragma once

#include <truefold/detail/call/allocate.hpp>
#include <truefold/detail/job/exact_operators.hpp>
#include <truefold/detail/job/leaves.hpp>
#include <truefold/detail/mpi/communicator.hpp>
#include <truefold/detail/mpi/operation.hpp>

#include <optional>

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

template <class Exec, class Source, class Op, class Out>
using InexactState =
    typename Binding<Exec, Source,
                     decltype(with_reducer<BlankReducer>(
                         spelled_out<ElementOf<Source>>(std::declval<const Op&>()))),
                     Out>::Reducer::State;

/// Calls `visit(its_operator, no_results, place)` for each Part of an operator whose output holds
/// Out. The second argument has the type of the part's job. An exact part is rounded to `*place`,
/// which lies in `result` and may be wider.
template <class Exec, class Source, class Out, class Op, class Result, class Visit>
void for_each_part(const Op& given, Result& result, const Visit& visit) {
  const auto op = spelled_out<ElementOf<Source>>(given);
  if constexpr (!is_blank<InexactState<Exec, Source, Op, Out>>) {
    visit(with_reducer<BlankReducer>(op), Results<Out>{}, &result);
  }
  for_each_exact(op, Results<Result>{&result, {}},
                 [&]<class Exact>([[maybe_unused]] const Exact& exact,
                                  [[maybe_unused]] const auto& its_results) {
                   if constexpr (ExactReducer<typename Binding<Exec, Source, Exact>::Reducer>) {
                     visit(exact, Results<ResultOf<Exec, Source, Exact>>{}, its_results.data);
                   }
                 });
}

template <class Exec, class Source, class Out, class Op> Operation operation_of(const Op& op) {
  Operation operation{operation_fingerprint<ElementOf<Source>>(op)};
  typename Binding<Exec, Source, Op, Out>::Result result{};
  for_each_part<Exec, Source, Out>(
      op, result,
      [&]<class Own, class Into, class Value>(const Own& own, const Results<Into>& /*none*/,
                                              Value* place) {
        using State = typename Binding<Exec, Source, Own, Into>::Reducer::State;
        operation.parts.push_back(part_for<State, Value>(
            reducer_for<ElementOf<Source>, Side::host, Into>(own),
            reinterpret_cast<char*>(place) - reinterpret_cast<char*>(&result)));
      });
  return operation;
}

/// Copies a whole operator's state, less its exact sums.
template <class State, class Part> void copy_inexact(const State& state, Part& part) {
  if constexpr (std::is_same_v<State, Part>) {
    part = state;
  } else if constexpr (is_counted_state<Part>) {
    copy_inexact(state.inner, part.inner);
    part.count = state.count;
  } else if constexpr (!std::is_same_v<Part, Blank>) {
    [&]<std::size_t... I, class... Ts>(Items<std::index_sequence<I...>, Ts...>& parts) {
      (copy_inexact(at<I>(state), at<I>(parts)), ...);
    }(part);
  }
}

/// Copies the state of the Part with this number out of the whole operator's.
template <class Inexact, class R>
void copy_part(const R& reducer, typename R::State& state, int number, void* part) {
  if (!is_blank<Inexact> && number-- == 0) {
    return copy_inexact(state, *static_cast<Inexact*>(part));
  }
  for_each_leaf(reducer, state, [&]<class Leaf>(const void* /*reducer*/, const Leaf& leaf) {
    if (is_superaccumulators<Leaf> && number-- == 0) {
      save(part, leaf);
    }
  });
}

/// Calls `use(work)`.
template <bool Whole, class Out, class Exec, class Source, class Axes, class Op, class Use>
auto with_local_work(const char* call, const Exec& exec, const Source& source, const Axes& axes,
                     const Op& op, const mpi::Block* block, const Use& use) {
  Operands<Source> operands{};
  const auto check = [&](CheckedInput& input) {
    operands = checked_input(call, exec, source);
    if constexpr (requires { axes.grouping(); }) {
      const Grouping grouping = axes.grouping();
      input = {operands, add_group_axes(call, operands, grouping), grouping.edges};
    } else {
      input = {operands, Whole ? AxisSet::all(operands[0].layout.rank())
                               : check_axes(call, operands[0], axis_list(axes))};
    }
    BackendFor<Exec>::check_may_block(call, exec);
  };
  using Reducer = typename Binding<Exec, Source, Op, Out>::Reducer;
  std::unique_ptr<typename Reducer::State> all;
  const auto reduce = [&](int wanted, std::span<const Argument> windows, const Traversal& traversal,
                          void* states) {
    if constexpr (Whole && HostExec<Exec> && is_values<Plain<ElementOf<Source>>> &&
                  exact_count<Op> > 0) {
      // One pass serves all the parts, so that each element's values are worked out once.
      if (wanted == 0) {
        all = std::make_unique<typename Reducer::State>();
        reduce_to_states<true, Out>(call, exec, source, windows, traversal, op, all.get());
      }
      copy_part<InexactState<Exec, Source, Op, Out>>(
          InputsOf<Exec, Source>::template bind<Op, Out>(op), *all, wanted, states);
    } else {
      typename Reducer::Result unused{};
      for_each_part<Exec, Source, Out>(
          op, unused,
          [&]<class Into>(const auto& own, const Results<Into>& /*none*/, void* /*place*/) {
            if (wanted-- == 0) {
              reduce_to_states<Whole, Into>(call, exec, source, windows, traversal, own, states);
            }
          });
    }
  };
  return use(LocalWork{block, check, reduce}, operands);
}

/// A flat reduction that has begun.
template <class Result> struct Pending {
  std::unique_ptr<FlatExchange> exchange;
  std::function<Result(FlatExchange&)> finish;
};

template <class Exec, class Source, class Op>
auto start_flat(const char* call, MPI_Comm comm, bool blocking, const Exec& exec,
                const Source& source, const Op& op, const mpi::Block* block) {
  using Result = ResultOf<Exec, Source, Op>;
  return Pending<decltype(published(Result{}))>{
      with_local_work<true, Result>(call, exec, source, AxisValues{}, op, block,
                                    [&](const LocalWork& work, const auto& /*operands*/) {
                                      return std::make_unique<FlatExchange>(
                                          std::make_unique<Communicator>(call, comm, blocking),
                                          operation_of<Exec, Source, Result>(op), work);
                                    }),
      [op](FlatExchange& exchange) {
        Result result{};
        exchange.finish(&result);
        deliver(op, result);
        return published(result);
      }};
}

/// `make_out(whole, axes)` gives the output, for an input with the whole array's layout.
template <class Exec, class Source, class Axes, class Op, class MakeOut>
auto reduce_along_axes(const char* call, MPI_Comm comm, const Exec& exec, const Source& source,
                       const Axes& axes, const Op& op, const mpi::Block* block,
                       const MakeOut& make_out) {
  using Array = decltype(make_out(Layout{}, AxisSet{}));
  using Out = ElementOfOutput<Array>;
  using Result = typename Binding<Exec, Source, Op, Out>::Result;
  Communicator collectives(call, comm);
  std::optional<Array> out;
  std::unique_ptr<Result[]> results;
  with_local_work<false, Out>(
      call, exec, source, axes, op, block, [&](const LocalWork& work, const auto& operands) {
        const auto prepare = [&](const Argument& whole, AxisSet set, std::int64_t count,
                                 void*& room) {
          checked_outputs(call, exec, operands, whole, set,
                          out.emplace(make_out(whole.layout, set)));
          results = std::make_unique<Result[]>(count);
          room = results.get();
        };
        const auto store = [&](const Traversal& order, std::int64_t first, std::int64_t count) {
          BackendFor<Exec>::store(
              call, exec, PutEach<Out, Result>{results_of(*out, order), first, &results[first]},
              count);
        };
        exchange_along_axes(collectives, operation_of<Exec, Source, Out>(op), work,
                            {sizeof(Result), prepare, store});
      });
  return *out; // NOLINT(bugprone-unchecked-optional-access): the exchange has thrown otherwise.
}

} // namespace truefold::detail::ranks
