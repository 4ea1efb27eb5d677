#pragma once

#include <truefold/detail/dispatch.hpp>

namespace truefold {
namespace detail {
inline constexpr const char* reduce_1d_name = "truefold::reduce_1d";
}

/// Reduces all the elements of `input`, of any rank, and returns the result. Waits for `exec`
/// alone.
template <detail::Executor Exec, detail::AnyArray Array, detail::MaybeOperator Op = Sum,
          detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_1d(const Exec& exec, const Array& input, const Op& op = {},
               Strategy /*strategy*/ = {}) {
  using namespace detail;
  return reduce_to_host<ValueOf<Array>, Strategy>(reduce_1d_name, exec,
                                                  checked_input<Exec>(reduce_1d_name, input), op);
}

/// The same, on the input's default execution space.
template <detail::AnyArray Array, detail::MaybeOperator Op = Sum,
          detail::AnyStrategy Strategy = strategy::Automatic>
auto reduce_1d(const Array& input, const Op& op = {}, Strategy strategy = {}) {
  return reduce_1d(detail::default_exec<Array>(), input, op, strategy);
}

/// Queues the reduction on `exec`, into the rank-0 `result`.
template <detail::Executor Exec, detail::AnyArray Array, detail::AnyArray Result,
          detail::MaybeOperator Op = Sum, detail::AnyStrategy Strategy = strategy::Automatic>
void reduce_1d(const Exec& exec, const Array& input, const Result& result, const Op& op = {},
               Strategy /*strategy*/ = {}) {
  using namespace detail;
  const Argument argument = checked_input<Exec>(reduce_1d_name, input);
  reduce_into<ValueOf<Array>, Strategy>(reduce_1d_name, exec, argument,
                                        AxisSet::all(argument.layout.rank()), result, op);
}

} // namespace truefold
