// An engine is one way to run a Problem: truefold on some backend, one of its strategies, or a
// peer. The calls are compiled once, here, for both the tests and the benchmark.
#pragma once

#include "composite.hpp"
#include "workload.hpp"

#include <functional>
#include <map>

namespace support {

/// Queues one reduction. Both pointers are to the element at index zero.
using Call = std::function<void(const void* input, void* output)>;

struct Engine {
  std::string name;
  Memory memory;
  Accuracy accuracy;
  /// Why it cannot run a shape; empty if it can.
  std::string (*objection)(const Problem&) = nullptr;
  /// Each makes the call, with all that it needs allocated.
  std::map<std::pair<Type, Op>, Call (*)(const Problem&)> makers;
  /// It may be null, or give an empty call for a kind that the engine lacks.
  Call (*composite)(const Composite&) = nullptr;
  /// Each may give an empty call too.
  std::map<Type, Call (*)(const Workload&)> workloads;

  /// Why it cannot run the problem; empty if it can.
  std::string obstacle(const Problem& problem) const;
  Call prepare(const Problem& problem) const {
    return makers.at({problem.type, problem.op})(problem);
  }
};

/// All that this build has, truefold's default first.
const std::vector<const Engine*>& engines(Memory memory);
/// Null if this build lacks it.
const Engine* find_engine(Memory memory, std::string_view name);

/// Called before main, by the files that compile the calls.
Engine& register_engine(const Engine& engine);

/// Starts Kokkos, and finalises it when the object dies.
class Runtime {
public:
  Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Why Kokkos cannot start; empty if it can. One that was built for a GPU aborts without one.
  static std::string obstacle();
  static int host_threads();
};

/// What truefold's plan_axis prints.
std::string plan_of(Memory memory, const Problem& problem, const void* input);

} // namespace support
