// Hands a reduction of an array, whole or along axes, to a backend.
#pragma once

#include <truefold/detail/call/lowering.hpp>
#include <truefold/detail/shape/output_tiles.hpp>

#if TRUEFOLD_DETAIL_SEES_KOKKOS
#include <truefold/detail/kokkos/reducers.hpp>
#endif

namespace truefold::detail {

/// For an operator that refers to a place for its result.
template <class Op, class Result> void deliver(const Op& /*op*/, const Result& /*result*/) {}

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

template <class Strategy, bool Whole, class Exec, class Source, class Out, class Op>
void reduce_into(const char* call, const Exec& exec, const Source& source,
                 const Operands<Source>& operands, AxisSet axes, const Out& out, const Op& op) {
  const auto outputs = checked_outputs(call, exec, operands, operands[0], axes, out);
  if (outputs[0].layout.size() > 0) {
    using Backend = BackendFor<Exec, Strategy>;
    Backend backend(call, exec, operands[0]);
    Traversal traversal = traversal_of<Exec, Source, Op>(operands, axes);
    const OutputTiles tiles(traversal, outputs[0].layout, Backend::output_tile_length(traversal));
    for (const AxisRanges& part : tiles) {
      traversal.confine_to(part);
      backend.run(job_of<Whole, Exec>(source, operands, traversal, op, results_of(out, traversal)));
    }
  }
}

template <class Strategy, class Exec, class Source, class Op>
auto reduce_to_host(const char* call, const Exec& exec, const Source& source, const Op& op) {
  const Operands<Source> operands = checked_input(call, exec, source);
  const Traversal traversal =
      traversal_of<Exec, Source, Op>(operands, AxisSet::all(operands[0].layout.rank()));
  ResultOf<Exec, Source, Op> result{};
  {
    BackendFor<Exec, Strategy> backend(call, exec, operands[0]);
    backend.run(job_of<true, Exec>(source, operands, traversal, op,
                                   Results<decltype(result)>{backend.slot_for(&result), {}}));
    backend.finish(&result);
  }
  deliver(op, result);
  return published(result);
}

/// Brings each output's state to the host. `Out` is the element type that the results would have.
template <bool Whole, class Out, class Exec, class Source, class Op>
void reduce_to_states(const char* call, const Exec& exec, const Source& source,
                      std::span<const Argument> operands, const Traversal& traversal, const Op& op,
                      void* states) {
  const auto job = job_of<Whole, Exec>(source, operands, traversal, op, Results<Out>{});
  BackendFor<Exec>(call, exec, operands[0])
      .run_to_states(job, static_cast<StateOf<decltype(job)>*>(states));
}

template <class Exec, class Source, class Op>
auto reduce_to_state(const char* call, const Exec& exec, const Source& source, const Op& op) {
  const Operands<Source> operands = checked_input(call, exec, source);
  typename Binding<Exec, Source, Op>::Reducer::State state;
  reduce_to_states<true, ResultOf<Exec, Source, Op>>(
      call, exec, source, operands,
      traversal_of<Exec, Source, Op>(operands, AxisSet::all(operands[0].layout.rank())), op,
      &state);
  return state;
}

template <class Exec, class Source, class Op>
std::string plan_of(const char* call, const Exec& exec, const Source& source,
                    const Operands<Source>& operands, AxisSet axes, const Op& op) {
  return BackendFor<Exec>::plan(call, exec,
                                job_of<false, Exec>(source, operands,
                                                    traversal_of<Exec, Source, Op>(operands, axes),
                                                    op, Results<ResultOf<Exec, Source, Op>>{}));
}

} // namespace truefold::detail
