#include "comparison.hpp"

#include "timing.hpp"

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

using namespace support;

/// The classic kernels that leave most of a card idle take too long beyond this.
constexpr std::int64_t max_slow_elements = std::int64_t{1} << 24;

struct Entrant {
  std::string name;
  const Engine* engine;

  bool is_peer() const { return engine->name == "cub" || engine->name == "kokkos"; }
  bool is_strategy() const { return !is_peer() && name != "truefold"; }
  bool is_slow() const {
    return is_strategy() && name != "fallback" && name != "plain_division" && name != "from_c";
  }
};

std::vector<Entrant> entrants(Memory memory) {
  std::vector<Entrant> all;
  for (const Engine* engine : engines(memory)) {
    all.push_back({engine->name, engine});
    // A host-only Kokkos can still show what the CPU would do.
    if (engine->name == "cub" && find_engine(memory, "kokkos") == nullptr) {
      all.push_back({"kokkos_on_host", find_engine(Memory::host, "kokkos")});
    }
  }
  return all;
}

/// The input where an engine reads it: on a GPU, in several copies.
class Staged {
public:
  Staged(Memory memory, const Buffer& input, std::int64_t bytes)
      : memory_(memory), bytes_(bytes), pitch_((bytes / 256 + 1) * 256), buffer_(input) {
#if BENCH_HAS_GPU
    if (memory == Memory::gpu) {
      copies_ = copies_for_gpu(pitch_);
      buffer_ = Buffer(memory, copies_ * pitch_);
      buffer_.copy_from(input, 0, bytes);
      for (int copy = 1; copy < copies_; ++copy) {
        buffer_.copy_from(buffer_, copy * pitch_, bytes);
      }
    }
#endif
  }

  const std::byte* data(int copy) const { return buffer_.data() + copy * pitch_; }

  double time(const Timed& call, [[maybe_unused]] bool blocks) const {
#if BENCH_HAS_GPU
    if (memory_ == Memory::gpu && !blocks) {
      return time_on_gpu(call, copies_);
    }
#endif
    return time_on_host(call, copies_);
  }

  double read_time(std::int64_t bytes) const {
#if BENCH_HAS_GPU
    if (memory_ == Memory::gpu) {
      return read_time_on_gpu(data(0), std::min(bytes, bytes_), pitch_, copies_);
    }
#endif
    return read_time_on_host(data(0), std::min(bytes, bytes_));
  }

private:
  [[maybe_unused]] Memory memory_;
  std::int64_t bytes_;
  std::int64_t pitch_;
  int copies_ = 1;
  Buffer buffer_;
};

/// What a comparison needs to know of a reduction of either kind.
struct Trial {
  std::int64_t elements;
  /// The buffer's bytes before the first element and up to the last, and those that are read.
  std::int64_t lead = 0;
  std::int64_t span;
  std::int64_t input_bytes;
  std::int64_t output_bytes;
  bool to_host;
  std::function<std::string(const Engine&)> obstacle;
  std::function<Call(const Engine&)> prepare;
  std::function<std::string(void* output, Accuracy)> mismatch;
  std::function<std::string(const void* input)> plan;
};

Comparison run_trial(const Trial& trial, const Buffer& input, const Contest& contest) {
  const Staged main_input(contest.memory, input, trial.span);
  const Staged host_input(Memory::host, input, trial.span);

  Comparison comparison;
  comparison.bytes = trial.input_bytes + trial.output_bytes;
  comparison.plan = trial.plan(main_input.data(0) + trial.lead);
  const double floor = trial.input_bytes == 0 ? 0
                                              : main_input.read_time(trial.input_bytes) *
                                                    static_cast<double>(comparison.bytes) /
                                                    static_cast<double>(trial.input_bytes);

  for (const Entrant& entrant : entrants(contest.memory)) {
    const Engine& engine = *entrant.engine;
    const bool chosen = contest.implementations.empty()
                            ? contest.with_strategies || !entrant.is_strategy()
                            : std::ranges::count(contest.implementations, entrant.name) > 0;
    Measurement measurement{.implementation = entrant.name,
                            .obstacle = trial.obstacle(engine),
                            .ours = !entrant.is_peer()};
    const bool too_slow = entrant.is_slow() && trial.elements > max_slow_elements;
    if (!chosen || too_slow || (entrant.is_strategy() && !measurement.obstacle.empty())) {
      continue;
    }
    if (measurement.obstacle.empty()) {
      const Staged& staged = engine.memory == contest.memory ? main_input : host_input;
      const Buffer output(trial.to_host ? Memory::host : engine.memory, trial.output_bytes);
      const Call call = trial.prepare(engine);
      // So that an output which is never written shows.
      output.fill(std::byte{0xa5});
      call(staged.data(0) + trial.lead, output.data());
      wait(engine.memory);
      const Buffer result = output.in(Memory::host);
      measurement.mismatch = trial.mismatch(result.data(), engine.accuracy);
      if (entrant.name == "truefold") {
        comparison.result = result;
      }
      measurement.microseconds =
          staged.time([&](int copy) { call(staged.data(copy) + trial.lead, output.data()); },
                      trial.to_host || entrant.name == "block_trees");
      measurement.floor_fraction = floor > 0 ? floor / measurement.microseconds : 0;
    }
    comparison.measurements.push_back(measurement);
  }
  return comparison;
}

} // namespace

void check_implementation(Memory memory, const std::string& name) {
  std::string known;
  for (const Entrant& entrant : entrants(memory)) {
    if (entrant.name == name) {
      return;
    }
    known += (known.empty() ? "" : ", ") + entrant.name;
  }
  throw std::invalid_argument("this build has no implementation '" + name + "': choose from " +
                              known);
}

Comparison compare(const Case& shape, const Problem& problem, const Buffer& input,
                   const Contest& contest) {
  if (!is_built(problem.type, problem.op)) {
    throw std::invalid_argument("the benchmark is not built for " + name_of(problem.op) + " of " +
                                name_of(problem.type));
  }
  const std::int64_t lead = shape.offset * size_of(problem.type);
  const std::vector<Expected> expected = reference(problem, input.data() + lead);
  return run_trial(
      {.elements = problem.input.size(),
       .lead = lead,
       .span = shape.span() * size_of(problem.type),
       .input_bytes = shape.bytes_touched(size_of(problem.type)),
       .output_bytes = problem.output.size() * size_of(problem.result()),
       .to_host = problem.to_host,
       .obstacle = [&](const Engine& engine) { return engine.obstacle(problem); },
       .prepare = [&](const Engine& engine) { return engine.prepare(problem); },
       .mismatch =
           [&](void* output, Accuracy accuracy) {
             return first_mismatch(problem, expected, output, accuracy);
           },
       .plan = [&](const void* data) { return plan_of(contest.memory, problem, data); }},
      input, contest);
}

Comparison compare(const CompositeCase& composite, const Contest& contest) {
  const Composite& form = composite.form();
  const auto prepare = [&](const Engine& engine) {
    return engine.composite != nullptr ? engine.composite(form) : Call();
  };
  return run_trial(
      {.elements = form.length,
       .span = composite.input().bytes(),
       .input_bytes = composite.input().bytes(),
       .output_bytes = form.output_bytes(),
       .to_host = false,
       .obstacle = [&](const Engine& engine) { return prepare(engine) ? "" : "has no such call"; },
       .prepare = prepare,
       .mismatch = [&](void* output,
                       Accuracy accuracy) { return composite.first_mismatch(output, accuracy); },
       .plan = [](const void* /*data*/) { return ""; }},
      composite.input(), contest);
}

Comparison compare(const NamedWorkload& named, const Contest& contest) {
  const Workload& workload = named.workload;
  const WorkloadCase filled(workload);
  const auto prepare = [&](const Engine& engine) {
    const auto maker = engine.workloads.find(workload.type);
    return maker != engine.workloads.end() ? maker->second(workload) : Call();
  };
  return run_trial(
      {.elements = workload.arrays[0].layout.size(),
       .span = filled.input().bytes(),
       .input_bytes = named.bytes_touched(contest.memory),
       .output_bytes = workload.output_bytes(),
       .to_host = false,
       .obstacle = [&](const Engine& engine) { return prepare(engine) ? "" : "has no such call"; },
       .prepare = prepare,
       .mismatch = [&](void* output,
                       Accuracy accuracy) { return filled.first_mismatch(output, accuracy); },
       .plan = [](const void* /*data*/) { return ""; }},
      filled.input(), {contest.memory, contest.implementations, true});
}

} // namespace bench
