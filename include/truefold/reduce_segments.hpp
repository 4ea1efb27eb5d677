// Segment s is the values from `offsets(s)` up to `offsets(s + 1)`. Positions count from its start.
#pragma once

#include <truefold/detail/call/ragged.hpp>
#include <truefold/inputs.hpp>

namespace truefold {
namespace detail {

inline constexpr const char* reduce_segments_name = "truefold::reduce_segments";

template <class Exec, class Offsets>
Argument checked_offsets(const char* call, const Exec& exec, const Offsets& array) {
  static_assert(Integer<ValueOf<Offsets>> && sizeof(ValueOf<Offsets>) >= 4,
                "truefold: offsets are integers of 32 or 64 bits");
  const Argument offsets = checked_bounds(call, exec, "offsets", array);
  if (offsets.layout.size() == 0) {
    reject(call, describe("offsets", offsets) + " needs one entry more than there are segments");
  }
  return offsets;
}

/// The greatest of these tells the first bad segment.
struct BadSegmentRank {
  std::int64_t length;
  std::int64_t segments;
  template <class Offset>
  TRUEFOLD_FUNCTION std::int64_t operator()(Offset start, Offset end, std::int64_t segment) const {
    // A negative offset becomes a huge one.
    const auto first = static_cast<std::uint64_t>(start);
    const auto last = static_cast<std::uint64_t>(end);
    return first <= last && last <= static_cast<std::uint64_t>(length) ? 0 : segments - segment;
  }
};

template <class Offset, class Exec>
void check_offsets(const char* call, const Exec& exec, const Argument& offsets,
                   std::int64_t length) {
  const auto [starts, ends] = neighbours_in<Exec, Offset>(offsets);
  const std::int64_t segments = starts.size();
  const std::int64_t rank = reduce_to_host<strategy::Automatic>(
      call, exec,
      transformed(BadSegmentRank{length, segments}, starts, ends, counter_along<1>(0, segments)),
      Max{});
  if (rank > 0) {
    const auto text_of = [&](const auto& array) {
      const PlainArrayOn<Exec, const Offset> one(array.data() +
                                                 (segments - rank) * array.stride(0));
      return std::to_string(reduce_to_host<strategy::Automatic>(call, exec, one, Max{}));
    };
    reject(call, "segment " + std::to_string(segments - rank) + " of " +
                     describe("offsets", offsets) + " runs from " + text_of(starts) + " to " +
                     text_of(ends) + ", but offsets must not fall, and must lie from 0 to " +
                     std::to_string(length));
  }
}

/// Reading the offsets blocks.
template <bool ReadsOffsets, class Exec, class Source, class Offsets>
auto checked_segment_job(const Exec& exec, const Source& values, const Offsets& offsets) {
  constexpr const char* call = reduce_segments_name;
  const auto operands = checked_values(call, exec, values);
  const Argument bounds = checked_offsets(call, exec, offsets);
  const Segments<ValueOf<Offsets>> segments{offsets.data(), bounds.layout.strides[0],
                                            bounds.layout.size() - 1, operands[0].layout.size()};
  if constexpr (ReadsOffsets) {
    check_offsets<ValueOf<Offsets>>(call, exec, bounds, segments.length);
  }
  return RaggedCall<Exec, Source, Segments<ValueOf<Offsets>>>{values, operands, segments.count,
                                                              segments};
}

template <class Strategy, class Exec, class Job, class Out, class Op>
void queue_segments(const Exec& exec, const Job& job, const Argument& offsets, const Out& out,
                    const Op& op) {
  constexpr const char* call = reduce_segments_name;
  const auto outputs = lower_outputs(call, exec, out);
  for (const Argument& output : outputs) {
    check_vector(call, "output", output, job.capacity, "one entry fewer than the offsets");
  }
  check_output_memory(call, joined(job.operands, offsets), outputs);
  if (job.capacity > 0) {
    job.run(BackendFor<Exec, Strategy>(call, exec, job.operands[0]), op, out);
  }
}

} // namespace detail

/// Throws std::invalid_argument, with the first bad segment, unless the offsets never fall and lie
/// from 0 to `value_count`. Waits for `exec` alone.
template <concepts::Executor Exec, concepts::Array Offsets>
void check_segments(const Exec& exec, const Offsets& offsets, std::int64_t value_count) {
  using namespace detail;
  constexpr const char* call = "truefold::check_segments";
  if (value_count < 0) {
    reject(call, "the number of values is negative: " + std::to_string(value_count));
  }
  check_offsets<ValueOf<Offsets>>(call, exec, checked_offsets(call, exec, offsets), value_count);
}

/// Queues the reduction on `exec`, into `out`. On a CPU, bad offsets throw. On a device they give
/// meaningless results, but no access out of bounds: `check_segments` finds them.
template <concepts::Executor Exec, concepts::Input Source, concepts::Array Offsets,
          concepts::Output Out, concepts::Operator Op = Sum,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
void reduce_segments(const Exec& exec, const Source& values, const Offsets& offsets, const Out& out,
                     const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  const auto job = checked_segment_job<HostExec<Exec>>(exec, values, offsets);
  queue_segments<Strategy>(exec, job, lower(offsets), out, op);
}

/// Checks the offsets, allocates the output and returns it. Waits for `exec` alone.
template <concepts::Executor Exec, concepts::Input Source, concepts::Array Offsets,
          concepts::Operator Op = Sum, concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_segments(const Exec& exec, const Source& values, const Offsets& offsets,
                     const Op& op = {}, Strategy /*strategy*/ = {}) {
  using namespace detail;
  constexpr const char* call = reduce_segments_name;
  const auto job = checked_segment_job<true>(exec, values, offsets);
  auto out = NewOutput<ResultOf<Exec, Source, Op>>::template make<KeptAxes>(
      call, exec, values, AxisValues(job.capacity));
  queue_segments<Strategy>(exec, job, lower(offsets), out, op);
  BackendFor<Exec>::wait(call, exec);
  return out;
}

/// The same, on the values' default execution space.
template <concepts::Input Source, concepts::Array Offsets, concepts::Operator Op = Sum,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
auto reduce_segments(const Source& values, const Offsets& offsets, const Op& op = {},
                     Strategy strategy = {}) {
  return reduce_segments(detail::default_exec<Source>(detail::reduce_segments_name), values,
                         offsets, op, strategy);
}

} // namespace truefold
