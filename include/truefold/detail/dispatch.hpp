// Hands a reduction of an array, whole or along axes, to a backend.
#pragma once

#include <truefold/detail/lowering.hpp>
#include <truefold/detail/strips.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/detail/kokkos_reducers.hpp>
#endif

namespace truefold::detail {

/// For an operator that refers to a place for its result.
template <class Op, class Result> void deliver(const Op& /*op*/, const Result& /*result*/) {}

/// Makes a call's job, for its own operator or for one that a backend puts in its place.
template <class Exec, class Source> struct MakeReduction {
  const Source& source;
  const Operands<Source>& operands;
  Traversal traversal;

  template <class Op, class Out> auto operator()(const Op& op, const Results<Out>& results) const {
    const Shape shape = traversal.shape();
    auto reducer = with_formula<Exec>(with_positions(reducer_on<Exec, Source, Out>(op), traversal),
                                      source, operands, traversal);
    return Reduction<decltype(reducer), Leader<Source>, Out>{
        shape, reducer, input_of<Leader<Source>>(operands[0], shape), {results, shape.length()}};
  }
};

template <class Exec, class Source, class Op>
MakeReduction<Exec, Source> reduction_maker(const Source& source, const Operands<Source>& operands,
                                            AxisSet axes, const Op& op) {
  using R = decltype(reducer_on<Exec, Source>(op));
  return {source, operands, Traversal(operands[0].layout, axes, Ordered<R>)};
}

/// `shaped` has the extents that the output must fit.
template <class Exec, class Out>
auto checked_outputs(const char* call, const Exec& exec, std::span<const Argument> operands,
                     const Argument& shaped, AxisSet axes, const Out& out) {
  const auto outputs = lower_outputs(call, exec, out);
  for (const Argument& output : outputs) {
    check_output_shape(call, shaped, axes, output);
  }
  check_output_memory(call, operands, outputs);
  return outputs;
}

template <class Strategy, class Exec, class Source, class Out, class Op>
void reduce_into(const char* call, const Exec& exec, const Source& source,
                 const Operands<Source>& operands, AxisSet axes, const Out& out, const Op& op) {
  const auto outputs = checked_outputs(call, exec, operands, operands[0], axes, out);
  if (outputs[0].layout.size() > 0) {
    auto make_job = reduction_maker<Exec>(source, operands, axes, op);
    using Backend = BackendFor<Exec, Strategy>;
    Backend backend(call, exec, operands[0]);
    const Strips strips(make_job.traversal, outputs[0].layout,
                        Backend::strip_length(make_job.traversal));
    for (const AxisRanges& part : strips) {
      make_job.traversal.confine_to(part);
      backend.run(op, results_of(out, make_job.traversal), make_job);
    }
  }
}

/// Runs a job that has one output, and waits for it.
template <class Strategy, class Exec, class Source, class Op>
ResultOf<Exec, Source, Op> single_result(const char* call, const Exec& exec, const Op& op,
                                         const MakeReduction<Exec, Source>& make_job) {
  ResultOf<Exec, Source, Op> result{};
  BackendFor<Exec, Strategy> backend(call, exec, make_job.operands[0]);
  backend.run(op, Results<decltype(result)>{backend.result_slot(&result), {}}, make_job);
  backend.finish(&result);
  return result;
}

template <class Strategy, class Exec, class Source, class Op>
auto reduce_to_host(const char* call, const Exec& exec, const Source& source, const Op& op) {
  const Operands<Source> operands = checked_input(call, exec, source);
  const AxisSet all = AxisSet::all(operands[0].layout.rank());
  const auto result =
      single_result<Strategy>(call, exec, op, reduction_maker<Exec>(source, operands, all, op));
  deliver(op, result);
  return published(result);
}

template <class Exec, class Source, class Op>
std::string plan_of(const char* call, const Exec& exec, const Source& source,
                    const Operands<Source>& operands, AxisSet axes, const Op& op) {
  return BackendFor<Exec>::plan(call, exec, op, Results<ResultOf<Exec, Source, Op>>{},
                                reduction_maker<Exec>(source, operands, axes, op));
}

} // namespace truefold::detail
