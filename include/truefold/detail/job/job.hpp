// What a backend gets: the inputs, the operator and the results, with nothing left to check.
#pragma once

#include <truefold/detail/job/reduction.hpp>
#include <truefold/detail/reducer/binding.hpp>
#include <truefold/detail/shape/argument.hpp>

#include <span>

namespace truefold::detail {

/// The layout in whose order a job's arrays are walked: the largest array's, or for `generated`,
/// row-major order.
Layout leading_layout(std::span<const Argument> operands);

/// The formula F gives a Value from one element of each array. The first array is the primary one.
template <Side Where, class Value, class F, class T, class... Others> struct Inputs {
  template <class Op, class Out> static auto bind(const Op& op) {
    if constexpr (F::masks) {
      return counted(reducer_for<Value, Where, Out>(op));
    } else {
      return reducer_for<Value, Where, Out>(op);
    }
  }

  F formula;
  std::array<RawInput, 1 + sizeof...(Others)> arrays;
  /// Of the array that decides how memory is walked, unless there is only one.
  std::conditional_t<is_plain<F>, bool, Shape> lead = {};

  static Inputs of(const F& formula, std::span<const Argument> operands,
                   const Traversal& traversal) {
    Inputs inputs = [&]<std::size_t... I>(std::index_sequence<I...> /*slots*/) {
      return Inputs{formula, {RawInput(operands[I], traversal)...}};
    }(std::index_sequence_for<T, Others...>{});
    if constexpr (!is_plain<F>) {
      inputs.lead = traversal.shape();
    }
    return inputs;
  }

  const Shape& shape() const {
    if constexpr (is_plain<F>) {
      return arrays[0].shape;
    } else {
      return lead;
    }
  }
  Input<T> primary() const { return arrays[0].template typed<T>(); }

  /// A reducer of Values becomes one of the primary array's elements.
  template <class R> auto behind_formula(const R& reducer) const {
    if constexpr (is_plain<F>) {
      return reducer;
    } else {
      // In relocatable device code, g++ warns of a captured type from an anonymous namespace.
      return [this]<std::size_t... I>(const R& own, std::index_sequence<I...> /*others*/) {
        return Evaluating<F, R, Tuple<Input<Others>...>>{
            own, formula, tuple_of(std::get<I + 1>(arrays).template typed<Others>()...)};
      }(reducer, std::index_sequence_for<Others...>{});
    }
  }
};

/// The outputs lie along the kept axes. `Whole` says that there are none, and so spares the
/// compiler the kernels for many outputs.
template <bool Whole> struct Dense {
  /// Only for an operator that takes positions.
  Dims positions;
};

/// `Cut` says which elements go to which output: it is Dense, or one of ragged.hpp's.
template <class In, class Op, class Out, class Cut> struct Job {
  In inputs;
  Op op;
  Results<Out> results;
  Cut cut;

  /// For a backend that reaches the result through other operators.
  template <class OtherOp, class OtherOut>
  Job<In, OtherOp, OtherOut, Cut> with(const OtherOp& other,
                                       const Results<OtherOut>& its_results) const {
    return {inputs, other, its_results, cut};
  }
};

template <class In, class Op, class Out>
using BoundReducer = decltype(In::template bind<Op, Out>(std::declval<const Op&>()));

template <bool Whole, class In, class Formula, class Op, class Out>
Job<In, Op, Out, Dense<Whole>> dense_job(const Formula& formula, std::span<const Argument> operands,
                                         const Traversal& traversal, const Op& op,
                                         const Results<Out>& results) {
  return {In::of(formula, operands, traversal),
          op,
          results,
          {UsesPositions<BoundReducer<In, Op, Out>> ? traversal.positions() : Dims{}}};
}

/// The reducer of the formula's values.
template <class In, class Op, class Out, bool Whole>
auto reducer_of(const Job<In, Op, Out, Dense<Whole>>& job) {
  return with_positions(In::template bind<Op, Out>(job.op), job.cut.positions);
}

template <class DenseJob>
using StateOf = typename decltype(reducer_of(std::declval<const DenseJob&>()))::State;

/// The job as a device's kernels take it.
template <class In, class Op, class Out, bool Whole>
auto kernel_form(const Job<In, Op, Out, Dense<Whole>>& job,
                 StateOf<Job<In, Op, Out, Dense<Whole>>>* states = nullptr) {
  const Shape& shape = job.inputs.shape();
  auto reducer = job.inputs.behind_formula(reducer_of(job));
  auto input = job.inputs.primary();
  return Reduction<decltype(reducer), typename decltype(input)::Value, Out>{
      shape, reducer, input, {job.results, shape.length()}, states, job.inputs.arrays};
}

} // namespace truefold::detail
