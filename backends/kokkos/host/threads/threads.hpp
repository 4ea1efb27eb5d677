// The threads of a call on the host.
#pragma once

#include <truefold/detail/utility/host_memory.hpp>

#include <cstdint>

namespace truefold::detail::kokkos {

/// Runs the tasks from a first number up to a last one.
using TaskRange = FunctionRef<std::int64_t, std::int64_t>;
/// Runs one thread's share of the tasks.
using Share = FunctionRef<int>;

struct HostThreads {
  const char* call;
  /// What a plan counts on. It is the same wherever the call is made, and so a result is too.
  int count = 1;
  /// Whether this thread may talk to Kokkos Tools, which expect one caller.
  bool tells_tools = true;
  /// Runs each of up to `count` shares once, and waits. Null where the caller's thread must do.
  void (*launch)(const HostThreads& threads, int shares, Share share) = nullptr;
  const void* exec = nullptr;

  /// Runs each task once and without traps, and has finished when it returns. Each thread gets
  /// consecutive tasks. An exception from one is thrown here.
  void run(std::int64_t tasks, TaskRange range) const;
};

} // namespace truefold::detail::kokkos
