// Each run of equal keys gives one entry of `unique_keys` and one of `out`. Positions count from
// the start of the values.
#pragma once

#include <truefold/detail/call/ragged.hpp>
#include <truefold/inputs.hpp>

namespace truefold {
namespace detail {

inline constexpr const char* reduce_by_key_name = "truefold::reduce_by_key";

struct KeysDiffer {
  template <class Key> TRUEFOLD_FUNCTION bool operator()(const Key& a, const Key& b) const {
    return !(a == b);
  }
};

/// Checks the arguments, with `more` outputs beside the usual ones, and returns the call.
template <class Exec, class Keys, class Source, class Unique, class Out, class... More>
auto checked_key_job(const Exec& exec, const Keys& keys, const Source& values,
                     const Unique& unique_keys, const Out& out, const More&... more) {
  static_assert(std::is_same_v<ValueOf<Keys>, ValueOf<Unique>>,
                "truefold: the keys and the unique keys must have the same element type");
  constexpr const char* call = reduce_by_key_name;
  const auto operands = checked_values(call, exec, values);
  const Argument bounds = checked_bounds(call, exec, "keys", keys);
  check_vector(call, "keys", bounds, operands[0].layout.size(), "one for each value");
  const auto outputs = lower_outputs(call, exec, std::tie(unique_keys, out, more...));
  const Layout& unique = outputs[0].layout;
  for (const Argument& output : std::span(outputs).first(outputs.size() - sizeof...(More))) {
    check_vector(call, "output", output, unique.size(), "that of the unique keys");
  }
  check_output_memory(call, joined(operands, bounds), outputs);
  return RaggedCall<Exec, Source, KeyRuns<ValueOf<Keys>>>{values,
                                                          operands,
                                                          unique.size(),
                                                          {keys.data(), bounds.layout.strides[0],
                                                           bounds.layout.size(), unique_keys.data(),
                                                           unique.strides[0], nullptr}};
}

} // namespace detail

/// Returns the number of runs, and leaves the outputs' later entries alone. Throws before it writes
/// if they are too short. Waits for `exec` alone.
template <concepts::Executor Exec, concepts::Array Keys, concepts::Input Source,
          concepts::Array Unique, concepts::Output Out, concepts::Operator Op = Sum,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
std::int64_t reduce_by_key(const Exec& exec, const Keys& keys, const Source& values,
                           const Unique& unique_keys, const Out& out, const Op& op = {},
                           Strategy /*strategy*/ = {}) {
  using namespace detail;
  constexpr const char* call = reduce_by_key_name;
  auto job = checked_key_job(exec, keys, values, unique_keys, out);
  if (job.capacity < job.bounds.length) {
    const auto [earlier, later] = neighbours_in<Exec, ValueOf<Keys>>(lower(keys));
    const std::int64_t needed =
        1 + reduce_to_host<strategy::Automatic>(call, exec,
                                                transformed(KeysDiffer{}, earlier, later), Sum{});
    if (needed > job.capacity) {
      reject(call, describe("keys", lower(keys)) + " has " + std::to_string(needed) +
                       " runs, too many for " + describe("output", lower(unique_keys)));
    }
  }
  std::int64_t runs = 0;
  BackendFor<Exec, Strategy> backend(call, exec, job.operands[0]);
  job.bounds.count = backend.slot_for(&runs);
  job.run(backend, op, out);
  backend.finish(&runs);
  return runs;
}

/// Queues the reduction on `exec`. The rank-0 `run_count` gets the number of runs. If that is more
/// than the outputs hold, they get the first ones.
template <concepts::Executor Exec, concepts::Array Keys, concepts::Input Source,
          concepts::Array Unique, concepts::Output Out, concepts::Array RunCount,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
void reduce_by_key(const Exec& exec, const Keys& keys, const Source& values,
                   const Unique& unique_keys, const Out& out, const RunCount& run_count,
                   const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  static_assert(std::is_same_v<ValueOf<RunCount>, std::int64_t>,
                "truefold: the number of runs is a std::int64_t");
  auto job = checked_key_job(exec, keys, values, unique_keys, out, run_count);
  check_scalar(reduce_by_key_name, "run count", lower(run_count));
  job.bounds.count = run_count.data();
  job.run(BackendFor<Exec, Strategy>(reduce_by_key_name, exec, job.operands[0]), op, out);
}

} // namespace truefold
