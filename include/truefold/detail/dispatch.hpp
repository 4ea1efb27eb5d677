// Hands a reduction of an array, whole or along axes, to a backend.
#pragma once

#include <truefold/detail/lowering.hpp>
#include <truefold/detail/precompiled.hpp>
#include <truefold/operators/kokkos_reducers.hpp>

namespace truefold::detail {

#define TRUEFOLD_DETAIL_EXTERN_HOST(Op, T) extern TRUEFOLD_DETAIL_HOST_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_HOST)
#if TRUEFOLD_BACKEND_CUDA && defined(__CUDACC__)
#define TRUEFOLD_DETAIL_EXTERN_CUDA(Op, T) extern TRUEFOLD_DETAIL_CUDA_INSTANCE(Op, T)
TRUEFOLD_DETAIL_FOR_PRECOMPILED(TRUEFOLD_DETAIL_EXTERN_CUDA)
#endif

template <class Exec, class Source, class Core, class Out>
auto make_reduction(const Core& core, const Source& source, const Operands<Source>& operands,
                    const Traversal& traversal, const Results<Out>& results) {
  const Shape shape = traversal.shape();
  using R =
      decltype(with_formula<Exec>(with_positions(core, traversal), source, operands, traversal));
  return Reduction<R, Leader<Source>, Out>{
      shape,
      with_formula<Exec>(with_positions(core, traversal), source, operands, traversal),
      input_of<Leader<Source>>(operands[0], shape),
      {results, shape.length()}};
}

template <class Strategy, class Exec, class Source, class Out, class Op>
void reduce_into(const char* call, const Exec& exec, const Source& source,
                 const Operands<Source>& operands, AxisSet axes, const Out& out, const Op& op) {
  const auto outputs = lower_outputs<Exec>(call, out);
  for (const Argument& output : outputs) {
    check_output_shape(call, operands[0], axes, output);
  }
  check_output_memory(call, operands, outputs);
  if (outputs[0].layout.size() > 0) {
    auto core = reducer_on<Exec, Source, ElementOfOutput<Out>>(op);
    const Traversal traversal(operands[0].layout, axes, Ordered<decltype(core)>);
    BackendFor<Exec, Strategy>(call, exec)
        .run(make_reduction<Exec>(core, source, operands, traversal, results_of(out, traversal)));
  }
}

template <class Strategy, class Exec, class Source, class Op>
auto reduce_to_host(const char* call, const Exec& exec, const Source& source, const Op& op) {
  const Operands<Source> operands = checked_input<Exec>(call, source);
  auto core = reducer_on<Exec, Source>(op);
  const Layout& layout = operands[0].layout;
  const Traversal traversal(layout, AxisSet::all(layout.rank()), Ordered<decltype(core)>);
  typename decltype(core)::Result result{};
  BackendFor<Exec, Strategy> backend(call, exec);
  backend.run(make_reduction<Exec>(core, source, operands, traversal,
                                   Results<decltype(result)>{backend.result_slot(&result), {}}));
  backend.finish(&result);
  deliver(op, result);
  return published(result);
}

template <class Exec, class Source, class Op>
std::string plan_of(const char* call, const Exec& exec, const Source& source,
                    const Operands<Source>& operands, AxisSet axes, const Op& op) {
  auto core = reducer_on<Exec, Source>(op);
  const Traversal traversal(operands[0].layout, axes, Ordered<decltype(core)>);
  const auto job = make_reduction<Exec>(core, source, operands, traversal,
                                        Results<typename decltype(core)::Result>{});
  return BackendFor<Exec, strategy::Automatic>::plan(call, exec, job.shape, footprint_of(job));
}

} // namespace truefold::detail
