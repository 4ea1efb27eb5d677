// How a call is timed, and the floor that it is measured against. docs/performance.md has the
// method.
#pragma once

#include <support/memory.hpp>

#include <functional>
#include <vector>

namespace bench {

/// Runs the call on one of several copies of its input.
using Timed = std::function<void(int copy)>;

/// The median time of a call by the host's clock, in microseconds.
double time_on_host(const Timed& call, int copies);
/// The time that it takes only to read these bytes.
double read_time_on_host(const std::byte* data, std::int64_t bytes);

/// Over as many copies, `pitch` bytes apart, as it takes to defeat the GPU's cache.
int copies_for_gpu(std::int64_t pitch);
/// The median time of a call, from replays of a CUDA graph. For BACKEND=Kokkos, it is that of a
/// call among many in a row, by the host's clock.
double time_on_gpu(const Timed& call, int copies);
double read_time_on_gpu(const std::byte* data, std::int64_t bytes, std::int64_t pitch, int copies);

double median(std::vector<double> samples);

} // namespace bench
